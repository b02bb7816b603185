// The scene's text, and with it the history that Undo goes back through.

import {
  defaultKeymap,
  history,
  historyField,
  historyKeymap,
  invertedEffects,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

import { sentence } from "./notice";
import type { Problem } from "./types";

/** Marks a change that a control has made. */
const byControl = Annotation.define<boolean>();

/** The scene's name goes with its text, through Undo and Redo. */
const rename = StateEffect.define<string>();
const nameField = StateField.define<string>({
  create: () => "",
  update: (name, { effects }) => effects.findLast((effect) => effect.is(rename))?.value ?? name,
});

const colors = HighlightStyle.define([
  { tag: tags.comment, color: "#8f8a82" },
  { tag: tags.atom, color: "#ffc27a" },
  { tag: tags.number, color: "#9fd0ff" },
  { tag: tags.string, color: "#b5e0a0" },
]);

export class Editor {
  readonly #view: EditorView;
  #gesture = "";

  /** It starts from a text, or from what it once `saved`. `typed` is told of each change that no control made. */
  constructor(parent: Element, name: string, start: string | object, typed: () => void) {
    const extensions = [
      history({
        joinToEvent: (change, isAdjacent) => isAdjacent || !!change.annotation(byControl),
      }),
      nameField.init(() => name),
      invertedEffects.of(({ effects, startState }) =>
        effects.some((effect) => effect.is(rename)) ? [rename.of(startState.field(nameField))] : [],
      ),
      EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      lintGutter(),
      lineNumbers(),
      highlightActiveLine(),
      StreamLanguage.define(toml),
      syntaxHighlighting(colors),
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "The scene, as TOML" }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((change) => change.docChanged && !change.annotation(byControl))) {
          this.#gesture = "";
          typed();
        }
      }),
    ];
    const state =
      typeof start === "string"
        ? EditorState.create({ doc: start, extensions })
        : EditorState.fromJSON(start, { extensions }, { history: historyField });
    this.#view = new EditorView({ parent, state });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  get name(): string {
    return this.#view.state.field(nameField);
  }

  get canUndo(): boolean {
    return undoDepth(this.#view.state) > 0;
  }

  get canRedo(): boolean {
    return redoDepth(this.#view.state) > 0;
  }

  undo(): void {
    undo(this.#view);
  }

  redo(): void {
    redo(this.#view);
  }

  saved(): object {
    return this.#view.state.toJSON({ history: historyField }) as object;
  }

  /** Changes only what differs. The quick changes of one `gesture` are undone together. */
  write(text: string, gesture: string, name = this.name): void {
    const old = this.text;
    if (old === text && name === this.name) return;
    const shorter = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const isNew = !gesture || gesture !== this.#gesture;
    this.#gesture = gesture;
    this.#view.dispatch({
      changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
      effects: name === this.name ? [] : [rename.of(name)],
      annotations: [byControl.of(true), ...(isNew ? [isolateHistory.of("before")] : [])],
    });
  }

  mark(mistake: Problem | null, warnings: Problem[]): void {
    const { state } = this.#view;
    const place = (number: number, column: number): number => {
      const line = state.doc.line(Math.min(number, state.doc.lines));
      return (
        line.from +
        Array.from(line.text)
          .slice(0, column - 1)
          .join("").length
      );
    };
    const marks = [...(mistake ? [mistake] : []), ...warnings].flatMap((problem): Diagnostic[] => {
      if (!problem.span) return [];
      const [line, column, lastLine, lastColumn] = problem.span;
      const severity = problem === mistake ? "error" : "warning";
      return [
        {
          from: place(line, column),
          to: place(lastLine, lastColumn),
          severity,
          message: sentence(problem),
        },
      ];
    });
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}
