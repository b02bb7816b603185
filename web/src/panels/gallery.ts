// The built-in scenes, as thumbnails.

import { byId, make, prose } from "../dom";
import type { Catalog } from "../types";

export function showGallery(
  { scenes, credits }: Catalog,
  open: (name: string, text: string) => void,
): void {
  const card = ({ name, summary, text }: Catalog["scenes"][number]): HTMLElement => {
    const picture = make("img", {
      loading: "lazy",
      alt: "",
      width: 320,
      height: 180,
      src: `thumbnails/${name}.png`,
    });
    const about = make("span", {}, ...prose(summary.split(/(?<=\.) /)[0] ?? ""));
    return make(
      "li",
      {},
      make(
        "button",
        { type: "button", onclick: () => open(name, text) },
        picture,
        make("b", {}, name),
        " ",
        about,
      ),
    );
  };
  byId("gallery").replaceChildren(...scenes.map(card));
  byId("credits").textContent = credits.join(" ");
}
