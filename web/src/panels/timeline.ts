// Playing, scrubbing and keyframes.

import { byId, make } from "../dom";
import { tell } from "../notice";
import type { Player } from "../player";
import type { Scene } from "../scene";

/** Keyframes are marked at this many places along the timeline. */
const PLACES = 200;
const ICONS = { Play: "M7 4l13 8-13 8z", Pause: "M8 5v14M16 5v14" };

export function showTimeline(scene: Scene, player: Player): void {
  const scrub = byId<HTMLInputElement>("scrub");
  const seek = (frame: number): void => {
    player.halt();
    scene.play((studio) => studio.seek(frame));
    scene.settle();
  };
  scrub.addEventListener("input", () => seek(scrub.valueAsNumber));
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
    scene.change("", (studio) => {
      studio.addKeyframe();
      tell(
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
    // A move from another program may have one for each frame.
    const places = new Set(
      film.keyframes.map((seconds) =>
        Math.min(Math.round((PLACES * seconds * film.fps) / film.frames), PLACES),
      ),
    );
    const marks = [...places].map((place) => {
      const mark = make("i");
      mark.style.left = `${(100 * place) / PLACES}%`;
      return mark;
    });
    byId("keyframes").replaceChildren(...marks);
    showTime();
  });
  scene.on("moment", showTime);

  function showTime(): void {
    const { film } = scene.state;
    if (!film) return;
    const { frame } = scene;
    scrub.value = String(frame);
    scrub.ariaValueText = byId("clock").textContent = `${((frame - 1) / film.fps).toFixed(1)} s`;
    byId("rejoin").hidden = scene.moment.frame !== null;
  }
}
