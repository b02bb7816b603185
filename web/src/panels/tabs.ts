// The side panel, which shows one section at a time, and the toolbar buttons that choose the
// section. The element `heading` is the panel's title.

import { byId } from "../dom";

/** The gallery, the settings, the TOML editor, the explanation of the picture, and the exports. */
export type Section = "scenes" | "adjust" | "text" | "why" | "save";

export class Tabs {
  /** The section that is open, or null if the panel is closed. */
  shown: Section | null = null;
  readonly #buttons = [...document.querySelectorAll<HTMLButtonElement>("[data-panel]")];
  /** Called whenever a section is opened, or the panel is closed. */
  readonly listeners: (() => void)[] = [];

  constructor() {
    for (const button of this.#buttons) {
      const section = button.dataset.panel as Section;
      button.addEventListener("click", () => {
        this.show(section === this.shown ? null : section);
        if (this.shown) byId("heading").focus();
      });
    }
    byId("close").addEventListener("click", () => this.#close());
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) this.#close();
    });
  }

  show(section: Section | null): void {
    this.shown = section;
    byId("panel").hidden = !section;
    for (const button of this.#buttons) {
      const isShown = button.dataset.panel === section;
      button.ariaExpanded = String(isShown);
      byId(button.dataset.panel ?? "").hidden = !isShown;
      if (isShown) byId("heading").textContent = button.textContent;
    }
    this.listeners.forEach((listener) => listener());
  }

  #close(): void {
    this.#buttons.find((button) => button.dataset.panel === this.shown)?.focus();
    this.show(null);
  }
}
