// Time: a film plays, and a still's disk turns while its camera circles.

import type { Scene } from "./scene";

/** However long the page was hidden, time moves on by no more than this many seconds. */
const LONGEST_STEP = 0.25;

/** A still drifts by no more than this many seconds to each picture, so on a slow machine it is slower, and still smooth. */
const LONGEST_DRIFT = 0.08;

/** The controls follow it this often, in milliseconds. */
const GLANCING = 500;

export class Player {
  #request: number | null = null;
  /** The seconds that a still may drift before its next picture. */
  #allowance = LONGEST_DRIFT;
  /** Each is called when it starts or stops. */
  readonly listeners: (() => void)[] = [];

  constructor(readonly scene: Scene) {}

  get isPlaying(): boolean {
    return this.#request !== null;
  }

  play(): void {
    if (this.isPlaying) return;
    this.shown();
    let [last, glanced] = [performance.now(), performance.now()];
    let place = this.scene.frame;
    const tick = (now: number): void => {
      const seconds = Math.min(Math.max(now - last, 0) / 1000, LONGEST_STEP);
      const { film } = this.scene.state;
      last = now;
      this.#request = requestAnimationFrame(tick);
      place = film ? ((place - 1 + seconds * film.fps) % film.frames) + 1 : 1;
      const drift = Math.min(seconds, this.#allowance);
      this.#allowance -= drift;
      if (film ? Math.floor(place) === this.scene.moment.frame : !drift) return;
      const went = this.scene.play((studio) =>
        film ? studio.seek(Math.floor(place)) : studio.drift(drift),
      );
      if (!went) this.pause();
      if (now > glanced + GLANCING) {
        glanced = now;
        this.scene.glance();
      }
    };
    this.#request = requestAnimationFrame(tick);
    this.listeners.forEach((listener) => listener());
  }

  /** Is told of each picture that is shown. */
  shown(): void {
    this.#allowance = LONGEST_DRIFT;
  }

  /** Stops, and writes down where it is. */
  pause(): void {
    if (!this.isPlaying) return;
    this.halt();
    this.scene.settle();
  }

  /** Stops, for a text that is about to be replaced. */
  halt(): void {
    if (this.#request === null) return;
    cancelAnimationFrame(this.#request);
    this.#request = null;
    this.listeners.forEach((listener) => listener());
  }

  toggle(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }
}
