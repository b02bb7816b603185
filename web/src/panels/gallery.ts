// The gallery of built-in scenes, in the Scenes panel. `scripts/thumbnails.js` renders its
// thumbnails. A scene's `text` is its TOML, and `renderProse` turns Markdown into nodes.

import { byId, createElement, renderProse } from "../dom";
import type { Catalog } from "../types";

export function showGallery(
  { scenes, credits }: Catalog,
  open: (name: string, text: string) => void,
): void {
  const card = ({ name, summary, text }: Catalog["scenes"][number]): HTMLElement => {
    const thumbnail = createElement("img", {
      loading: "lazy",
      alt: "",
      width: 320,
      height: 180,
      src: `thumbnails/${name}.png`,
    });
    const firstSentence = createElement(
      "span",
      {},
      ...renderProse(summary.split(/(?<=\.) /)[0] ?? ""),
    );
    return createElement(
      "li",
      {},
      createElement(
        "button",
        { type: "button", onclick: () => open(name, text) },
        thumbnail,
        createElement("b", {}, name),
        " ",
        firstSentence,
      ),
    );
  };
  byId("gallery").replaceChildren(...scenes.map(card));
  byId("credits").textContent = credits.join(" ");
}
