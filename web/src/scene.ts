// The open scene. This joins the text in the editor to a `Studio`, the WebAssembly object that
// holds the last valid scene, and tells the rest of the page of changes.
//
// Typing flows from the editor to the `Studio`. A control changes the `Studio`, whose new text is
// then written back to the editor.
//
// A "film" is an animated scene. A "still" is not, but can play as a "turntable", with its camera
// circling. A view is "detached" when the user has moved a film's camera, or changed a setting that
// the film animates: that view is shown, but it is not in the text.

import { Studio } from "../pkg/kerr";
import { byId } from "./dom";
import { Editor } from "./editor";
import { showNotice } from "./notice";
import { type Problem, type SceneState, type ViewState, toProblem } from "./types";

/** A `gesture` names what changes are merged for Undo. This one never joins the change before. */
export const OWN_UNDO_STEP = "";

/** What a reload needs to restore the scene. These field names are the keys of stored work. */
export interface SavedScene {
  name: string;
  /** The editor's text, or its whole state from `Editor.serialize`. */
  editor: string | object;
  /** The last valid text, which differs from the editor's while that has an error. */
  text: string;
  /** The film's frame, counted from 1. */
  frame: number;
  /** The text of the detached view, if there is one. */
  strayed: string | null;
}

/**
 * - `view`: the view has changed, so the picture is out of date.
 * - `state`: the controls need a refresh. Playback sends this only now and then.
 * - `open`: another scene was opened.
 */
type SceneEvent = "view" | "state" | "open";

export class Scene {
  readonly editor: Editor;

  /** What the controls show. */
  state!: SceneState;
  /** What to render. */
  view!: ViewState;
  /** The error in the editor's text, if any. The last valid scene is then shown in its place. */
  textError: Problem | null = null;
  /** Why the valid scene could not be rendered, as when one of its files is missing. */
  renderError: Problem | null = null;
  #studio: Studio;
  readonly #events = new EventTarget();

  constructor(saved: SavedScene) {
    this.#studio = new Studio(saved.text, saved.frame);
    if (saved.strayed) this.#studio.restoreDetachedView(saved.strayed);
    // CodeMirror allows no dispatch from within its update listener, so the reaction is deferred.
    this.editor = new Editor(byId("editor"), saved.name, saved.editor, () =>
      queueMicrotask(() => this.loadEditorText()),
    );
    this.#refresh();
    if (this.editor.text !== saved.text) this.loadEditorText();
  }

  /**
   * The name goes into file names and shell commands, so it has only letters, digits and hyphens.
   */
  get name(): string {
    return this.editor.name;
  }

  /** The film's frame that is shown, or that the view was detached from. It is 1 for a still. */
  get frame(): number {
    return this.view.frame ?? this.state.film?.frame ?? 1;
  }

  /** Calls `listener` once immediately, and then on each `event`. */
  on(event: SceneEvent, listener: () => void): void {
    this.#events.addEventListener(event, listener);
    listener();
  }

  serialize(): SavedScene {
    const { text, detached } = this.state;
    return {
      name: this.name,
      editor: this.editor.serialize(),
      text,
      frame: this.frame,
      strayed: detached ? this.view.text : null,
    };
  }

  /** Makes the editor's text the scene, or sets `textError` if it is not valid. */
  loadEditorText(): void {
    this.#tryLoad((text) => this.#studio.setText(text));
  }

  /** Puts another scene in the editor. Undo brings back the one that was there. */
  open(name: string, text: string, frame = 1): void {
    const safeName =
      name
        .replace(/\.toml$/i, "")
        .replaceAll(/[^a-z0-9]+/gi, "-")
        .replaceAll(/^-|-$/g, "")
        .slice(0, 60) || "scene";
    this.editor.write(text.replaceAll(/\r\n?/g, "\n"), OWN_UNDO_STEP, safeName);
    this.#tryLoad((written) => {
      const studio = new Studio(written, frame);
      this.#studio.free();
      this.#studio = studio;
    });
    this.#emit("open");
  }

  /**
   * Applies a control's change, and writes the new text to the editor. A change that is refused, or
   * that stops at a limit, gives a notice. Quick changes with one `gesture` are one undo step.
   */
  change(gesture: string, change: (studio: Studio) => void): void {
    if (this.textError) {
      showNotice(
        "The scene's text has a mistake. Mend or undo that first, so that nothing you typed is lost.",
      );
    } else {
      this.#tryChange(change);
    }
    this.#refresh(gesture);
  }

  /** Applies a step of playback, which changes only the view. Returns whether it succeeded. */
  advance(step: (studio: Studio) => void): boolean {
    const succeeded = this.#tryChange(step);
    this.view = JSON.parse(this.#studio.viewState()) as ViewState;
    this.#emit("view");
    return succeeded;
  }

  /** Brings `state`, and so the controls, up to date with a view that is playing. */
  refreshControls(): void {
    this.#refresh();
  }

  /** Writes the place that a turntable has reached into the text, unless the text has an error. */
  commitPlayback(): void {
    if (!this.textError) this.change(OWN_UNDO_STEP, (studio) => studio.commitTurntable());
  }

  /** Reads something from the `Studio`. `read` must not change it. */
  query<T>(read: (studio: Studio) => T): T {
    return read(this.#studio);
  }

  /** Records why `text` could not be rendered, or with null that it was rendered. */
  setRenderError(text: string, error: Problem | null): void {
    if (error?.message === this.renderError?.message) return;
    // A span, the error's place, is only meaningful in the text that it came from.
    this.renderError = error && {
      ...error,
      span: text === this.editor.text ? (error.span ?? null) : null,
    };
    if (error) showNotice(error);
    this.#publishState();
  }

  /** Passes the editor's text to `load`, and records what that throws as `textError`. */
  #tryLoad(load: (text: string) => void): void {
    try {
      load(this.editor.text);
      this.textError = null;
    } catch (thrown) {
      this.textError = toProblem(thrown);
    }
    this.#refresh();
  }

  #tryChange(change: (studio: Studio) => void): boolean {
    try {
      change(this.#studio);
      return true;
    } catch (thrown) {
      showNotice(toProblem(thrown));
      return false;
    }
  }

  /**
   * Rereads `state` and `view` from the `Studio`. With a `gesture`, it also rewrites the editor.
   */
  #refresh(gesture?: string): void {
    const before = JSON.stringify(this.view);
    this.state = JSON.parse(this.#studio.state()) as SceneState;
    this.view = JSON.parse(this.#studio.viewState()) as ViewState;
    if (gesture !== undefined && !this.textError) this.editor.write(this.state.text, gesture);
    this.#publishState();
    if (JSON.stringify(this.view) !== before) this.#emit("view");
  }

  #publishState(): void {
    this.editor.showDiagnostics(
      this.textError ?? this.renderError,
      this.textError ? [] : this.state.warnings,
    );
    this.#emit("state");
  }

  #emit(event: SceneEvent): void {
    this.#events.dispatchEvent(new Event(event));
  }
}
