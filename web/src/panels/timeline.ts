// The playback controls: Play and Pause, a film's scrub bar with its keyframe marks, and Keyframe.
//
// A "film" is an animated scene, whose frames count from 1. A `studio` is the WebAssembly object
// that holds and edits the scene. `scene.advance` changes only the view, and `commitPlayback` then
// brings the scene's TOML text and the controls up to date. `player.pause` does that too, and
// `player.stop` does not. `scene.frame` is the playhead, and `scene.view.frame` is null while the
// user has steered the view away from the film.

import { byId, createElement } from "../dom";
import { showNotice } from "../notice";
import type { Player } from "../player";
import { OWN_UNDO_STEP, type Scene } from "../scene";

/** Keyframe marks snap to this many intervals along the timeline. */
const MARK_SLOTS = 200;
/** SVG path data. */
const ICONS = { Play: "M7 4l13 8-13 8z", Pause: "M8 5v14M16 5v14" };

export function showTimeline(scene: Scene, player: Player): void {
  const scrub = byId<HTMLInputElement>("scrub");
  const seek = (frame: number): void => {
    player.stop();
    scene.advance((studio) => studio.seek(frame));
    scene.commitPlayback();
  };
  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
  // "Back to the film" is shown while the view is detached: the user has steered it off the film.
  byId("rejoin").addEventListener("click", () => {
    seek(scrub.valueAsNumber);
    scrub.focus();
  });
  byId("play").addEventListener("click", () => player.toggle());
  const showPlay = (): void => {
    const label = player.isPlaying ? "Pause" : "Play";
    byId("play").querySelector("path")?.setAttribute("d", ICONS[label]);
    byId("play").querySelector("span")?.replaceChildren(label);
  };
  player.listeners.push(showPlay);
  showPlay();

  byId("keyframe").addEventListener("click", () => {
    player.pause();
    const wasFilm = !!scene.state.film;
    scene.change(OWN_UNDO_STEP, (studio) => {
      studio.addKeyframe();
      showNotice(
        wasFilm
          ? "This view is now a keyframe."
          : "This view begins a film. Fly to the next, and add that too.",
      );
    });
  });

  scene.on("state", () => {
    const { film } = scene.state;
    byId("timeline").hidden = !film;
    if (!film) return;
    scrub.max = String(film.frames);
    // Marks in one slot are merged, since an imported camera move may have a keyframe on each
    // frame.
    const slots = new Set(
      film.keyframes.map((seconds) =>
        Math.min(Math.round((MARK_SLOTS * seconds * film.fps) / film.frames), MARK_SLOTS),
      ),
    );
    const marks = [...slots].map((slot) => {
      const mark = createElement("i");
      mark.style.left = `${(100 * slot) / MARK_SLOTS}%`;
      return mark;
    });
    byId("keyframes").replaceChildren(...marks);
    showTime();
  });
  scene.on("view", showTime);

  function showTime(): void {
    const { film } = scene.state;
    if (!film) return;
    const { frame } = scene;
    scrub.value = String(frame);
    scrub.ariaValueText = byId("clock").textContent = `${((frame - 1) / film.fps).toFixed(1)} s`;
    byId("rejoin").hidden = scene.view.frame !== null;
  }
}
