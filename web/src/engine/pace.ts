// How many pixels a moving picture gets.

/**
 * A frame gets the pixels that `soon` milliseconds allow. If those are fewer than the `wanted`, it may take up to
 * `latest` milliseconds to come nearer to that.
 */
export const MOTIONS = {
  /** Under the hand, it must keep up. */
  steered: { soon: 45, latest: 70, wanted: 20_000 },
  played: { soon: 42, latest: 110, wanted: 50_000 },
  /** A still that turns by itself can turn more slowly, and be sharp. */
  drifting: { soon: 42, latest: 600, wanted: 400_000 },
};
export type Motion = keyof typeof MOTIONS;

const FEWEST_PIXELS = 4000;
/** The first frame has this part of the wanted pixels. */
const FIRST = 0.25;
/** Each frame goes this part of the way to the goal, and loses no more than this: a slow one may only have loaded something. */
const HASTE = 0.4;
const GREATEST_LOSS = 0.4;

export class Pace {
  readonly #budgets: Partial<Record<Motion, number>> = {};

  /** They come in steps, so that the picture does not shimmer between sizes. */
  pixels(motion: Motion): number {
    return 2 ** (Math.round(2 * Math.log2(this.#budget(motion))) / 2);
  }

  took(motion: Motion, pixels: number, milliseconds: number): void {
    const [{ soon, latest, wanted }, rate] = [MOTIONS[motion], pixels / Math.max(milliseconds, 1)];
    const [goal, budget] = [
      Math.max(rate * soon, Math.min(wanted, rate * latest)),
      this.#budget(motion),
    ];
    const change = Math.max((goal / budget) ** HASTE, 1 - GREATEST_LOSS);
    this.#budgets[motion] = Math.max(budget * change, FEWEST_PIXELS);
  }

  #budget(motion: Motion): number {
    return this.#budgets[motion] ?? FIRST * MOTIONS[motion].wanted;
  }
}
