// The files that the user opens or drops: scenes, and what scenes name.

import { giveFile, keyOfFile } from "../pkg/kerr";
import type { Engine } from "./engine/engine";
import { sentence, tell } from "./notice";
import type { Scene } from "./scene";
import { keepFile } from "./storage";
import { problemOf } from "./types";

/** In bytes. Every worker holds a copy of each file. */
const LARGEST_SCENE = 1 << 20;
const LARGEST_FILE = 256 << 20;

const isScene = (file: File): boolean => /\.toml$/i.test(file.name);

export class Files {
  constructor(
    readonly scene: Scene,
    readonly engine: Engine,
    /** Is called before the scene is changed, and after its files are. */
    readonly hooks: { before: () => void; after: () => void },
  ) {}

  /** Takes each file in turn, with any scene first. One that is not given a `key` goes where it most likely belongs. */
  async take(files: File[], key?: string): Promise<void> {
    this.hooks.before();
    for (const file of files.toSorted((a, b) => Number(isScene(b)) - Number(isScene(a)))) {
      try {
        const largest = isScene(file) ? LARGEST_SCENE : LARGEST_FILE;
        if (file.size > largest)
          throw new Error(`it is over ${largest >> 20} MiB, which only the program can take`);
        await (isScene(file) && !key ? this.#open(file) : this.#use(file, key));
      } catch (thrown) {
        tell(`${file.name} was not used. ${sentence(problemOf(thrown))}`);
      }
    }
  }

  /** A scene with a mistake opens too, so that it can be mended. */
  async #open(file: File): Promise<void> {
    const text = await file.text();
    if (text.includes("\0")) throw new Error("it is not text in UTF-8");
    this.scene.open(file.name, text);
    if (this.scene.mistake)
      tell(
        `${file.name} has a mistake, which is marked in its text. Undo brings back the last scene.`,
      );
  }

  async #use(file: File, wanted: string | undefined): Promise<void> {
    const { scene, engine } = this;
    const isNamed =
      !wanted &&
      (scene.mistake
        ? scene.editor.text.includes(file.name)
        : scene.state.files.includes(file.name));
    const key = wanted ?? keyOfFile(file.name);
    let text = scene.editor.text;
    if (!isNamed) {
      if (scene.mistake) throw new Error("the scene's text has a mistake");
      if (!key) throw new Error("it is no scene, picture, star catalog, LUT or camera's move");
      text = scene.ask((studio) => studio.textWithFile(key, file.name));
    }

    const [old, bytes] = [engine.files.get(file.name), new Uint8Array(await file.arrayBuffer())];
    this.#give(file.name, bytes);
    const warning = await engine.check(text).catch((thrown: unknown) => {
      // A file that the scene names may be one of several that it still lacks.
      if (isNamed && !problemOf(thrown).message.includes(file.name)) return undefined;
      this.#give(file.name, old);
      this.hooks.after();
      throw thrown;
    });
    tell(warning ?? (isNamed ? `${file.name} is loaded.` : `${file.name} is now \`${key}\`.`));
    if (isNamed || !key) scene.read();
    else scene.change("", (studio) => studio.useFile(key, file.name));
    this.hooks.after();
    await keepFile(file.name, bytes);
  }

  #give(name: string, bytes: Uint8Array | undefined): void {
    giveFile(name, bytes);
    this.engine.give(name, bytes);
  }
}
