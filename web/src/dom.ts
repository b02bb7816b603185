// Small helpers for the DOM and other browser APIs.
//
// Strings are only ever inserted as text nodes, never as HTML, so a scene or a link cannot inject
// markup.

/** The element with this id. Throws if the page has none. */
export function byId<T extends Element = HTMLElement>(id: string): T {
  const element = document.querySelector<T>(`#${id}`);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/** Creates an HTML element, with DOM properties (not attributes) and children. */
export function createElement<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createSvgElement(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function createButton(
  label: string,
  onclick: () => void,
  ariaLabel: string | null = null,
): HTMLButtonElement {
  return createElement("button", { type: "button", onclick, ariaLabel }, label);
}

/** Converts a Markdown help text to nodes: backticks become `<code>`, links their text. */
export function renderProse(text: string): (Node | string)[] {
  const parts = text.replaceAll(/\[([^\]]{1,80})\]\([^)]{1,80}\)/g, "$1").split("`");
  return parts.map((part, index) => (index % 2 ? createElement("code", {}, part) : part));
}

/** Formats a number to at most `digits` significant digits, with an exponent only if extreme. */
export function formatNumber(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e7);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}

/** Has the browser save `contents` as a file. */
export function download(name: string, contents: Uint8Array<ArrayBuffer> | string): void {
  const href = URL.createObjectURL(new Blob([contents]));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Opens the browser's file picker. `onChosen` is not called if the user cancels. */
export function chooseFiles(multiple: boolean, onChosen: (files: File[]) => void): void {
  const input = createElement("input", { type: "file", multiple });
  input.addEventListener("change", () => onChosen([...(input.files ?? [])]));
  input.click();
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A promise that never resolves, and rejects once `signal` is aborted. For `Promise.race`. */
export function rejectOnAbort(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}

export async function fetchBytes(url: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be fetched`);
  return new Uint8Array(await response.arrayBuffer());
}
