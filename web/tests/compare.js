// The comparison of pictures, by the method of `tests/suite/compare.rs`: local, relative to the light
// around each place, and with a control that must fail.
//
// A picture is a list of values in row-major order, with `width` pixels in a row and `channels`
// values in a pixel.

import assert from "node:assert/strict";

/** The side of the square over which pixels are compared. Squares overlap by half. */
const WINDOW = 8;
/** A window that holds only the skirt of something bright, this many pixels away, is measured against it. */
const MARGIN = 2;
/** Errors in darker places are measured against this fraction of the mean of the lit values. */
const BLACK_LEVEL = 0.05;
/** About the least contrast that an eye detects. */
const UNSEEN = 0.02;

const rms = (values) => Math.sqrt(values.reduce((sum, x) => sum + x * x, 0) / values.length);
const subtract = (found, expected) => Array.from(found, (value, at) => value - expected[at]);

/** The RMS error in the worst window, over the RMS of `expected` there plus the black level. */
export function localDifference(found, expected, width, channels = 3) {
  assert.equal(found.length, expected.length);
  const [errors, height] = [subtract(found, expected), expected.length / channels / width];
  const lit = expected.filter((value) => value !== 0);
  const black = (BLACK_LEVEL * lit.reduce((sum, value) => sum + Math.abs(value), 0)) / lit.length;
  const windowRms = (values, left, top, margin) => {
    const [first, end] = [Math.max(left - margin, 0), Math.min(left + WINDOW + margin, width)];
    const inside = [];
    for (let y = Math.max(top - margin, 0); y < Math.min(top + WINDOW + margin, height); y++)
      inside.push(...values.slice((y * width + first) * channels, (y * width + end) * channels));
    return rms(inside);
  };
  let worst = 0;
  for (let top = 0; top < height - WINDOW / 2; top += WINDOW / 2) {
    for (let left = 0; left < width - WINDOW / 2; left += WINDOW / 2) {
      const light = Math.max(...[0, MARGIN].map((more) => windowRms(expected, left, top, more)));
      worst = Math.max(worst, windowRms(errors, left, top, 0) / (light + black));
    }
  }
  return worst;
}

/**
 * Asserts that no eye could tell `found` from `expected`, and returns their difference. The control
 * stands for a draft that was never refined: it is `found` with half as many pixels on each side.
 */
export function assertMatches(found, expected, width, channels = 3) {
  const draft = found.map((_, at) => {
    const pixel = Math.floor(at / channels);
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return found[at - ((y % 2) * width + (x % 2)) * channels];
  });
  const [error, controlError] = [found, draft].map((picture) =>
    localDifference(picture, expected, width, channels),
  );
  assert.ok(error <= UNSEEN, `the worst place is off by ${error}`);
  assert.ok(controlError > 2 * UNSEEN, `the control is off by only ${controlError}`);
  const overall = rms(subtract(found, expected)) / rms(expected);
  assert.ok(overall < 0.005, `the whole picture is off by ${overall}`);
  return error;
}
