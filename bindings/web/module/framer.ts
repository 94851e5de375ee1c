import {
  checkNames,
  finite,
  flag,
  live,
  made,
  optionalFinite,
  optionalId,
  whole,
  wrongType,
} from "./checks.js";
import * as core from "./core.js";
import type { TrackedFace } from "./face.js";
import { MAX_SIDE } from "./pixels.js";
import { rowsOfTracked } from "./rows.js";
import { load } from "./runtime.js";

/**
 * - `main`: the largest face near the middle, and one that moves before one that never has.
 * - `all`: the main face, and each other that fits beside it.
 * - `chosen`: the track given to `choose`.
 * - `{ x, y, time }`: whoever is at that pixel at that time, or first comes there afterwards.
 */
export type Who = "main" | "all" | "chosen" | { x: number; y: number; time: number };

export interface FramingSettings {
  /** Whom to show. By default `main`. */
  who?: Who;
  /** The crop's width over its height. By default the frame's. */
  aspect?: number;
  /** Multiplies the speed of every pan and zoom; 0.1 to 10. By default 1. */
  speed?: number;
  /** The smallest crop is this many times smaller than the largest; 1 to 20. By default 3. */
  maxZoom?: number;
}

/** An upright rectangle inside the frame, in pixels from its top left corner, as `drawImage` takes it. */
export interface Crop {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Steers a steady crop that follows a tracker's faces, as a camera operator would. */
export class Framer {
  #inner?: core.Framer;

  private constructor(inner: core.Framer) {
    this.#inner = made(inner, core.Framer, "Framer");
  }

  static async create(settings: FramingSettings = {}): Promise<Framer> {
    checkNames(settings, ["who", "aspect", "speed", "maxZoom"]);
    const [name, at] = parseWho(settings.who);
    const [aspect, speed, maxZoom] = (["aspect", "speed", "maxZoom"] as const).map((name) =>
      optionalFinite(name, settings[name]),
    );
    await load();
    return new Framer(new core.Framer(name, Float64Array.from(at), aspect, speed, maxZoom));
  }

  /**
   * The part to show of the next frame, given a tracker's `faces` and the `time` that it was given.
   *
   * @param width The frame's, as is `height`.
   * @param isNewShot The tracker's. The crop then jumps, where otherwise it glides.
   */
  aim(faces: readonly TrackedFace[], width: number, height: number, time: number, isNewShot = false): Crop {
    const crop = live(this.#inner).aim(
      rowsOfTracked(faces),
      whole("width", width, 1, MAX_SIDE),
      whole("height", height, 1, MAX_SIDE),
      finite("time", time),
      flag("isNewShot", isNewShot),
    );
    return { left: crop[0], top: crop[1], width: crop[2], height: crop[3] };
  }

  /** For `who: "chosen"`: the id of the track to show from now on, and then any other track of its person. */
  choose(track: number | null): void {
    live(this.#inner).choose(optionalId("track", track));
  }

  /** Call it before the first frame after the source has stalled. No time passes in a gap. */
  noteGap(): void {
    live(this.#inner).noteGap();
  }

  /** The id of the main face that it shows, if any. */
  get shown(): number | null {
    return live(this.#inner).shown() ?? null;
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}

function parseWho(who: Who = "main"): [name: string | undefined, at: number[]] {
  if (who === "main" || who === "all" || who === "chosen") return [who, []];
  if (Object(who) !== who) throw wrongType("who", who, '"main", "all", "chosen" or { x, y, time }');
  return [undefined, (["x", "y", "time"] as const).map((name) => finite(`who.${name}`, who[name]))];
}
