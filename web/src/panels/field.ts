// The control for one key, with its help and its range.

import { button, figure, make, prose } from "../dom";
import { type Key, type Value, valueAt } from "../types";
import type { Controls, Part } from "./keys";

export function field(key: Key, path: string, controls: Controls): Part {
  const id = `key-${path}`;
  const [input, show] = control(key, (typed) =>
    typed.trim() ? controls.set(path, typed) : controls.unset(path),
  );
  const meaning = make("span");
  const range = key.range ? ` From ${key.range.map((end) => figure(end, 10)).join(" to ")}.` : "";
  const help = make(
    "p",
    { className: "help", id: `${id}-help` },
    ...prose(key.help + range),
    " ",
    meaning,
  );
  input.id = id;
  input.setAttribute("aria-describedby", help.id);

  const reset = button("Reset", () => controls.unset(path), `Reset ${path}`);
  const choose = key.takes_path
    ? [button("File…", () => controls.chooseFile(path), `Choose a file for ${path}`)]
    : [];
  const words = make(
    "datalist",
    { id: `${id}-words` },
    ...key.words.map(([word]) => new Option(word)),
  );
  if (input instanceof HTMLInputElement && key.words.length) input.setAttribute("list", words.id);
  const label = make("label", { htmlFor: id }, key.name.replaceAll("_", " "));
  return {
    element: make("div", { className: "field" }, label, reset, ...choose, input, words, help),
    update({ values, given }) {
      const value = valueAt(values, path);
      show(value);
      if (reset === document.activeElement) input.focus();
      reset.hidden = valueAt(given, path) === undefined;
      const meanings = [key.words.find(([word]) => word === value), ...key.inline];
      meaning.replaceChildren(...prose(meanings.map((pair) => pair?.[1] ?? "").join(" ")));
    },
  };
}

/** An element that tells what was typed into it, and the function that shows a value there. */
function control(
  key: Key,
  tell: (typed: string) => void,
): [HTMLElement, (value: Value | undefined) => void] {
  const takesMore =
    key.range || key.takes_path || key.takes_text || key.colors || key.inline.length;
  if (key.words.length && !takesMore) {
    const options = [new Option("(default)", ""), ...key.words.map(([word]) => new Option(word))];
    const select = make("select", { onchange: () => tell(select.value) }, ...options);
    return [select, (value) => (select.value = typedFrom(value))];
  }
  if (key.takes_flag && !takesMore) {
    const box = make("input", { type: "checkbox", onchange: () => tell(String(box.checked)) });
    return [box, (value) => (box.checked = value === true)];
  }
  const type = key.colors === 1 ? "color" : "text";
  const input = make("input", {
    type,
    placeholder: "default",
    spellcheck: false,
    autocomplete: "off",
  });
  let isBeingTyped = false;
  input.addEventListener("input", () => (isBeingTyped = true));
  input.addEventListener("change", () => {
    isBeingTyped = false;
    tell(input.value);
  });
  return [input, (value) => isBeingTyped || (input.value = typedFrom(value))];
}

function typedFrom(value: Value | undefined): string {
  if (typeof value === "number") return figure(value, 12);
  if (typeof value !== "object") return String(value ?? "");
  if (Array.isArray(value)) return value.map(typedFrom).join(", ");
  return `{ ${Object.entries(value)
    .map(([name, own]) => `${name} = ${JSON.stringify(own)}`)
    .join(", ")} }`;
}
