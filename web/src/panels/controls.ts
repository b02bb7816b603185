// The interfaces that the sliders and the fields of the Adjust panel, the scene's settings, share.

import type { SceneState } from "../types";

/** How a control changes the scene. Each `key` is a dotted path, such as "camera.r". */
export interface Controls {
  /** `value` is the text as the user typed it, which the Rust renderer parses. */
  set(key: string, value: string): void;
  /** Removes the key from the scene's text. */
  unset(key: string): void;
  /** Asks the user for a file, and sets the key to it. */
  chooseFile(key: string): void;
}

/** An element, and the function that refreshes it from the scene's state. */
export interface Widget {
  element: HTMLElement;
  update(state: SceneState): void;
}
