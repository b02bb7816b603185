// The JSON that passes to and from the WebAssembly.

export type Pair = [number, number];
export type Value = string | number | boolean | Value[] | Table;
export interface Table {
  [name: string]: Value | undefined;
}

/** A key of a scene, or a table of them. */
export interface Key {
  name: string;
  help: string;
  members: Key[];
  /** Each with its meaning. */
  words: [string, string][];
  inline: [string, string][];
  range: Pair | null;
  takes_flag: boolean;
  takes_path: boolean;
  takes_text: boolean;
  colors: number | null;
  repeats: boolean;
  optional: boolean;
}

export interface Catalog {
  scenes: { name: string; summary: string; text: string }[];
  tables: Key[];
  credits: string[];
}

export interface Problem {
  message: string;
  help?: string | null;
  /** The line and the column of its start and of its end, from 1. */
  span?: [number, number, number, number] | null;
}

/** The view, as a scene that a worker can render. */
export interface Moment {
  text: string;
  frame: number | null;
  size: Pair;
  /** Whether it may take the window's shape. */
  fills: boolean;
}

export interface State {
  text: string;
  /** With every default. */
  values: Table;
  given: Table;
  warnings: Problem[];
  files: string[];
  film: { frames: number; fps: number; frame: number; keyframes: number[] } | null;
  /** Whether the view has left its film. */
  strayed: boolean;
  distant: boolean;
  lensing: boolean;
  shifts: boolean;
}

export interface Reading {
  stops: number;
  peak: number | null;
}

export interface Shot {
  text: string;
  frame: number | null;
  width: number;
  height: number;
  purpose: "rough" | "fine" | "png" | "exr";
  /** Without this, the meter is read. */
  reading?: Reading | undefined;
}

export interface Outline {
  order: number | null;
  lines: [Pair, Pair][];
}

export interface Ray {
  /** What `kerr-render ray --json` prints. */
  story: { end: "horizon" | "sky" | "disk" | "object" } & Record<string, unknown>;
  path: [number, number, number][] | null;
  horizon: number;
  photonOrbits: Pair;
  disk: Pair | null;
}

/** What was thrown. The WebAssembly throws a problem's JSON. */
export function problemOf(thrown: unknown): Problem {
  if (typeof thrown === "string") return JSON.parse(thrown) as Problem;
  return thrown instanceof Error ? { message: thrown.message } : (thrown as Problem);
}

/** The value at a dotted path, in which the tables of a list are counted from 1. */
export function valueAt(table: Table, path: string): Value | undefined {
  const step = (value: Value | undefined, name: string): Value | undefined =>
    Array.isArray(value)
      ? value[Number(name) - 1]
      : typeof value === "object"
        ? value[name]
        : undefined;
  return path.split(".").reduce(step, table);
}
