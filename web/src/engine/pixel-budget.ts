// Dynamic resolution: how many pixels each frame of a moving view gets.
//
// The budget follows the measured rate of rendering, smoothed over frames. The constants are chosen
// by eye.

/**
 * The frame time to aim for, in each kind of motion. A frame gets the pixels that fit in
 * `targetMs`. If those are fewer than `wantedPixels`, it may take up to `maxMs` to come nearer to
 * that.
 */
export const FRAME_TARGETS = {
  /** The user is moving the camera, so latency matters most. */
  steering: { targetMs: 45, maxMs: 70, wantedPixels: 20_000 },
  /** An animated scene is playing. */
  playback: { targetMs: 42, maxMs: 110, wantedPixels: 50_000 },
  /** The camera circles a still scene by itself. It can turn more slowly, and be sharp. */
  turntable: { targetMs: 42, maxMs: 600, wantedPixels: 400_000 },
};
export type Motion = keyof typeof FRAME_TARGETS;

const MIN_PIXELS = 4000;
/** The first frame gets this fraction of `wantedPixels`. */
const INITIAL_FRACTION = 0.25;
/** Each frame moves the budget this fraction of the way to its goal, on a logarithmic scale. */
const ADAPTATION_RATE = 0.4;
/**
 * The largest fraction of the budget that one slow frame takes away, since that frame may only have
 * been loading a file.
 */
const MAX_DROP = 0.4;

/** One device's pixel budgets, one for each kind of motion. */
export class PixelBudget {
  readonly #budgets: Partial<Record<Motion, number>> = {};

  /** The next frame's pixels, rounded to a power of √2 so that its size does not flicker. */
  pixels(motion: Motion): number {
    return 2 ** (Math.round(2 * Math.log2(this.#budget(motion))) / 2);
  }

  /** Adjusts the budget, given that a frame of this many pixels took this long. */
  recordFrame(motion: Motion, pixels: number, milliseconds: number): void {
    const [{ targetMs, maxMs, wantedPixels }, pixelsPerMs] = [
      FRAME_TARGETS[motion],
      pixels / Math.max(milliseconds, 1),
    ];
    const [goal, budget] = [
      Math.max(pixelsPerMs * targetMs, Math.min(wantedPixels, pixelsPerMs * maxMs)),
      this.#budget(motion),
    ];
    const factor = Math.max((goal / budget) ** ADAPTATION_RATE, 1 - MAX_DROP);
    this.#budgets[motion] = Math.max(budget * factor, MIN_PIXELS);
  }

  #budget(motion: Motion): number {
    return this.#budgets[motion] ?? INITIAL_FRACTION * FRAME_TARGETS[motion].wantedPixels;
  }
}
