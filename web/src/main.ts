// Starts the studio, and joins its parts.

import start, { catalog, giveFile } from "../pkg/kerr";
import address from "../pkg/kerr_bg.wasm?url";
import { byId, chooseFiles, fetchBytes, prose } from "./dom";
import { Engine } from "./engine/engine";
import { Files } from "./files";
import { readLink } from "./link";
import { sentence, tell } from "./notice";
import { showGallery } from "./panels/gallery";
import { type Controls, showKeys } from "./panels/keys";
import { Save } from "./panels/save";
import { showSliders } from "./panels/sliders";
import { Tabs } from "./panels/tabs";
import { showTimeline } from "./panels/timeline";
import { Why } from "./panels/why";
import { Player } from "./player";
import { Scene } from "./scene";
import { listen } from "./steering";
import { type Work, keepWork, keptFiles, lastWork } from "./storage";
import { type Catalog, problemOf } from "./types";
import { Viewer } from "./viewer";

/** Work is kept this many milliseconds after a change, and whenever the page is left. */
const KEEPING = 400;

async function main(): Promise<void> {
  // Not every host knows WebAssembly's type, which streaming needs.
  const bytes = fetchBytes(address);
  const [module, files] = await Promise.all([bytes.then(WebAssembly.compile), keptFiles()]);
  const engine = new Engine({ module, files }, new URLSearchParams(location.search).get("device"));
  await start({ module_or_path: module });
  for (const [name, contents] of files) giveFile(name, contents);

  const known = JSON.parse(catalog()) as Catalog;
  const [scene, playing] = resume(known);
  const [player, tabs] = [new Player(scene), new Tabs()];
  const viewer = new Viewer(scene, engine, player);
  const given = new Files(scene, engine, {
    before: () => player.pause(),
    after: () => viewer.outdate(),
  });

  showTimeline(scene, player);
  joinPicture(scene, player, new Why(scene, viewer, tabs, player));
  joinControls(scene, player, known, tabs, given);
  joinText(scene, player, tabs, new Save(scene, viewer, player, known));
  joinFiles(given);
  showGallery(known, (name, text) => {
    player.halt();
    scene.open(name, text);
    if (scene.state.film) player.play();
  });
  byId<HTMLInputElement>("framed").addEventListener("change", function () {
    viewer.isFramed = this.checked;
    viewer.outdate();
  });
  engine.onchange = (device, words) => {
    byId("device").textContent = words;
    byId("device").dataset.device = device;
  };
  keepOnChange(scene, player);

  addEventListener("hashchange", () => void followLink(scene, player));
  if (!(await followLink(scene, player)) && playing) player.play();
  document.querySelectorAll("[inert]").forEach((part) => part.removeAttribute("inert"));
  const { text, frame } = scene.moment;
  await engine.start({ text, frame, width: 64, height: 36, purpose: "rough" });
}

/** The work that was left, or else the first scene; and whether it plays. */
function resume({ scenes: [first] }: Catalog): [Scene, boolean] {
  const { name, text } = first ?? { name: "scene", text: "" };
  const playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const fresh: Work = { name, text, editor: text, frame: 1, strayed: null, playing };
  const work = lastWork() ?? fresh;
  try {
    return [new Scene(work), work.playing];
  } catch {
    // A file that it needs may be gone. Its text still comes back, with that marked.
    return [new Scene({ ...fresh, name: work.name, editor: work.editor }), false];
  }
}

function keepOnChange(scene: Scene, player: Player): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const keep = (): void => keepWork({ ...scene.kept(), playing: player.isPlaying });
  scene.on("state", () => {
    clearTimeout(timer);
    timer = setTimeout(keep, KEEPING);
  });
  addEventListener("pagehide", keep);
}

/** Opens any view that the address holds, and says whether it did. A reload then keeps what is done to it. */
async function followLink(scene: Scene, player: Player): Promise<boolean> {
  const fragment = location.hash;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const linked = await readLink(fragment);
    if (!linked) return false;
    player.halt();
    scene.open(linked.name, linked.text, linked.frame);
    if (scene.mistake) tell(`The link's scene cannot be shown. ${sentence(scene.mistake)}`);
    return true;
  } catch {
    tell("This link is broken, and was perhaps cut short. Your own scene is as it was.");
    return false;
  }
}

