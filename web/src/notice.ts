// The notice (a toast) that floats over the picture. A new message replaces the last. A `Problem`
// is an error or a warning, and `renderProse` turns Markdown into nodes.

import { byId, createElement, renderProse } from "./dom";
import type { Problem } from "./types";

/** A notice stays for a fixed time, and then for longer the more there is to read. */
const BASE_DURATION_MS = 3500;
const MS_PER_CHARACTER = 50;

let timer: ReturnType<typeof setTimeout> | undefined;

/** A problem's message and any help, each capitalized and ended as a sentence. */
export function formatProblem({ message, help }: Problem): string {
  const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
  const parts = help ? [message, help] : [message];
  return parts.map((part) => capitalize(part) + (/[.?!…]$/.test(part) ? "" : ".")).join(" ");
}

export function showNotice(message: string | Problem): void {
  const text = typeof message === "string" ? message : formatProblem(message);
  const notice = byId("notice");
  notice.replaceChildren(createElement("p", {}, ...renderProse(text)));
  clearTimeout(timer);
  timer = setTimeout(
    () => notice.replaceChildren(),
    BASE_DURATION_MS + MS_PER_CHARACTER * text.length,
  );
}
