// Small helpers for the page. Text only ever enters it as text.

export function byId<T extends Element = HTMLElement>(id: string): T {
  const element = document.querySelector<T>(`#${id}`);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function shape(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function button(
  label: string,
  onclick: () => void,
  ariaLabel: string | null = null,
): HTMLButtonElement {
  return make("button", { type: "button", onclick, ariaLabel }, label);
}

/** The library's prose, with what is in backticks set as code, and without its links. */
export function prose(text: string): (Node | string)[] {
  const parts = text.replaceAll(/\[([^\]]{1,80})\]\([^)]{1,80}\)/g, "$1").split("`");
  return parts.map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

/** A number to some significant digits, as a person would write it. */
export function figure(value: number, digits: number): string {
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e7);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}

export function download(name: string, contents: Uint8Array<ArrayBuffer> | string): void {
  const href = URL.createObjectURL(new Blob([contents]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function chooseFiles(multiple: boolean, take: (files: File[]) => void): void {
  const input = make("input", { type: "file", multiple });
  input.addEventListener("change", () => take([...(input.files ?? [])]));
  input.click();
}

export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Rejects once a signal is aborted. */
export function aborted(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}

export async function fetchBytes(address: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} could not be fetched`);
  return new Uint8Array(await response.arrayBuffer());
}
