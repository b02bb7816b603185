// Saving: a picture at any size, the scene's text, a link, and the commands that do the same.

import { byId, download, make } from "../dom";
import { linkTo } from "../link";
import { tell } from "../notice";
import type { Player } from "../player";
import type { Scene } from "../scene";
import { type Catalog, type Pair, problemOf } from "../types";
import type { Viewer } from "../viewer";

const OLD = "The text has a mistake, so this is the last scene that had none.";

export class Save {
  readonly #sides = [byId<HTMLInputElement>("width"), byId<HTMLInputElement>("height")] as const;
  /** The scene's own size, when it was last put there. */
  #offered = "";

  constructor(
    readonly scene: Scene,
    readonly viewer: Viewer,
    readonly player: Player,
    { tables }: Catalog,
  ) {
    const keys = tables.find(({ name }) => name === "render")?.members ?? [];
    for (const side of this.#sides) {
      const [min, max] = keys.find(({ name }) => name === side.id)?.range ?? [];
      Object.assign(side, { min, max });
    }
    const form = byId<HTMLFormElement>("export");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#picture(
        (event.submitter as HTMLButtonElement | null)?.value === "exr" ? "exr" : "png",
      );
    });
    form.addEventListener("input", () => this.#update());
    byId("download").addEventListener("click", () => this.text());
    byId("share").addEventListener("click", () => void this.#share());
    scene.on("open", () => {
      this.#offered = "";
      this.#update();
    });
    scene.on("state", () => this.#update());
  }

  /** It is the editor's, with any mistake. */
  text(): void {
    this.player.pause();
    // A field that is being typed in has not told of that yet.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    download(`${this.scene.name}.toml`, this.scene.editor.text);
    if (this.scene.state.strayed)
      tell("This view is not in the saved film. Add it as a keyframe to keep it.");
  }

  get #size(): Pair {
    return [
      Math.max(this.#sides[0].valueAsNumber || 0, 0),
      Math.max(this.#sides[1].valueAsNumber || 0, 0),
    ];
  }

  #update(): void {
    const { moment, name, state } = this.scene;
    if (this.#offered !== moment.size.join()) {
      this.#offered = moment.size.join();
      this.#sides.forEach((side, axis) => (side.value = String(moment.size[axis])));
    }
    const start = `kerr-render ${name}.toml --size ${this.#size.join("x")}`;
    const commands: [string, string][] = state.film
      ? [
          [`The film, all ${state.film.frames} frames`, `${start} -o ${name}.mp4`],
          ["This frame of it", `${start} --frames ${state.film.frame} -o ${name}.png`],
        ]
      : [
          ["This picture", `${start} -o ${name}.png`],
          ["A film of its disk turning", `${start} -o ${name}.mp4`],
        ];
    const rows = commands
      .slice(0, state.strayed ? 1 : 2)
      .flatMap(([about, command]) => [
        make("dt", {}, about),
        make("dd", {}, make("code", {}, command)),
      ]);
    byId("commands").replaceChildren(...rows);
    byId("shared").hidden = true;
  }

  async #picture(purpose: "png" | "exr"): Promise<void> {
    this.player.pause();
    const [{ moment, name }, [width, height]] = [this.scene, this.#size];
    const [cancel, bar] = [new AbortController(), byId<HTMLProgressElement>("saved")];
    const dialog = byId<HTMLDialogElement>("saving");
    dialog.oncancel = byId("cancel").onclick = (): void => cancel.abort();
    bar.removeAttribute("value");
    dialog.showModal();
    try {
      const shot = { text: moment.text, frame: moment.frame, width, height, purpose };
      const bytes = await this.viewer.render(shot, cancel.signal, (done) => (bar.value = done));
      cancel.signal.throwIfAborted();
      download(`${name}.${purpose}`, bytes);
      if (this.scene.mistake) tell(OLD);
    } catch (thrown) {
      tell(cancel.signal.aborted ? "The picture was cancelled." : problemOf(thrown));
    } finally {
      dialog.close();
    }
  }

  async #share(): Promise<void> {
    this.player.pause();
    const { moment, name, state } = this.scene;
    const link = byId<HTMLInputElement>("link");
    link.value = await linkTo({ name, text: moment.text, frame: moment.frame ?? 1 });
    byId("shared").hidden = false;
    link.select();
    const lacks = [
      state.files.length ? ` It does not hold ${state.files.join(" or ")}, so send that too.` : "",
      state.strayed ? " This view has left its film, so it is a still." : "",
      this.scene.mistake ? ` ${OLD}` : "",
      location.hostname === "localhost" ? " It opens only on this machine." : "",
    ].join("");
    try {
      await navigator.clipboard.writeText(link.value);
      tell(`The link is copied.${lacks}`);
    } catch {
      tell(`Copy the link from its box.${lacks}`);
    }
  }
}
