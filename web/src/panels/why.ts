// Why it looks so: the switches, the outlines, and one pixel's ray.

import { byId, figure, make } from "../dom";
import type { Player } from "../player";
import type { Scene } from "../scene";
import type { Pair, Ray } from "../types";
import type { Viewer } from "../viewer";
import { diagrams } from "./diagram";
import type { Tabs } from "./tabs";

/** The label of each fact, its name in the ray's story, and its unit. */
const FACTS = [
  ["b, its momentum about the axis", "b", " M"],
  ["q, its Carter constant", "q", " M²"],
  ["Radius that it left from", "disk r", " M"],
  ["Frequency, seen over emitted", "shift", ""],
  ["Time on its way", "delay", " M"],
] as const;

export class Why {
  #place: Pair | null = null;
  readonly #sliders = ["across", "down"].map((id) => byId<HTMLInputElement>(id));

  constructor(
    readonly scene: Scene,
    readonly viewer: Viewer,
    readonly tabs: Tabs,
    player: Player,
  ) {
    for (const name of ["lensing", "shifts"] as const) {
      const box = byId<HTMLInputElement>(name);
      box.addEventListener("change", () => scene.change("", (studio) => studio.switch(name)));
      scene.on("state", () => (box.checked = scene.state[name]));
    }
    const outlined = byId<HTMLInputElement>("outlined");
    outlined.addEventListener("change", () => {
      viewer.isOutlined = outlined.checked;
      byId("legend").hidden = !outlined.checked;
      viewer.outdate();
    });
    for (const slider of this.#sliders) {
      slider.addEventListener("input", () => {
        player.pause();
        this.pick(this.#sliders.map((own) => own.valueAsNumber) as Pair);
      });
    }
    tabs.listeners.push(() => this.#tell());
    scene.on("moment", () => this.#tell());
    new ResizeObserver(() => this.#tell()).observe(byId("frame"));
  }

  /** Follows the ray at a place, in parts of the picture's width and its height. */
  pick(place: Pair): void {
    const [before, wasShown] = [this.viewer.size(), this.tabs.shown === "why"];
    if (!wasShown) this.tabs.show("why");
    // The panel takes some of the window. The picture keeps its width's worth of the view, so only its height has changed.
    const after = this.viewer.size();
    const stretch = (before[1] / before[0]) * (after[0] / after[1]);
    this.#place = [place[0], Math.min(Math.max(0.5 + (place[1] - 0.5) * stretch, 0), 1)];
    this.#sliders.forEach((slider, axis) => (slider.value = String(this.#place?.[axis])));
    this.#tell();
    if (!this.#sliders.some((slider) => slider.matches(":focus")))
      byId("diagrams").scrollIntoView({ block: "nearest" });
  }

  #tell(): void {
    const place = this.tabs.shown === "why" ? this.#place : null;
    byId("probe").hidden = !place;
    if (!place) return;
    Object.assign(byId("probe").style, { left: `${100 * place[0]}%`, top: `${100 * place[1]}%` });
    const [width, height] = this.viewer.size().map((side) => Math.ceil(side)) as Pair;
    const ray = JSON.parse(
      this.scene.ask((studio) => studio.ray(width, height, ...place)),
    ) as Ray | null;
    const fate = ray ? fateOf(ray) : "No ray leaves the picture there.";
    if (byId("fate").textContent !== fate) byId("fate").textContent = fate;
    byId("diagrams").replaceChildren(...(ray ? diagrams(ray) : []));
    const facts = FACTS.flatMap(([label, name, unit]) => {
      const value = ray?.story[name];
      return typeof value === "number"
        ? [make("dt", {}, label), make("dd", {}, figure(value, 5) + unit)]
        : [];
    });
    byId("facts").replaceChildren(...facts);
  }
}

function fateOf({ story, path }: Ray): string {
  const crossings = [
    "without crossing its plane",
    "and crossed its plane once on the way",
    "and crossed its plane twice on the way",
  ];
  const order = Number(story.order);
  const fate = {
    horizon: "This ray leads back to the horizon, so it is part of the shadow.",
    sky: "This ray comes from the distant sky.",
    object: `This ray comes from object ${Number(story.object)}.`,
    disk: `This ray comes from the disk, ${crossings[order] ?? `and crossed its plane ${order} times on the way`}.`,
  }[story.end];
  return path ? fate : `${fate} Its path is drawn only when gravity bends it exactly.`;
}
