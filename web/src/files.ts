// Imports the files that the user opens or drops: scenes (`.toml`), and the assets that scenes
// name.
//
// An asset is known by its file name alone. It is copied to the page's WebAssembly instance, to
// each worker's, and to IndexedDB. A "key" is a setting's dotted TOML path, such as `sky.texture`,
// and a `studio` is the WebAssembly object that holds and edits the scene. The `engine` runs the
// workers, `textError` is any error in the scene's text, and "the program" is the command-line one.

import { guessKeyForFile, setFile } from "../pkg/kerr";
import type { Engine } from "./engine/engine";
import { formatProblem, showNotice } from "./notice";
import { OWN_UNDO_STEP, type Scene } from "./scene";
import { saveFile } from "./storage";
import { toProblem } from "./types";

/** Size limits. Every worker holds a copy of each asset. */
const MAX_SCENE_BYTES = 1 << 20;
const MAX_ASSET_BYTES = 256 << 20;

const isScene = (file: File): boolean => /\.toml$/i.test(file.name);

/** The text of a file in UTF-8, or as Windows also saves one: in UTF-16, or in Windows-1252. */
function decodeText(bytes: Uint8Array): string {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

export class FileImporter {
  constructor(
    readonly scene: Scene,
    readonly engine: Engine,
    /**
     * `before` is called ahead of an import, and `after` whenever the set of assets has changed.
     */
    readonly hooks: { before: () => void; after: () => void },
  ) {}

  /**
   * Imports each file, scenes first, and reports any failure in a notice. An asset is assigned to
   * the scene key `key`, or by default to the key that its extension suggests.
   */
  async importFiles(files: File[], key?: string): Promise<void> {
    this.hooks.before();
    for (const file of files.toSorted((a, b) => Number(isScene(b)) - Number(isScene(a)))) {
      try {
        const maxBytes = isScene(file) ? MAX_SCENE_BYTES : MAX_ASSET_BYTES;
        if (file.size > maxBytes)
          throw new Error(`it is over ${maxBytes >> 20} MiB, which only the program can take`);
        await (isScene(file) && !key ? this.#openScene(file) : this.#importAsset(file, key));
      } catch (thrown) {
        showNotice(`${file.name} was not used. ${formatProblem(toProblem(thrown))}`);
      }
    }
  }

  /** A scene whose text has an error opens too, so that the user can correct it. */
  async #openScene(file: File): Promise<void> {
    const text = decodeText(new Uint8Array(await file.arrayBuffer()));
    if (text.includes("\0")) throw new Error("it is not text");
    this.scene.open(file.name, text);
    if (this.scene.textError)
      showNotice(
        `${file.name} has a mistake, which is marked in its text. Undo brings back the last scene.`,
      );
  }

  /** Loads an asset and points the scene at it. If it cannot be decoded, nothing changes. */
  async #importAsset(file: File, chosenKey: string | undefined): Promise<void> {
    const { scene, engine } = this;
    // A file that the scene already names is only loaded, and the text stays as it is.
    const isNamed =
      !chosenKey &&
      (scene.textError
        ? scene.editor.text.includes(file.name)
        : scene.state.files.includes(file.name));
    const key = chosenKey ?? guessKeyForFile(file.name);
    let text = scene.editor.text;
    if (!isNamed) {
      if (scene.textError) throw new Error("the scene's text has a mistake");
      if (!key) throw new Error("it is no scene, picture, star catalog, LUT or camera's move");
      text = scene.query((studio) => studio.textWithFile(key, file.name));
    }

    const [old, bytes] = [engine.files.get(file.name), new Uint8Array(await file.arrayBuffer())];
    this.#setFile(file.name, bytes);
    const warning = await engine.validateAssets(text).catch((thrown: unknown) => {
      // A file that the scene names may be one of several that it still lacks.
      if (isNamed && !toProblem(thrown).message.includes(file.name)) return undefined;
      this.#setFile(file.name, old);
      this.hooks.after();
      throw thrown;
    });
    showNotice(
      warning ?? (isNamed ? `${file.name} is loaded.` : `${file.name} is now \`${key}\`.`),
    );
    if (isNamed || !key) scene.loadEditorText();
    else scene.change(OWN_UNDO_STEP, (studio) => studio.useFile(key, file.name));
    this.hooks.after();
    await saveFile(file.name, bytes);
  }

  /** Sets a file in every WebAssembly instance, or removes it if `bytes` is undefined. */
  #setFile(name: string, bytes: Uint8Array | undefined): void {
    setFile(name, bytes);
    this.engine.setFile(name, bytes);
  }
}
