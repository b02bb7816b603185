// The few settings that matter most. Their ends are only those of the sliders: the library knows the true limits.

import { byId, figure, make } from "../dom";
import { type Pair, type State, valueAt } from "../types";
import type { Controls } from "./keys";

interface Slider {
  label: string;
  key: string;
  ends: Pair;
  unit?: string;
  /** Whether it moves by ratios. */
  isLog?: boolean;
  applies?(state: State): boolean;
}

const STEPS = 200;
const isNear = ({ distant }: State): boolean => !distant;
const hasDisk = ({ given }: State): boolean => "disk" in given;

const SLIDERS: Slider[] = [
  { label: "Spin", key: "black_hole.spin", ends: [-1, 1] },
  { label: "Angle from the pole", key: "camera.theta", ends: [0, 180], unit: "°" },
  { label: "Distance", key: "camera.r", ends: [1, 300], unit: " M", isLog: true, applies: isNear },
  {
    label: "Field of view",
    key: "camera.fov",
    ends: [5, 180],
    unit: "°",
    isLog: true,
    applies: isNear,
  },
  {
    label: "Field of view",
    key: "camera.field",
    ends: [5, 200],
    unit: " M",
    isLog: true,
    applies: (state) => state.distant,
  },
  {
    label: "Size of the disk",
    key: "disk.outer",
    ends: [3, 100],
    unit: " M",
    isLog: true,
    applies: hasDisk,
  },
  {
    label: "Its temperature",
    key: "disk.temperature",
    ends: [1500, 30_000],
    unit: " K",
    isLog: true,
    applies: hasDisk,
  },
  { label: "Its clouds", key: "disk.thickness", ends: [0, 0.04], applies: hasDisk },
  { label: "Brightness", key: "film.compensation", ends: [-5, 5], unit: " stops" },
];

/** Returns the function that brings them in step with a scene. */
export function showSliders(controls: Controls): (state: State) => void {
  const updates = SLIDERS.map(({ label, key, ends, unit = "", isLog, applies }) => {
    const [scale, unscale] = isLog ? [Math.log, Math.exp] : [Number, Number];
    const [low, span] = [scale(ends[0]), scale(ends[1]) - scale(ends[0])];
    const input = make("input", { type: "range", min: "0", max: String(STEPS), ariaLabel: label });
    input.addEventListener("input", () =>
      controls.set(key, figure(unscale(low + (span * input.valueAsNumber) / STEPS), 3)),
    );
    const shown = make("b", { ariaHidden: "true" });
    const row = make("label", { className: "slider" }, make("span", {}, label), shown, input);
    byId("sliders").append(row);
    return (state: State): void => {
      const value = Number(valueAt(state.values, key));
      row.hidden = !(applies?.(state) ?? true);
      input.value = String(((scale(value) - low) / span) * STEPS);
      input.ariaValueText = shown.textContent = figure(value, 4) + unit;
    };
  });
  return (state) => updates.forEach((update) => update(state));
}
