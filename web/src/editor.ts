// The CodeMirror editor that holds the scene's TOML text.
//
// Every control (a slider, a field, a drag of the camera) changes the scene by rewriting this text,
// so the editor's history is the page's only undo stack.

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

import { formatProblem } from "./notice";
import type { Problem } from "./types";

/** Marks a transaction that a control made through `Editor.write`, as opposed to typing or Undo. */
const byControl = Annotation.define<boolean>();

/** The scene's name is part of the editor's state, so that Undo and Redo restore it too. */
const setName = StateEffect.define<string>();
const nameField = StateField.define<string>({
  create: () => "",
  update: (name, { effects }) => effects.findLast((effect) => effect.is(setName))?.value ?? name,
});

const highlightStyle = HighlightStyle.define([
  { tag: tags.comment, color: "#8f8a82" },
  { tag: tags.atom, color: "#ffc27a" },
  { tag: tags.number, color: "#9fd0ff" },
  { tag: tags.string, color: "#b5e0a0" },
]);

export class Editor {
  readonly #view: EditorView;
  /** The `gesture` of the last `write`, or "" if the user has edited the text since. */
  #gesture = "";

  /**
   * `initial` is a text, or the result of an earlier `serialize`. `onUserEdit` is called after each
   * change that did not come through `write`: typing, Undo and Redo.
   */
  constructor(parent: Element, name: string, initial: string | object, onUserEdit: () => void) {
    const extensions = [
      history({
        joinToEvent: (change, isAdjacent) => isAdjacent || !!change.annotation(byControl),
      }),
      nameField.init(() => name),
      invertedEffects.of(({ effects, startState }) =>
        effects.some((effect) => effect.is(setName))
          ? [setName.of(startState.field(nameField))]
          : [],
      ),
      EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      lintGutter(),
      lineNumbers(),
      highlightActiveLine(),
      StreamLanguage.define(toml),
      syntaxHighlighting(highlightStyle),
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": "The scene, as TOML" }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((change) => change.docChanged && !change.annotation(byControl))) {
          this.#gesture = "";
          onUserEdit();
        }
      }),
    ];
    const state =
      typeof initial === "string"
        ? EditorState.create({ doc: initial, extensions })
        : EditorState.fromJSON(initial, { extensions }, { history: historyField });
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

  /** The text, the selection and the undo history, as a JSON object for the constructor. */
  serialize(): object {
    return this.#view.state.toJSON({ history: historyField }) as object;
  }

  /**
   * Replaces the text on behalf of a control. Writes in quick succession with the same `gesture`,
   * such as those of one drag, are one undo step. With "", the write starts a step of its own.
   */
  write(text: string, gesture: string, name = this.name): void {
    const old = this.text;
    if (old === text && name === this.name) return;
    // Replace only what lies between the common prefix (`from` long) and the common suffix.
    const shorter = Math.min(old.length, text.length);
    let [from, suffix] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (suffix < shorter - from && old.at(-1 - suffix) === text.at(-1 - suffix)) suffix++;
    const startsUndoStep = !gesture || gesture !== this.#gesture;
    this.#gesture = gesture;
    this.#view.dispatch({
      changes: { from, to: old.length - suffix, insert: text.slice(from, text.length - suffix) },
      effects: name === this.name ? [] : [setName.of(name)],
      annotations: [byControl.of(true), ...(startsUndoStep ? [isolateHistory.of("before")] : [])],
    });
  }

  /** Underlines an error and some warnings, except those with no `span` (place in the text). */
  showDiagnostics(error: Problem | null, warnings: Problem[]): void {
    const { state } = this.#view;
    // The Rust renderer counts columns in code points, and CodeMirror counts UTF-16 units.
    const offsetOf = (lineNumber: number, column: number): number => {
      const line = state.doc.line(Math.min(lineNumber, state.doc.lines));
      return (
        line.from +
        Array.from(line.text)
          .slice(0, column - 1)
          .join("").length
      );
    };
    const diagnostics = [...(error ? [error] : []), ...warnings].flatMap(
      (problem): Diagnostic[] => {
        if (!problem.span) return [];
        const [line, column, lastLine, lastColumn] = problem.span;
        const severity = problem === error ? "error" : "warning";
        return [
          {
            from: offsetOf(line, column),
            to: offsetOf(lastLine, lastColumn),
            severity,
            message: formatProblem(problem),
          },
        ];
      },
    );
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}
