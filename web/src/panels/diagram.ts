// Draws a ray's path around the black hole as two SVG figures, from above and from the side.
//
// SVG units are the hole's mass M, with the hole at the origin. The path's z is along the spin
// axis. `horizon` and `photonOrbits` are radii, and `disk` is an inner and an outer one.

import { createElement, createSvgElement } from "../dom";
import type { Pair, Ray } from "../types";

/** Returns the two figures, or none if the diagnostics have no traced geodesic for the ray. */
export function rayDiagrams({
  path,
  horizon,
  photonOrbits,
  disk,
  diagnostics,
}: Ray): HTMLElement[] {
  if (!path?.length) return [];
  const closestApproach = Math.min(...path.map((point) => Math.hypot(...point)));
  // `end` is where the light came from, and "disk r" is the radius at which it left the disk.
  const emissionRadius = diagnostics.end === "disk" ? Number(diagnostics["disk r"]) : 0;
  // The figures show the closest approach, and any point of emission on the disk, with a margin.
  const halfWidth = Math.min(Math.max(1.5 * closestApproach, 1.2 * emissionRadius, 9), 1e4);
  const circle = (r: number, className: string): SVGElement =>
    createSvgElement("circle", { r, class: className });
  const [inner, outer] = disk ?? [0, 0];

  // A circle with a thick stroke is an annulus.
  const diskFromAbove = createSvgElement("circle", {
    r: (inner + outer) / 2,
    class: "disk",
    "stroke-width": outer - inner,
  });
  const diskEdgeOn = createSvgElement("path", {
    d: `M${inner},0H${outer}M${-inner},0H${-outer}`,
    class: "edge",
  });
  const views = [
    {
      name: "From above",
      verticalAxis: 1,
      backdrop: [diskFromAbove, ...photonOrbits.map((r) => circle(r, "orbit"))],
    },
    { name: "From the side", verticalAxis: 2, backdrop: [diskEdgeOn] },
  ] as const;

  return views.map(({ name, verticalAxis, backdrop }) => {
    // SVG's y points down.
    const points = path.map((point): Pair => [point[0], -point[verticalAxis]]);
    // The path runs from the camera backward, so its last point is where the light began.
    const sourceDot =
      diagnostics.end === "sky"
        ? []
        : [createSvgElement("path", { d: `M${points.at(-1)?.join()}h0`, class: "start" })];
    const svg = createSvgElement(
      "svg",
      {
        viewBox: `${-halfWidth} ${-halfWidth} ${2 * halfWidth} ${2 * halfWidth}`,
        role: "img",
        "aria-label": `The ray's path, ${name.toLowerCase()}`,
      },
      ...backdrop,
      circle(horizon, "horizon"),
      createSvgElement("polyline", { points: points.join(" "), class: "ray" }),
      ...sourceDot,
      ...arrow(points, halfWidth),
    );
    return createElement("figure", {}, svg, createElement("figcaption", {}, name));
  });
}

/** An arrowhead along the light's direction, where the path from the camera first lies well within the figure. */
function arrow(points: Pair[], halfWidth: number): SVGElement[] {
  const index = points.findIndex((point) => Math.hypot(...point) < 0.85 * halfWidth);
  const [tip, tail] = [points[index], points[index + 1]];
  if (!tip || !tail) return [];
  const degrees = (Math.atan2(tip[1] - tail[1], tip[0] - tail[0]) * 180) / Math.PI;
  const transform = `translate(${tip.join()}) rotate(${degrees}) scale(${halfWidth / 12})`;
  return [createSvgElement("path", { d: "M-1,-0.8L0,0L-1,0.8", transform, class: "ray" })];
}
