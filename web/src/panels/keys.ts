// A panel for each table of a scene, made from its schema.

import { button, byId, make, prose } from "../dom";
import { type Key, type State, valueAt } from "../types";
import { field } from "./field";

export interface Controls {
  /** The value is as it was typed. */
  set(key: string, value: string): void;
  unset(key: string): void;
  chooseFile(key: string): void;
}

/** A part of the page, and what brings it in step with a scene. */
export interface Part {
  element: HTMLElement;
  update(state: State): void;
}

export function showKeys(tables: Key[], controls: Controls): (state: State) => void {
  const panels = tables.map((table) => panel(table, controls));
  byId("keys").replaceChildren(...panels.map(({ element }) => element));
  return (state) => panels.forEach(({ update }) => update(state));
}

/** Its fields are made when it is opened, and again whenever the scene has more or fewer of its table. */
function panel(table: Key, controls: Controls): Part {
  const [body, summary] = [make("div"), make("summary", {}, table.name.replace("_", " "))];
  const element = make(
    "details",
    {},
    summary,
    make("p", { className: "help" }, ...prose(table.help)),
    body,
  );
  let [fields, shown]: [Part[], number] = [[], -1];
  let latest: State;

  const update = (state: State): void => {
    latest = state;
    const given = valueAt(state.given, table.name);
    const count = Array.isArray(given)
      ? given.length
      : Number(!!given || !(table.optional || table.repeats));
    element.classList.toggle("absent", !count);
    if (!element.open) return;
    if (count !== shown) {
      const hadFocus = body.contains(document.activeElement);
      [fields, shown] = [[], count];
      body.replaceChildren(
        ...Array.from({ length: count }, (_, index) => group(index + 1)),
        ...adder(count),
      );
      if (hadFocus) summary.focus();
    }
    fields.forEach((own) => own.update(state));
  };
  const group = (number: number): HTMLElement => {
    const path = table.repeats ? `${table.name}.${number}` : table.name;
    const own = table.members.map((key) => field(key, `${path}.${key.name}`, controls));
    fields.push(...own);
    const removal = button(`Remove ${table.repeats ? path.replace(".", " ") : `the ${path}`}`, () =>
      controls.unset(path),
    );
    return make(
      "div",
      { className: "group" },
      ...(table.repeats || table.optional ? [removal] : []),
      ...own.map((part) => part.element),
    );
  };
  const adder = (count: number): HTMLElement[] => {
    if (table.name === "object")
      return [button("Add an object", () => controls.set(`object.${count + 1}.kind`, "planet"))];
    return table.optional && !count
      ? [button(`Add the ${table.name}`, () => controls.set(table.name, "{}"))]
      : [];
  };
  element.addEventListener("toggle", () => update(latest));
  return { element, update };
}
