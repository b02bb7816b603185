// The entry point of the studio, the web page on which a user edits and renders scenes. It loads
// the WebAssembly, restores the saved work, and wires the parts together:
//
//     panels, steering ─▶ Scene (text and state) ─▶ Viewer (canvas) ─▶ Engine (workers or GPU)
//
// `Player` advances the scene in time. The elements that are found by id are in `index.html`.
//
// A "film" is an animated scene. A view is "detached" when the user has moved it off its film, and
// saved work calls that `strayed`. A `key` of the scene is a setting's dotted TOML path. The first
// argument of `scene.change` names a gesture, whose changes are one undo step.

import initWasm, { catalog, setFile } from "../pkg/kerr";
import wasmUrl from "../pkg/kerr_bg.wasm?url";
import { byId, chooseFiles, fetchBytes, renderProse } from "./dom";
import { Engine } from "./engine/engine";
import { FileImporter } from "./files";
import { readLink } from "./link";
import { formatProblem, showNotice } from "./notice";
import type { Controls } from "./panels/controls";
import { showGallery } from "./panels/gallery";
import { showKeys } from "./panels/keys";
import { SavePanel } from "./panels/save";
import { showSliders } from "./panels/sliders";
import { Tabs } from "./panels/tabs";
import { showTimeline } from "./panels/timeline";
import { WhyPanel } from "./panels/why";
import { Player } from "./player";
import { OWN_UNDO_STEP, Scene } from "./scene";
import { attachSteering } from "./steering";
import { type SavedWork, loadSavedFiles, loadSavedWork, saveWork } from "./storage";
import { type Catalog, toProblem } from "./types";
import { Viewer } from "./viewer";

/** The work is saved this long after the last change, and whenever the page is left. */
const AUTOSAVE_DELAY_MS = 400;

async function main(): Promise<void> {
  // Not `compileStreaming`: that needs the MIME type `application/wasm`, which some hosts lack.
  const bytes = fetchBytes(wasmUrl);
  const [module, files] = await Promise.all([bytes.then(WebAssembly.compile), loadSavedFiles()]);
  const engine = new Engine({ module, files }, new URLSearchParams(location.search).get("device"));
  await initWasm({ module_or_path: module });
  for (const [name, contents] of files) setFile(name, contents);

  const sceneCatalog = JSON.parse(catalog()) as Catalog;
  const [scene, playing] = restoreWork(sceneCatalog);
  const [player, tabs] = [new Player(scene), new Tabs()];
  const viewer = new Viewer(scene, engine, player);
  const importer = new FileImporter(scene, engine, {
    before: () => player.pause(),
    after: () => viewer.invalidate(),
  });

  showTimeline(scene, player);
  connectPicture(scene, player, new WhyPanel(scene, viewer, tabs, player));
  connectControls(scene, player, sceneCatalog, tabs, importer);
  connectEditor(scene, player, tabs, new SavePanel(scene, viewer, player, sceneCatalog));
  connectFileInput(importer);
  showGallery(sceneCatalog, (name, text) => {
    player.stop();
    scene.open(name, text);
    if (scene.state.film) player.play();
  });
  // This checkbox keeps the scene's own aspect ratio, where the picture would fill the window.
  byId<HTMLInputElement>("framed").addEventListener("change", function () {
    viewer.isFramed = this.checked;
    viewer.invalidate();
  });
  engine.onchange = (device, description) => {
    byId("device").textContent = description;
    byId("device").dataset.device = device;
  };
  autosave(scene, player);

  addEventListener("hashchange", () => void followLink(scene, player));
  if (!(await followLink(scene, player)) && playing) player.play();
  document.querySelectorAll("[inert]").forEach((part) => part.removeAttribute("inert"));
  const { text, frame } = scene.view;
  await engine.start({ text, frame, width: 64, height: 36, purpose: "rough" });
}

/** Returns the saved scene, or else the first built-in one, and whether it should start playing. */
function restoreWork({ scenes: [first] }: Catalog): [Scene, boolean] {
  const { name, text } = first ?? { name: "scene", text: "" };
  const playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const fresh: SavedWork = { name, text, editor: text, frame: 1, strayed: null, playing };
  const work = loadSavedWork() ?? fresh;
  try {
    return [new Scene(work), work.playing];
  } catch {
    // A file that the scene needs may be gone. The text is still restored, with the error marked.
    return [new Scene({ ...fresh, name: work.name, editor: work.editor }), false];
  }
}

function autosave(scene: Scene, player: Player): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const save = (): void => saveWork({ ...scene.serialize(), playing: player.isPlaying });
  scene.on("state", () => {
    clearTimeout(timer);
    timer = setTimeout(save, AUTOSAVE_DELAY_MS);
  });
  addEventListener("pagehide", save);
}

/**
 * Opens the scene in the URL's fragment, and returns whether there was one. The fragment is
 * cleared, so that a reload keeps later edits and does not open the link again.
 */
