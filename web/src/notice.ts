// The one message that floats over the picture.

import { byId, make, prose } from "./dom";
import type { Problem } from "./types";

/** A message stays for this many milliseconds, and this many more for each letter. */
const LEAST = 3500;
const PER_LETTER = 50;

let timer: ReturnType<typeof setTimeout> | undefined;

export function sentence({ message, help }: Problem): string {
  const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
  const parts = help ? [message, help] : [message];
  return parts.map((part) => capital(part) + (/[.?]$/.test(part) ? "" : ".")).join(" ");
}

export function tell(news: string | Problem): void {
  const text = typeof news === "string" ? news : sentence(news);
  const notice = byId("notice");
  notice.replaceChildren(make("p", {}, ...prose(text)));
  clearTimeout(timer);
  timer = setTimeout(() => notice.replaceChildren(), LEAST + PER_LETTER * text.length);
}
