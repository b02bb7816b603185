// Turns drags, the wheel, pinches and keys on the canvas into steps of the camera.
//
// A step is the change that one key press makes. The Rust renderer decides how large that is, and a
// count of steps may be fractional or negative. The rates here are chosen by feel.

import type { Pair } from "./types";

/**
 * `azimuth` and `tilt` orbit the hole: around its axis, and toward a pole. `yaw` and `pitch` pan
 * the camera in place. `distance` dollies it, and `field` zooms its field of view.
 */
type Axis = "azimuth" | "tilt" | "yaw" | "pitch" | "distance" | "field";
export type Steps = Partial<Record<Axis, number>>;

/** How far a drag must go for one step, in CSS pixels. */
const PIXELS_PER_AZIMUTH_STEP = 18;
const PIXELS_PER_TILT_STEP = 12;
const PIXELS_PER_PAN_STEP = 40;
const WHEEL_PIXELS_PER_STEP = 100;
const PINCH_STEPS_PER_DOUBLING = 9;
/** A touchpad's pinch arrives as Ctrl and a wheel, with deltas about this many times too small. */
const TOUCHPAD_PINCH_GAIN = 8;
/** The most steps from one wheel event, since a flung wheel sends very large deltas. */
const MAX_WHEEL_STEPS = 3;
/** A press that moves less than this many CSS pixels is a click, and not a drag. */
const CLICK_TOLERANCE = 5;

const KEYS: Record<string, Steps | undefined> = {
  ArrowLeft: { azimuth: -1 },
  ArrowRight: { azimuth: 1 },
  ArrowUp: { tilt: -1 },
  ArrowDown: { tilt: 1 },
  "Shift ArrowLeft": { yaw: -1 },
  "Shift ArrowRight": { yaw: 1 },
  "Shift ArrowUp": { pitch: 1 },
  "Shift ArrowDown": { pitch: -1 },
  "+": { distance: -1 },
  "=": { distance: -1 },
  "-": { distance: 1 },
  f: { field: -1 },
  F: { field: 1 },
};

export interface SteeringHandlers {
  steer(steps: Steps): void;
  /** A click, at fractions of the picture's width and height from its top left corner. */
  pick(position: Pair): void;
  togglePlayback(): void;
}

export function attachSteering(canvas: HTMLElement, handlers: SteeringHandlers): void {
  // The last position of each pointer that is down, by its id.
  const pointers = new Map<number, Pair>();
  // How far the current press has moved. It is infinite for one that cannot be a click: a second
  // finger, or any button but the main one.
  let travel = 0;
  const pinchDistance = (): number => {
    const [first, second] = pointers.values();
    return first && second ? Math.hypot(first[0] - second[0], first[1] - second[1]) || 1 : 1;
  };

  canvas.addEventListener("pointerdown", (event) => {
    travel = pointers.size || event.button ? Infinity : 0;
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, distanceBefore] = [pointers.get(event.pointerId), pinchDistance()];
    if (!from) return;
    const [right, down] = [event.clientX - from[0], event.clientY - from[1]];
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if ((travel += Math.hypot(right, down)) < CLICK_TOLERANCE) return;
    // The pointer drags the scene, so the camera goes the other way.
    if (pointers.size > 1)
      handlers.steer({
        distance: PINCH_STEPS_PER_DOUBLING * Math.log2(distanceBefore / pinchDistance()),
      });
    else if (event.shiftKey || event.buttons > 1)
      handlers.steer({ yaw: -right / PIXELS_PER_PAN_STEP, pitch: down / PIXELS_PER_PAN_STEP });
    else
      handlers.steer({
        azimuth: -right / PIXELS_PER_AZIMUTH_STEP,
        tilt: -down / PIXELS_PER_TILT_STEP,
      });
  });
  canvas.addEventListener("pointerup", (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    if (pointers.delete(event.pointerId) && travel < CLICK_TOLERANCE) {
      handlers.pick([(event.clientX - left) / width, (event.clientY - top) / height]);
    }
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const delta = event.deltaY || event.deltaX;
    // A `deltaMode` other than 0 counts lines or pages, and then each event is one step.
    const steps = event.deltaMode
      ? Math.sign(delta)
      : (delta / WHEEL_PIXELS_PER_STEP) * (event.ctrlKey ? TOUCHPAD_PINCH_GAIN : 1);
    const axis = event.shiftKey ? "field" : "distance";
    handlers.steer({ [axis]: Math.max(-MAX_WHEEL_STEPS, Math.min(MAX_WHEEL_STEPS, steps)) });
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  document.addEventListener("keydown", (event) => {
    const isForCanvas = event.target === canvas || event.target === document.body;
    if (!isForCanvas || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = (event.shiftKey ? KEYS[`Shift ${event.key}`] : undefined) ?? KEYS[event.key];
    if (steps) handlers.steer(steps);
    else if (event.key === " ") handlers.togglePlayback();
    else if (event.key === "Enter") handlers.pick([0.5, 0.5]);
    else return;
    event.preventDefault();
  });
}