async function followLink(scene: Scene, player: Player): Promise<boolean> {
  const fragment = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const linked = await readLink(fragment);
    if (!linked) return false;
    player.stop();
    scene.open(linked.name, linked.text, linked.frame);
    if (scene.textError)
      showNotice(`The link's scene cannot be shown. ${formatProblem(scene.textError)}`);
    return true;
  } catch {
    showNotice("This link is broken, and was perhaps cut short. Your own scene is as it was.");
    return false;
  }
}

/** Connects the canvas to the camera, playback and the Why panel, which explains a picked ray. */
function connectPicture(scene: Scene, player: Player, why: WhyPanel): void {
  const takeControl = (): void => {
    byId("hint").hidden = true;
    player.pause();
  };
  attachSteering(byId("picture"), {
    steer(steps) {
      takeControl();
      const movedAxes = Object.entries(steps).filter(([, count]) => count);
      scene.change("steering", (studio) =>
        movedAxes.forEach(([axis, count]) => studio.steer(axis, count)),
      );
    },
    pick(position) {
      takeControl();
      why.pick(position);
    },
    togglePlayback: () => player.toggle(),
  });
}

/** Builds the Adjust panel of settings, whose controls are refreshed only while it is open. */
function connectControls(
  scene: Scene,
  player: Player,
  sceneCatalog: Catalog,
  tabs: Tabs,
  importer: FileImporter,
): void {
  const controls: Controls = {
    set(key, value) {
      scene.change(key, (studio) => studio.set(key, value));
      if (scene.state.detached) player.stop();
    },
    unset: (key) => scene.change(OWN_UNDO_STEP, (studio) => studio.unset(key)),
    chooseFile(key) {
      const multiple = false;
      chooseFiles(multiple, (files) => void importer.importFiles(files, key));
    },
  };
  const updates = [showSliders(controls), showKeys(sceneCatalog.tables, controls)];
  const update = (): void =>
    updates.forEach((updatePanel) => tabs.shown === "adjust" && updatePanel(scene.state));
  scene.on("state", update);
  tabs.listeners.push(update);
}

/** Connects Undo, Redo, the keyboard shortcuts and the display of errors to the editor. */
function connectEditor(scene: Scene, player: Player, tabs: Tabs, save: SavePanel): void {
  const { editor } = scene;
  const undoOrRedo = (action: "undo" | "redo"): void => {
    const { film, detached } = scene.state;
    // A view that is detached from its film is not in the text, so Undo first returns to the film.
    if (action === "undo" && detached && film && !scene.textError) {
      scene.change(OWN_UNDO_STEP, (studio) => studio.seek(film.frame));
    } else if (action === "undo" ? editor.canUndo : editor.canRedo) {
      player.stop();
      editor[action]();
    }
  };
  tabs.listeners.push(() => (tabs.shown === "text" || tabs.shown === "save") && player.pause());
  // "trouble" is the banner that shows while the scene has an error, and "mistake" is its message.
  byId("trouble").addEventListener("click", () => {
    tabs.show("text");
    // "heading" is the side panel's title.
    byId("heading").focus();
  });
  byId("editor").addEventListener("focusin", () => player.pause());
  byId("undo").addEventListener("click", () => undoOrRedo("undo"));
  byId("redo").addEventListener("click", () => undoOrRedo("redo"));
  document.addEventListener("keydown", (event) => {
    const key =
      (event.ctrlKey || event.metaKey) && !event.defaultPrevented ? event.key.toLowerCase() : "";
    const hasOwnUndo =
      event.target instanceof HTMLInputElement && ["text", "number"].includes(event.target.type);
    if (key === "s") save.saveText();
    else if ((key === "z" || key === "y") && !hasOwnUndo)
      undoOrRedo(key === "y" || event.shiftKey ? "redo" : "undo");
    else return;
    event.preventDefault();
  });
  scene.on("state", () => {
    byId("undo").ariaDisabled = String(!editor.canUndo && !scene.state.detached);
    byId("redo").ariaDisabled = String(!editor.canRedo);
    const error = scene.textError ?? scene.renderError;
    const problem = error ?? scene.state.warnings[0];
    const line = problem?.span ? `Line ${problem.span[0]}: ` : "";
    byId("mistake").replaceChildren(...(problem ? renderProse(line + formatProblem(problem)) : []));
    document.body.classList.toggle("mistaken", !!error);
  });
}

function connectFileInput(importer: FileImporter): void {
  const multiple = true;
  byId("open").addEventListener("click", () =>
    chooseFiles(multiple, (files) => void importer.importFiles(files)),
  );
  document.addEventListener("dragover", (event) => event.preventDefault());
  // This listens in the capture phase, ahead of the editor, which would paste in the file's text.
  const onDrop = (event: DragEvent): void => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (!files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void importer.importFiles(files);
  };
  document.addEventListener("drop", onDrop, { capture: true });
}

main().catch((thrown: unknown) => {
  byId("device").textContent =
    `The studio cannot start in this browser, which needs WebAssembly with SIMD. ${formatProblem(toProblem(thrown))}`;
});
