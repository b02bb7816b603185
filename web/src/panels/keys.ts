// The "Every setting" part of the Adjust panel: a collapsible section for each table of a scene's
// TOML, with a field for each key. All of it is generated from the renderer's schema, in which a
// table's `members` are its keys, and `repeats` marks an array of tables, such as `[[object]]`.
// A `Widget` is an element and the function that refreshes it.

import { byId, createButton, createElement, renderProse } from "../dom";
import { type Key, type SceneState, valueAt } from "../types";
import type { Controls, Widget } from "./controls";
import { createField } from "./field";

/** Builds the sections, and returns the function that refreshes them. */
export function showKeys(tables: Key[], controls: Controls): (state: SceneState) => void {
  const sections = tables.map((table) => createSection(table, controls));
  byId("keys").replaceChildren(...sections.map(({ element }) => element));
  return (state) => sections.forEach(({ update }) => update(state));
}

/**
 * The section for one table. Its fields are built when it is first opened, and again whenever the
 * number of instances of the table changes.
 */
function createSection(table: Key, controls: Controls): Widget {
  const [body, summary] = [
    createElement("div"),
    createElement("summary", {}, table.name.replace("_", " ")),
  ];
  const element = createElement(
    "details",
    {},
    summary,
    createElement("p", { className: "help" }, ...renderProse(table.help)),
    body,
  );
  let [fields, builtCount]: [Widget[], number] = [[], -1];
  let latestState: SceneState;

  const update = (state: SceneState): void => {
    latestState = state;
    // `state.given` has only what the scene's text sets, with no defaults.
    const given = valueAt(state.given, table.name);
    // An array of tables has any number of instances, an optional table 0 or 1, and any other 1.
    const count = Array.isArray(given)
      ? given.length
      : Number(!!given || !(table.optional || table.repeats));
    element.classList.toggle("absent", !count);
    if (!element.open) return;
    if (count !== builtCount) {
      const hadFocus = body.contains(document.activeElement);
      [fields, builtCount] = [[], count];
      body.replaceChildren(
        ...Array.from({ length: count }, (_, index) => createGroup(index + 1)),
        ...addButtons(count),
      );
      if (hadFocus) summary.focus();
    }
    fields.forEach((field) => field.update(state));
  };
  // The fields of one instance of the table, counted from 1.
  const createGroup = (ordinal: number): HTMLElement => {
    const path = table.repeats ? `${table.name}.${ordinal}` : table.name;
    const groupFields = table.members.map((key) =>
      createField(key, `${path}.${key.name}`, controls),
    );
    fields.push(...groupFields);
    const removeButton = createButton(
      `Remove ${table.repeats ? path.replace(".", " ") : `the ${path}`}`,
      () => controls.unset(path),
    );
    return createElement(
      "div",
      { className: "group" },
      ...(table.repeats || table.optional ? [removeButton] : []),
      ...groupFields.map((field) => field.element),
    );
  };
  const addButtons = (count: number): HTMLElement[] => {
    if (table.name === "object")
      return [
        createButton("Add an object", () => controls.set(`object.${count + 1}.kind`, "planet")),
      ];
    return table.optional && !count
      ? [createButton(`Add the ${table.name}`, () => controls.set(table.name, "{}"))]
      : [];
  };
  element.addEventListener("toggle", () => update(latestState));
  return { element, update };
}
