// Saving: a picture at any size, the scene's text, a link, and the commands that do the same.

import { byId, download, make } from "../dom";
import { linkTo } from "../link";
import { tell } from "../notice";
import type { Player } from "../player";
import type { Scene } from "../scene";
import { type Pair, problemOf } from "../types";
import type { Viewer } from "../viewer";

export class Save {
  readonly #sides = [byId<HTMLInputElement>("width"), byId<HTMLInputElement>("height")] as const;
  /** The scene's own size, when it was last put there. */
  #offered = "";

  constructor(
    readonly scene: Scene,
    readonly viewer: Viewer,
    readonly player: Player,
  ) {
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
    const rows = commands.flatMap(([about, command]) => [
      make("dt", {}, about),
      make("dd", {}, make("code", {}, command)),
    ]);
    byId("commands").replaceChildren(...rows);
    byId("shared").hidden = true;
  }

  async #picture(purpose: "png" | "exr"): Promise<void> {
    if (!byId("saving").hidden) return;
    this.player.pause();
    const [{ moment, name }, [width, height]] = [this.scene, this.#size];
    const [cancel, bar] = [new AbortController(), byId<HTMLProgressElement>("saved")];
    const setBusy = (isBusy: boolean): void => {
      [byId("formats").hidden, byId("saving").hidden] = [isBusy, !isBusy];
      (isBusy ? byId("cancel") : byId("formats").querySelector("button"))?.focus();
    };
    byId("cancel").onclick = () => cancel.abort();
    bar.removeAttribute("value");
    setBusy(true);
    try {
      const shot = { text: moment.text, frame: moment.frame, width, height, purpose };
      const bytes = await this.viewer.render(shot, cancel.signal, (done) => (bar.value = done));
      cancel.signal.throwIfAborted();
      download(`${name}.${purpose}`, bytes);
    } catch (thrown) {
      tell(cancel.signal.aborted ? "The picture was cancelled." : problemOf(thrown));
    } finally {
      setBusy(false);
    }
  }

  async #share(): Promise<void> {
    this.player.pause();
    const { moment, name, state } = this.scene;
    const link = byId<HTMLInputElement>("link");
    link.value = await linkTo({ name, text: moment.text, frame: moment.frame ?? 1 });
    byId("shared").hidden = false;
    link.select();
    const lacks = state.files.length
      ? ` It does not hold ${state.files.join(" or ")}, so send that too.`
      : "";
    try {
      await navigator.clipboard.writeText(link.value);
      tell(`The link is copied.${lacks}`);
    } catch {
      tell(`Copy the link from its box.${lacks}`);
    }
  }
}
