// The open scene: the text in the editor, and the last possible scene that it has held.

import { Studio } from "../pkg/kerr";
import { byId } from "./dom";
import { Editor } from "./editor";
import { tell } from "./notice";
import { type Moment, type Problem, type State, problemOf } from "./types";

/** All that a reload must keep of it. */
export interface Kept {
  name: string;
  editor: string | object;
  /** The last possible text. */
  text: string;
  frame: number;
  strayed: string | null;
}

/** `moment` is each change of the view; `state` is each but those of playing; `open` is another scene. */
type Change = "moment" | "state" | "open";

export class Scene {
  readonly editor: Editor;

  state!: State;
  moment!: Moment;
  /** Why the editor's text is not the one that is shown. */
  mistake: Problem | null = null;
  /** Why the one that is meant to be shown cannot be rendered. */
  failure: Problem | null = null;
  #studio: Studio;
  readonly #changes = new EventTarget();

  constructor(kept: Kept) {
    this.#studio = new Studio(kept.text, kept.frame);
    if (kept.strayed) this.#studio.stray(kept.strayed);
    // The editor takes no change while it is telling of one.
    this.editor = new Editor(byId("editor"), kept.name, kept.editor, () =>
      queueMicrotask(() => this.read()),
    );
    this.#refresh();
    if (this.editor.text !== kept.text) this.read();
  }

  /** It is for files and commands, so it has only letters, digits and hyphens. */
  get name(): string {
    return this.editor.name;
  }

  /** The frame of any film that is shown, or that the view has strayed from. */
  get frame(): number {
    return this.moment.frame ?? this.state.film?.frame ?? 1;
  }

  /** Calls a listener now, and after each such change. */
  on(change: Change, listener: () => void): void {
    this.#changes.addEventListener(change, listener);
    listener();
  }

  kept(): Kept {
    const { text, strayed } = this.state;
    return {
      name: this.name,
      editor: this.editor.saved(),
      text,
      frame: this.frame,
      strayed: strayed ? this.moment.text : null,
    };
  }

  /** Takes up the editor's text, if that is possible. */
  read(): void {
    this.#take((text) => this.#studio.rewrite(text));
  }

  /** Puts another scene in the editor. Undo brings back the one that was there. */
  open(name: string, text: string, frame = 1): void {
    const plain =
      name
        .replace(/\.toml$/i, "")
        .replaceAll(/[^a-z0-9]+/gi, "-")
        .replaceAll(/^-|-$/g, "")
        .slice(0, 60) || "scene";
    this.editor.write(text.replaceAll(/\r\n?/g, "\n"), "", plain);
    this.#take((written) => {
      const studio = new Studio(written, frame);
      this.#studio.free();
      this.#studio = studio;
    });
    this.#emit("open");
  }

  /** Makes a control's change. If that stops short, the user is told why. */
  change(gesture: string, change: (studio: Studio) => void): void {
    if (this.mistake) {
      tell(
        "The scene's text has a mistake. Mend or undo that first, so that nothing you typed is lost.",
      );
    } else {
      this.#try(change);
    }
    this.#refresh(gesture);
  }

  /** Moves the view on in time, and says whether it could. */
  play(step: (studio: Studio) => void): boolean {
    const could = this.#try(step);
    this.moment = JSON.parse(this.#studio.moment()) as Moment;
    this.#emit("moment");
    return could;
  }

  /** Brings the controls in step with a view that is playing. */
  glance(): void {
    this.#refresh();
  }

  /** Writes down where playing has led, unless the text is being mended. */
  settle(): void {
    if (!this.mistake) this.change("", (studio) => studio.settle());
  }

  ask<T>(question: (studio: Studio) => T): T {
    return question(this.#studio);
  }

  /** Notes why a text could not be rendered, or that it could. */
  rendered(text: string, failure: Problem | null): void {
    if (failure?.message === this.failure?.message) return;
    this.failure = failure && {
      ...failure,
      span: text === this.editor.text ? (failure.span ?? null) : null,
    };
    if (failure) tell(failure);
    this.#show();
  }

  /** Gives the editor's text to a reader, and notes any mistake that it throws. */
  #take(reader: (text: string) => void): void {
    try {
      reader(this.editor.text);
      this.mistake = null;
    } catch (thrown) {
      this.mistake = problemOf(thrown);
    }
    this.#refresh();
  }

  #try(change: (studio: Studio) => void): boolean {
    try {
      change(this.#studio);
      return true;
    } catch (thrown) {
      tell(problemOf(thrown));
      return false;
    }
  }

  #refresh(gesture?: string): void {
    const before = JSON.stringify(this.moment);
    this.state = JSON.parse(this.#studio.state()) as State;
    this.moment = JSON.parse(this.#studio.moment()) as Moment;
    if (gesture !== undefined && !this.mistake) this.editor.write(this.state.text, gesture);
    this.#show();
    if (JSON.stringify(this.moment) !== before) this.#emit("moment");
  }

  #show(): void {
    this.editor.mark(this.mistake ?? this.failure, this.mistake ? [] : this.state.warnings);
    this.#emit("state");
  }

  #emit(change: Change): void {
    this.#changes.dispatchEvent(new Event(change));
  }
}
