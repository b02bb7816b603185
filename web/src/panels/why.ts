// The Why panel, which explains the picture: switches for lensing and frequency shifts, outlines of
// the shadow and of the disk's images, and a probe that shows the path and the facts of one ray.
//
// A `studio` is the WebAssembly object that holds and edits the scene. M is the black hole's mass,
// as a unit of length and of time. An "object" is a planet or a star. The element `frame` is the
// picture's box, and `viewer.invalidate` redraws the picture.

import { byId, createElement, formatNumber } from "../dom";
import type { Player } from "../player";
import { OWN_UNDO_STEP, type Scene } from "../scene";
import type { Pair, Ray } from "../types";
import type { Viewer } from "../viewer";
import { rayDiagrams } from "./diagram";
import type { Tabs } from "./tabs";

/** Each row of facts: its label, its key in `Ray.diagnostics`, and its unit. */
const FACTS = [
  ["b, its momentum about the axis", "b", " M"],
  ["q, its Carter constant", "q", " M²"],
  ["Radius that it left from", "disk r", " M"],
  ["Frequency, seen over emitted", "shift", ""],
  ["Time on its way", "delay", " M"],
] as const;

export class WhyPanel {
  /** Where the probe is, in fractions of the picture's width and height. */
  #position: Pair | null = null;
  readonly #sliders = ["across", "down"].map((id) => byId<HTMLInputElement>(id));

  constructor(
    readonly scene: Scene,
    readonly viewer: Viewer,
    readonly tabs: Tabs,
    player: Player,
  ) {
    for (const name of ["lensing", "shifts"] as const) {
      const box = byId<HTMLInputElement>(name);
      box.addEventListener("change", () =>
        scene.change(OWN_UNDO_STEP, (studio) => studio.toggleEffect(name)),
      );
      scene.on("state", () => (box.checked = scene.state[name]));
    }
    const outlined = byId<HTMLInputElement>("outlined");
    outlined.addEventListener("change", () => {
      viewer.isOutlined = outlined.checked;
      byId("legend").hidden = !outlined.checked;
      viewer.invalidate();
    });
    for (const slider of this.#sliders) {
      slider.addEventListener("input", () => {
        player.pause();
        this.pick(this.#sliders.map((input) => input.valueAsNumber) as Pair);
      });
    }
    tabs.listeners.push(() => this.#showRay());
    scene.on("view", () => this.#showRay());
    new ResizeObserver(() => this.#showRay()).observe(byId("frame"));
  }

  /** Opens the panel, and probes the ray at fractions of the picture's width and height. */
  pick(position: Pair): void {
    const [before, wasShown] = [this.viewer.size(), this.tabs.shown === "why"];
    if (!wasShown) this.tabs.show("why");
    // Opening the panel changes the picture's aspect ratio. The horizontal field of view is fixed,
    // so only the vertical position must be rescaled to stay on the same ray.
    const after = this.viewer.size();
    const stretch = (before[1] / before[0]) * (after[0] / after[1]);
    this.#position = [position[0], Math.min(Math.max(0.5 + (position[1] - 0.5) * stretch, 0), 1)];
    this.#sliders.forEach((slider, axis) => (slider.value = String(this.#position?.[axis])));
    this.#showRay();
    if (!this.#sliders.some((slider) => slider.matches(":focus")))
      byId("diagrams").scrollIntoView({ block: "nearest" });
  }

  /** Traces the probed ray and shows it, if the panel is open. */
  #showRay(): void {
    const position = this.tabs.shown === "why" ? this.#position : null;
    byId("probe").hidden = !position;
    if (!position) return;
    Object.assign(byId("probe").style, {
      left: `${100 * position[0]}%`,
      top: `${100 * position[1]}%`,
    });
    const [width, height] = this.viewer.size().map((side) => Math.ceil(side)) as Pair;
    const ray = JSON.parse(
      this.scene.query((studio) => studio.ray(width, height, ...position)),
    ) as Ray | null;
    const fate = ray ? describeFate(ray) : "No ray leaves the picture there.";
    if (byId("fate").textContent !== fate) byId("fate").textContent = fate;
    byId("diagrams").replaceChildren(...(ray ? rayDiagrams(ray) : []));
    const facts = FACTS.flatMap(([label, name, unit]) => {
      const value = ray?.diagnostics[name];
      return typeof value === "number"
        ? [createElement("dt", {}, label), createElement("dd", {}, formatNumber(value, 5) + unit)]
        : [];
    });
    byId("facts").replaceChildren(...facts);
  }
}

/** A sentence on where the ray's light came from. */
function describeFate({ diagnostics, path }: Ray): string {
  const crossings = [
    "without crossing its plane",
    "and crossed its plane once on the way",
    "and crossed its plane twice on the way",
  ];
  // The image's order: how often the ray crossed the disk's plane between its source and the
  // camera.
  const order = Number(diagnostics.order);
  const fate = {
    horizon: "This ray leads back to the horizon, so it is part of the shadow.",
    sky: "This ray comes from the distant sky.",
    object: `This ray comes from object ${Number(diagnostics.object)}.`,
    disk: `This ray comes from the disk, ${crossings[order] ?? `and crossed its plane ${order} times on the way`}.`,
  }[diagnostics.end];
  return path ? fate : `${fate} Its path is drawn only when gravity bends it exactly.`;
}
