// A ray's path around the hole, from above and from the side. The camera is to the right in both.

import { make, shape } from "../dom";
import type { Ray } from "../types";

export function diagrams({ path, horizon, photonOrbits, disk, story }: Ray): HTMLElement[] {
  if (!path) return [];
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
    const points = path.map((point) => `${point[0]},${-point[upward]}`);
    const start =
      story.end === "sky"
        ? []
        : [shape("path", { d: `M${points.at(-1) ?? "0,0"}h0`, class: "start" })];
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
    );
    return make("figure", {}, figure, make("figcaption", {}, name, make("span", {}, "camera →")));
  });
}
