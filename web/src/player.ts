// Playback, driven by `requestAnimationFrame`.
//
// A film (an animated scene) steps through its frames, in a loop. A still plays as a turntable: its
// disk rotates while the camera circles the hole. A `studio` is the WebAssembly object that holds
// the scene, and `scene.advance` changes what it shows, but not its TOML text.

import type { Scene } from "./scene";

/** The most that time advances in one tick, however long the page was hidden. */
const MAX_STEP_SECONDS = 0.25;

/**
 * The most that a turntable advances between two displayed pictures. On a slow machine it then
 * turns more slowly, and does not jump.
 */
const MAX_TURNTABLE_SECONDS = 0.08;

/** How often the controls are refreshed during playback. */
const CONTROLS_REFRESH_MS = 500;

export class Player {
  /** The id of the pending `requestAnimationFrame`, or null while paused. */
  #animationRequest: number | null = null;
  /** The seconds that a turntable may still advance before its next picture is shown. */
  #turntableBudget = MAX_TURNTABLE_SECONDS;
  /** Called whenever playback starts or stops. */
  readonly listeners: (() => void)[] = [];

  constructor(readonly scene: Scene) {}

  get isPlaying(): boolean {
    return this.#animationRequest !== null;
  }

  play(): void {
    if (this.isPlaying) return;
    this.onPictureShown();
    let [lastTick, lastRefresh] = [performance.now(), performance.now()];
    // A fractional frame number, from 1.
    let playhead = this.scene.frame;
    const tick = (now: number): void => {
      const seconds = Math.min(Math.max(now - lastTick, 0) / 1000, MAX_STEP_SECONDS);
      const { film } = this.scene.state;
      lastTick = now;
      this.#animationRequest = requestAnimationFrame(tick);
      playhead = film ? ((playhead - 1 + seconds * film.fps) % film.frames) + 1 : 1;
      const turntableSeconds = Math.min(seconds, this.#turntableBudget);
      this.#turntableBudget -= turntableSeconds;
      const isUnchanged = film ? Math.floor(playhead) === this.scene.view.frame : !turntableSeconds;
      if (isUnchanged) return;
      const didAdvance = this.scene.advance((studio) =>
        film ? studio.seek(Math.floor(playhead)) : studio.advanceTurntable(turntableSeconds),
      );
      if (!didAdvance) this.pause();
      if (now > lastRefresh + CONTROLS_REFRESH_MS) {
        lastRefresh = now;
        this.scene.refreshControls();
      }
    };
    this.#animationRequest = requestAnimationFrame(tick);
    this.listeners.forEach((listener) => listener());
  }

  /** The canvas's viewer calls this for each moving picture shown, which lets a turntable go on. */
  onPictureShown(): void {
    this.#turntableBudget = MAX_TURNTABLE_SECONDS;
  }

  /**
   * Stops, and writes the time and the azimuth that a turntable has reached into the scene's text.
   */
  pause(): void {
    if (!this.isPlaying) return;
    this.stop();
    this.scene.commitPlayback();
  }

  /** Stops and leaves the text alone, as is needed when the text is about to be replaced. */
  stop(): void {
    if (this.#animationRequest === null) return;
    cancelAnimationFrame(this.#animationRequest);
    this.#animationRequest = null;
    this.listeners.forEach((listener) => listener());
  }

  toggle(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }
}
