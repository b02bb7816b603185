// The Save panel: a picture at any size, the scene's TOML, a link, and the equivalent command
// lines.
//
// A "film" is an animated scene. The `view` is what is shown, and it is "detached" when the user
// has moved it off its film. `state.files` names the files that the scene needs. `scene.on` calls
// back when another scene is opened ("open"), and when the controls need a refresh ("state").

import { byId, createElement, download } from "../dom";
import { linkTo } from "../link";
import { showNotice } from "../notice";
import type { Player } from "../player";
import type { Scene } from "../scene";
import { type Catalog, type Pair, toProblem } from "../types";
import type { Viewer } from "../viewer";

const SHOWS_LAST_VALID = "The text has a mistake, so this is the last scene that had none.";

export class SavePanel {
  readonly #sizeInputs = [
    byId<HTMLInputElement>("width"),
    byId<HTMLInputElement>("height"),
  ] as const;
  /**
   * The scene's own size, as last put in the inputs. A typed size stays until the scene's changes.
   */
  #prefilledSize = "";

  constructor(
    readonly scene: Scene,
    readonly viewer: Viewer,
    readonly player: Player,
    { tables }: Catalog,
  ) {
    // The size inputs take their limits from the schema of the scene's `[render]` table.
    const keys = tables.find(({ name }) => name === "render")?.members ?? [];
    for (const input of this.#sizeInputs) {
      const [min, max] = keys.find(({ name }) => name === input.id)?.range ?? [];
      Object.assign(input, { min, max });
    }
    const form = byId<HTMLFormElement>("export");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#savePicture(
        (event.submitter as HTMLButtonElement | null)?.value === "exr" ? "exr" : "png",
      );
    });
    form.addEventListener("input", () => this.#update());
    byId("download").addEventListener("click", () => this.saveText());
    byId("share").addEventListener("click", () => void this.#copyLink());
    scene.on("open", () => {
      this.#prefilledSize = "";
      this.#update();
    });
    scene.on("state", () => this.#update());
  }

  /** Downloads the editor's text, even if that has an error. */
  saveText(): void {
    this.player.pause();
    // A field that is being typed in commits its value only when it loses the focus.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    download(`${this.scene.name}.toml`, this.scene.editor.text);
    if (this.scene.state.detached)
      showNotice("This view is not in the saved film. Add it as a keyframe to keep it.");
  }

  get #size(): Pair {
    return [
      Math.max(this.#sizeInputs[0].valueAsNumber || 0, 0),
      Math.max(this.#sizeInputs[1].valueAsNumber || 0, 0),
    ];
  }

  /** Refreshes the size inputs and the command lines, and hides the link, which may be stale. */
  #update(): void {
    const { view, name, state } = this.scene;
    if (this.#prefilledSize !== view.size.join()) {
      this.#prefilledSize = view.size.join();
      this.#sizeInputs.forEach((input, axis) => (input.value = String(view.size[axis])));
    }
    const baseCommand = `kerr-render ${name}.toml --size ${this.#size.join("x")}`;
    const commands: [string, string][] = state.film
      ? [
          [`The film, all ${state.film.frames} frames`, `${baseCommand} -o ${name}.mp4`],
          ["This frame of it", `${baseCommand} --frames ${state.film.frame} -o ${name}.png`],
        ]
      : [
          ["This picture", `${baseCommand} -o ${name}.png`],
          ["A film of its disk turning", `${baseCommand} -o ${name}.mp4`],
        ];
    // A detached view is no frame of the film, so only the whole film's command applies.
    const rows = commands
      .slice(0, state.detached ? 1 : 2)
      .flatMap(([description, command]) => [
        createElement("dt", {}, description),
        createElement("dd", {}, createElement("code", {}, command)),
      ]);
    byId("commands").replaceChildren(...rows);
    byId("shared").hidden = true;
  }

  /** Renders and downloads the current view, behind a dialog with a progress bar and Cancel. */
  async #savePicture(purpose: "png" | "exr"): Promise<void> {
    this.player.pause();
    const [{ view, name }, [width, height]] = [this.scene, this.#size];
    const [cancel, progressBar] = [new AbortController(), byId<HTMLProgressElement>("saved")];
    const dialog = byId<HTMLDialogElement>("saving");
    dialog.oncancel = byId("cancel").onclick = (): void => cancel.abort();
    // With no value, the bar is indeterminate.
    progressBar.removeAttribute("value");
    dialog.showModal();
    try {
      const request = { text: view.text, frame: view.frame, width, height, purpose };
      const bytes = await this.viewer.render(
        request,
        cancel.signal,
        (done) => (progressBar.value = done),
      );
      cancel.signal.throwIfAborted();
      download(`${name}.${purpose}`, bytes);
      if (this.scene.textError) showNotice(SHOWS_LAST_VALID);
    } catch (thrown) {
      showNotice(cancel.signal.aborted ? "The picture was cancelled." : toProblem(thrown));
    } finally {
      dialog.close();
    }
  }

  async #copyLink(): Promise<void> {
    this.player.pause();
    const { view, name, state } = this.scene;
    const link = byId<HTMLInputElement>("link");
    link.value = await linkTo({ name, text: view.text, frame: view.frame ?? 1 });
    byId("shared").hidden = false;
    link.select();
    const caveats = [
      state.files.length ? ` It does not hold ${state.files.join(" or ")}, so send that too.` : "",
      state.detached ? " This view has left its film, so it is a still." : "",
      this.scene.textError ? ` ${SHOWS_LAST_VALID}` : "",
      location.hostname === "localhost" ? " It opens only on this machine." : "",
    ].join("");
    try {
      await navigator.clipboard.writeText(link.value);
      showNotice(`The link is copied.${caveats}`);
    } catch {
      showNotice(`Copy the link from its box.${caveats}`);
    }
  }
}