function joinPicture(scene: Scene, player: Player, why: Why): void {
  const take = (): void => {
    byId("hint").hidden = true;
    player.pause();
  };
  listen(byId("picture"), {
    steer(steps) {
      take();
      const ways = Object.entries(steps).filter(([, count]) => count);
      scene.change("steering", (studio) =>
        ways.forEach(([way, count]) => studio.steer(way, count)),
      );
    },
    pick(place) {
      take();
      why.pick(place);
    },
    toggle: () => player.toggle(),
  });
}

function joinControls(
  scene: Scene,
  player: Player,
  known: Catalog,
  tabs: Tabs,
  given: Files,
): void {
  const controls: Controls = {
    set(key, value) {
      scene.change(key, (studio) => studio.set(key, value));
      if (scene.state.strayed) player.halt();
    },
    unset: (key) => scene.change("", (studio) => studio.unset(key)),
    chooseFile: (key) => chooseFiles(false, (files) => void given.take(files, key)),
  };
  const updates = [showSliders(controls), showKeys(known.tables, controls)];
  const update = (): void => updates.forEach((own) => tabs.shown === "adjust" && own(scene.state));
  scene.on("state", update);
  tabs.listeners.push(update);
}

function joinText(scene: Scene, player: Player, tabs: Tabs, save: Save): void {
  const { editor } = scene;
  const go = (way: "undo" | "redo"): void => {
    const { film, strayed } = scene.state;
    if (way === "undo" && strayed && film && !scene.mistake) {
      scene.change("", (studio) => studio.seek(film.frame));
    } else if (way === "undo" ? editor.canUndo : editor.canRedo) {
      player.halt();
      editor[way]();
    }
  };
  tabs.listeners.push(() => (tabs.shown === "text" || tabs.shown === "save") && player.pause());
  byId("trouble").addEventListener("click", () => {
    tabs.show("text");
    byId("heading").focus();
  });
  byId("editor").addEventListener("focusin", () => player.pause());
  byId("undo").addEventListener("click", () => go("undo"));
  byId("redo").addEventListener("click", () => go("redo"));
  document.addEventListener("keydown", (event) => {
    const key =
      (event.ctrlKey || event.metaKey) && !event.defaultPrevented ? event.key.toLowerCase() : "";
    const hasOwnUndo =
      event.target instanceof HTMLInputElement && ["text", "number"].includes(event.target.type);
    if (key === "s") save.text();
    else if ((key === "z" || key === "y") && !hasOwnUndo)
      go(key === "y" || event.shiftKey ? "redo" : "undo");
    else return;
    event.preventDefault();
  });
  scene.on("state", () => {
    byId("undo").ariaDisabled = String(!editor.canUndo && !scene.state.strayed);
    byId("redo").ariaDisabled = String(!editor.canRedo);
    const error = scene.mistake ?? scene.failure;
    const problem = error ?? scene.state.warnings[0];
    const line = problem?.span ? `Line ${problem.span[0]}: ` : "";
    byId("mistake").replaceChildren(...(problem ? prose(line + sentence(problem)) : []));
    document.body.classList.toggle("mistaken", !!error);
  });
}

function joinFiles(given: Files): void {
  byId("open").addEventListener("click", () =>
    chooseFiles(true, (files) => void given.take(files)),
  );
  document.addEventListener("dragover", (event) => event.preventDefault());
  // It comes before the editor, which would paste in a file's text.
  const onDrop = (event: DragEvent): void => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (!files.length) return;
    event.preventDefault();
    event.stopPropagation();
    void given.take(files);
  };
  document.addEventListener("drop", onDrop, { capture: true });
}

main().catch((thrown: unknown) => {
  byId("device").textContent =
    `The studio cannot start in this browser, which needs WebAssembly with SIMD. ${sentence(problemOf(thrown))}`;
});
