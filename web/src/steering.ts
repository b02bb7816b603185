// Drags, wheels, fingers and keys, as steps of the camera.

import type { Pair } from "./types";

type Way = "azimuth" | "tilt" | "yaw" | "pitch" | "distance" | "field";
export type Steps = Partial<Record<Way, number>>;

/** The pixels of a drag to one step around the hole, over it, or of the camera's own turn. */
const AROUND = 18;
const OVER = 12;
const TURN = 40;
/** The pixels of a wheel to one step, and the steps to a doubling of the fingers' distance. */
const WHEEL = 100;
const PINCH = 9;
/** A touchpad's pinch comes as a wheel with Ctrl that turns about this many times too slowly. */
const TOUCHPAD = 8;
/** The most steps from one event of a wheel, which may have been flung. */
const MOST_STEPS = 3;
/** A pointer that moves less than this many pixels has clicked. */
const SLACK = 5;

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

export interface Helm {
  steer(steps: Steps): void;
  /** At a place, in parts of the picture's width and its height. */
  pick(place: Pair): void;
  toggle(): void;
}

export function listen(canvas: HTMLElement, helm: Helm): void {
  const pointers = new Map<number, Pair>();
  let travel = 0;
  const spread = (): number => {
    const [first, second] = pointers.values();
    return first && second ? Math.hypot(first[0] - second[0], first[1] - second[1]) || 1 : 1;
  };

  canvas.addEventListener("pointerdown", (event) => {
    travel = pointers.size || event.button ? Infinity : 0;
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const [from, before] = [pointers.get(event.pointerId), spread()];
    if (!from) return;
    const [right, down] = [event.clientX - from[0], event.clientY - from[1]];
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if ((travel += Math.hypot(right, down)) < SLACK) return;
    // The hand drags the scene, so the camera goes the other way.
    if (pointers.size > 1) helm.steer({ distance: PINCH * Math.log2(before / spread()) });
    else if (event.shiftKey || event.buttons > 1)
      helm.steer({ yaw: -right / TURN, pitch: down / TURN });
    else helm.steer({ azimuth: -right / AROUND, tilt: -down / OVER });
  });
  canvas.addEventListener("pointerup", (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    if (pointers.delete(event.pointerId) && travel < SLACK) {
      helm.pick([(event.clientX - left) / width, (event.clientY - top) / height]);
    }
  });
  canvas.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const turn = event.deltaY || event.deltaX;
    const steps = event.deltaMode
      ? Math.sign(turn)
      : (turn / WHEEL) * (event.ctrlKey ? TOUCHPAD : 1);
    const way = event.shiftKey ? "field" : "distance";
    helm.steer({ [way]: Math.max(-MOST_STEPS, Math.min(MOST_STEPS, steps)) });
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  document.addEventListener("keydown", (event) => {
    const isOurs = event.target === canvas || event.target === document.body;
    if (!isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = (event.shiftKey ? KEYS[`Shift ${event.key}`] : undefined) ?? KEYS[event.key];
    if (steps) helm.steer(steps);
    else if (event.key === " ") helm.toggle();
    else if (event.key === "Enter") helm.pick([0.5, 0.5]);
    else return;
    event.preventDefault();
  });
}
