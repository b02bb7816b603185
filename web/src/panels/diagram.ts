// A ray's path around the hole, from above and from the side.

import { make, shape } from "../dom";
import type { Pair, Ray } from "../types";

export function diagrams({ path, horizon, photonOrbits, disk, story }: Ray): HTMLElement[] {
  if (!path?.length) return [];
  const nearest = Math.min(...path.map((point) => Math.hypot(...point)));
  const source = story.end === "disk" ? Number(story["disk r"]) : 0;
  const reach = Math.min(Math.max(1.5 * nearest, 1.2 * source, 9), 1e4);
  const circle = (r: number, kind: string): SVGElement => shape("circle", { r, class: kind });
  const [inner, outer] = disk ?? [0, 0];

  const ring = shape("circle", {
    r: (inner + outer) / 2,
    class: "disk",
    "stroke-width": outer - inner,
  });
  const edge = shape("path", { d: `M${inner},0H${outer}M${-inner},0H${-outer}`, class: "edge" });
  const views = [
    {
      name: "From above",
      upward: 1,
      ground: [ring, ...photonOrbits.map((r) => circle(r, "orbit"))],
    },
    { name: "From the side", upward: 2, ground: [edge] },
  ] as const;

  return views.map(({ name, upward, ground }) => {
    const points = path.map((point): Pair => [point[0], -point[upward]]);
    const start =
      story.end === "sky"
        ? []
        : [shape("path", { d: `M${points.at(-1)?.join()}h0`, class: "start" })];
    const figure = shape(
      "svg",
      {
        viewBox: `${-reach} ${-reach} ${2 * reach} ${2 * reach}`,
        role: "img",
        "aria-label": `The ray's path, ${name.toLowerCase()}`,
      },
      ...ground,
      circle(horizon, "horizon"),
      shape("polyline", { points: points.join(" "), class: "ray" }),
      ...start,
      ...arrow(points, reach),
    );
    return make("figure", {}, figure, make("figcaption", {}, name));
  });
}

/** It points the way that the light goes, where that is about to leave the figure or to reach the camera. */
function arrow(points: Pair[], reach: number): SVGElement[] {
  const index = points.findIndex((point) => Math.hypot(...point) < 0.85 * reach);
  const [tip, tail] = [points[index], points[index + 1]];
  if (!tip || !tail) return [];
  const degrees = (Math.atan2(tip[1] - tail[1], tip[0] - tail[0]) * 180) / Math.PI;
  const transform = `translate(${tip.join()}) rotate(${degrees}) scale(${reach / 12})`;
  return [shape("path", { d: "M-1,-0.8L0,0L-1,0.8", transform, class: "ray" })];
}
