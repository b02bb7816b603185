// The types of the JSON that passes between TypeScript and the WebAssembly. They are kept in step
// with the Rust in `web/rust` by hand.
//
// A scene is a TOML text, and a "key" is one of its settings. A "film" is an animated scene, and a
// "still" is not. The "view" is the scene as it is shown at present.

export type Pair = [number, number];
/** A TOML value. */
export type Value = string | number | boolean | Value[] | Table;
export interface Table {
  [name: string]: Value | undefined;
}

/** The schema of one scene key, or of a table of keys. */
export interface Key {
  name: string;
  help: string;
  /** The keys in it, if it is a table. */
  members: Key[];
  /** The keywords that it accepts, each with its meaning. */
  words: [string, string][];
  /**
   * The inline tables that it accepts in place of a keyword: the name of each one's only field, and its meaning.
   */
  inline: [string, string][];
  /** The least and the greatest number that it accepts, if it accepts numbers. */
  range: Pair | null;
  /** Whether it accepts true and false. */
  takes_flag: boolean;
  /** Whether it accepts the path of a file. */
  takes_path: boolean;
  takes_text: boolean;
  /** The most colors that it accepts, if it accepts any. */
  colors: number | null;
  /** Whether it is an array of tables, such as `[[object]]`. */
  repeats: boolean;
  /** Whether it may be absent, with no default. */
  optional: boolean;
}

/**
 * The renderer's fixed data: the built-in scenes, the schema's top-level tables, and the credits.
 */
export interface Catalog {
  scenes: { name: string; summary: string; text: string }[];
  tables: Key[];
  credits: string[];
}

/** An error or a warning for the user. */
export interface Problem {
  message: string;
  help?: string | null;
  /** Its place in the scene's text: start line, start column, end line, end column, all from 1. */
  span?: [number, number, number, number] | null;
}

/**
 * What to render at present. This is the part of the state that changes with each step of playback.
 */
export interface ViewState {
  /** The TOML of a scene that shows the view. */
  text: string;
  /** The frame of that scene, from 1, or null if it is a still. */
  frame: number | null;
  /** The scene's own width and height, in pixels. */
  size: Pair;
  /** Whether the picture may take the window's aspect ratio in place of its own. */
  fills: boolean;
}

/** What the controls show. */
export interface SceneState {
  /** The last valid text. */
  text: string;
  /** Every key's value in the current view, defaults included. */
  values: Table;
  /** Only the keys that the text sets. */
  given: Table;
  warnings: Problem[];
  /** The names of the files that the scene needs. */
  files: string[];
  /** Null for a still. `frame` counts from 1, and `keyframes` are times in seconds. */
  film: { frames: number; fps: number; frame: number; keyframes: number[] } | null;
  /** Whether the user has steered the camera off its animated path, so that the scene's TOML does not describe the view. */
  detached: boolean;
  /** Whether the camera is at infinity, and so has no distance. */
  distant: boolean;
  /** Whether gravity bends the rays. */
  lensing: boolean;
  /** Whether Doppler and gravitational frequency shifts are applied. */
  shifts: boolean;
}

/** The result of auto-exposure, before the scene's exposure compensation. */
export interface MeterReading {
  stops: number;
  /** For an image at a radio frequency, the intensity in Jy/sr that is white. With null, its brightest pixel is. */
  peak: number | null;
}

/** One picture for a worker to render. */
export interface RenderRequest {
  /** The scene's TOML. */
  text: string;
  /** The film's frame, from 1, or null for a still. */
  frame: number | null;
  width: number;
  height: number;
  /**
   * "rough" (few rays) and "fine" (full quality) give RGBA for a canvas. The others give a file.
   */
  purpose: "rough" | "fine" | "png" | "exr";
  /** The exposure to use. Without one, the worker finds it by auto-exposure. */
  reading?: MeterReading | undefined;
}

/** The edge of the shadow, or of one image of the disk. */
export interface Outline {
  /** The image's order, where 0 is the direct image. It is null for the shadow. */
  order: number | null;
  /** Line segments, in fractions of the picture's width and height from its top left corner. */
  lines: [Pair, Pair][];
}

/** One camera ray, for the panel that explains it. Lengths are in units of the hole's mass M. */
export interface Ray {
  /** What `kerr-render ray --json` prints: the ray's constants of motion, and where it ends. */
  diagnostics: { end: "horizon" | "sky" | "disk" | "object" } & Record<string, unknown>;
  /** Points from the camera backward, with the spin along z. Null unless rays are geodesics. */
  path: [number, number, number][] | null;
  /** The radius of the event horizon. */
  horizon: number;
  /** The radii of the two circular photon orbits. */
  photonOrbits: Pair;
  /** The disk's inner and outer radii. */
  disk: Pair | null;
}

/**
 * Converts a caught value: the JSON string that the WebAssembly throws, an `Error` or a `Problem`.
 */
export function toProblem(thrown: unknown): Problem {
  if (typeof thrown === "string") return JSON.parse(thrown) as Problem;
  return thrown instanceof Error ? { message: thrown.message } : (thrown as Problem);
}

/** The value at a dotted path such as "object.1.r", in which arrays are indexed from 1. */
export function valueAt(table: Table, path: string): Value | undefined {
  const step = (value: Value | undefined, name: string): Value | undefined =>
    Array.isArray(value)
      ? value[Number(name) - 1]
      : typeof value === "object"
        ? value[name]
        : undefined;
  return path.split(".").reduce(step, table);
}
