// The form field for one scene key (a TOML setting), built from its schema: a label, an input, a
// Reset button and help.
//
// In the schema, `words` are the keywords that the key accepts, and `inline` the inline tables,
// each with its meaning. `colors` is the most colors that it accepts. A "flag" is a boolean.
// `renderProse` turns Markdown into nodes.

import { createButton, createElement, formatNumber, renderProse } from "../dom";
import { type Key, type Value, valueAt } from "../types";
import type { Controls, Widget } from "./controls";

/** `path` is the key's dotted path in the scene, such as "camera.r" or "object.1.kind". */
export function createField(key: Key, path: string, controls: Controls): Widget {
  const id = `key-${path}`;
  const [input, showValue] = createInput(key, (typed) =>
    typed.trim() ? controls.set(path, typed) : controls.unset(path),
  );
  const meaning = createElement("span");
  const range = key.range
    ? ` From ${key.range.map((end) => formatNumber(end, 10)).join(" to ")}.`
    : "";
  const help = createElement(
    "p",
    { className: "help", id: `${id}-help` },
    ...renderProse(key.help + range),
    " ",
    meaning,
  );
  input.id = id;
  input.setAttribute("aria-describedby", help.id);

  const reset = createButton("Reset", () => controls.unset(path), `Reset ${path}`);
  const choose = key.takes_path
    ? [createButton("File…", () => controls.chooseFile(path), `Choose a file for ${path}`)]
    : [];
  const keywordList = createElement(
    "datalist",
    { id: `${id}-words` },
    ...key.words.map(([word]) => new Option(word)),
  );
  if (input instanceof HTMLInputElement && key.words.length)
    input.setAttribute("list", keywordList.id);
  const label = createElement("label", { htmlFor: id }, key.name.replaceAll("_", " "));
  return {
    element: createElement(
      "div",
      { className: "field" },
      label,
      reset,
      ...choose,
      input,
      keywordList,
      help,
    ),
    // `values` includes the defaults. `given` has only what the scene's text sets.
    update({ values, given }) {
      const value = valueAt(values, path);
      showValue(value);
      // The Reset button is about to be hidden, which would lose the focus.
      if (reset === document.activeElement) input.focus();
      reset.hidden = valueAt(given, path) === undefined;
      const meanings = [key.words.find(([word]) => word === value), ...key.inline];
      meaning.replaceChildren(...renderProse(meanings.map((pair) => pair?.[1] ?? "").join(" ")));
    },
  };
}

/**
 * Chooses a menu, a checkbox, a color picker or a text box to suit the key. Returns that element,
 * and a function that shows a value in it. `onChange` gets the user's entry as text.
 */
function createInput(
  key: Key,
  onChange: (typed: string) => void,
): [HTMLElement, (value: Value | undefined) => void] {
  const takesOtherValues =
    key.range || key.takes_path || key.takes_text || key.colors || key.inline.length;
  if (key.words.length && !takesOtherValues) {
    const options = [new Option("(default)", ""), ...key.words.map(([word]) => new Option(word))];
    const select = createElement("select", { onchange: () => onChange(select.value) }, ...options);
    return [select, (value) => (select.value = formatValue(value))];
  }
  if (key.takes_flag && !takesOtherValues) {
    const box = createElement("input", {
      type: "checkbox",
      onchange: () => onChange(String(box.checked)),
    });
    return [box, (value) => (box.checked = value === true)];
  }
  const type = key.colors === 1 ? "color" : "text";
  const input = createElement("input", {
    type,
    placeholder: "default",
    spellcheck: false,
    autocomplete: "off",
  });
  // A refresh must not overwrite an entry that is half typed.
  let isBeingTyped = false;
  input.addEventListener("input", () => (isBeingTyped = true));
  input.addEventListener("change", () => {
    isBeingTyped = false;
    onChange(input.value);
  });
  return [input, (value) => isBeingTyped || (input.value = formatValue(value))];
}

/** A value as the user would type it. */
function formatValue(value: Value | undefined): string {
  if (typeof value === "number") return formatNumber(value, 12);
  if (typeof value !== "object") return String(value ?? "");
  if (Array.isArray(value)) return value.map(formatValue).join(", ");
  return `{ ${Object.entries(value)
    .map(([name, member]) => `${name} = ${JSON.stringify(member)}`)
    .join(", ")} }`;
}
