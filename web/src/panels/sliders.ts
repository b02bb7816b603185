// The sliders of the Adjust panel, for the few scene keys (TOML settings) that matter most.
//
// In the scene's state, `distant` means a camera at infinity, `given` is what the scene's text
// sets, and `values` includes the defaults. The unit M is the hole's mass, as a length.
// `film.compensation` is the exposure compensation.

import { byId, createElement, formatNumber } from "../dom";
import { type Pair, type SceneState, valueAt } from "../types";
import type { Controls } from "./controls";

interface Slider {
  label: string;
  key: string;
  /** The ends of the slider only. The Rust renderer checks the key's true limits. */
  range: Pair;
  unit?: string;
  /** Whether the scale is logarithmic. */
  isLog?: boolean;
  /** Whether to show the slider for this scene. By default it is always shown. */
  applies?(state: SceneState): boolean;
}

/** The number of steps along each slider. */
const STEPS = 200;
const isNear = ({ distant }: SceneState): boolean => !distant;
const hasDisk = ({ given }: SceneState): boolean => "disk" in given;

const SLIDERS: Slider[] = [
  { label: "Spin", key: "black_hole.spin", range: [-1, 1] },
  { label: "Angle from the pole", key: "camera.theta", range: [0, 180], unit: "°" },
  { label: "Distance", key: "camera.r", range: [1, 300], unit: " M", isLog: true, applies: isNear },
  {
    label: "Field of view",
    key: "camera.fov",
    range: [5, 180],
    unit: "°",
    isLog: true,
    applies: isNear,
  },
  {
    label: "Field of view",
    key: "camera.field",
    range: [5, 200],
    unit: " M",
    isLog: true,
    applies: (state) => state.distant,
  },
  {
    label: "Size of the disk",
    key: "disk.outer",
    range: [3, 100],
    unit: " M",
    isLog: true,
    applies: hasDisk,
  },
  {
    label: "Its temperature",
    key: "disk.temperature",
    range: [1500, 30_000],
    unit: " K",
    isLog: true,
    applies: hasDisk,
  },
  { label: "Its clouds", key: "disk.thickness", range: [0, 0.04], applies: hasDisk },
  { label: "Brightness", key: "film.compensation", range: [-5, 5], unit: " stops" },
];

/** Builds the sliders, and returns the function that refreshes them from the scene's state. */
export function showSliders(controls: Controls): (state: SceneState) => void {
  const updates = SLIDERS.map(({ label, key, range, unit = "", isLog, applies }) => {
    const [scale, unscale] = isLog ? [Math.log, Math.exp] : [Number, Number];
    const [scaledMin, scaledSpan] = [scale(range[0]), scale(range[1]) - scale(range[0])];
    const input = createElement("input", {
      type: "range",
      min: "0",
      max: String(STEPS),
      ariaLabel: label,
    });
    input.addEventListener("input", () =>
      controls.set(
        key,
        formatNumber(unscale(scaledMin + (scaledSpan * input.valueAsNumber) / STEPS), 3),
      ),
    );
    const readout = createElement("b", { ariaHidden: "true" });
    const row = createElement(
      "label",
      { className: "slider" },
      createElement("span", {}, label),
      readout,
      input,
    );
    byId("sliders").append(row);
    return (state: SceneState): void => {
      const value = Number(valueAt(state.values, key));
      row.hidden = !(applies?.(state) ?? true);
      input.value = String(((scale(value) - scaledMin) / scaledSpan) * STEPS);
      input.ariaValueText = readout.textContent = formatNumber(value, 4) + unit;
    };
  });
  return (state) => updates.forEach((update) => update(state));
}
