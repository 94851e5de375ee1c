import { checkNames, finite, flag, live, made, optionalFinite } from "./checks.js";
import * as core from "./core.js";
import type { TrackedFace } from "./face.js";
import { rowsOfTracked } from "./rows.js";
import { load } from "./runtime.js";

/**
 * A change in who is in view. `occupied` comes before the first arrival in an empty scene, and `vacant` after the
 * last departure. A visit is named by the `id` of its first track, and lasts from its first sighting to its last.
 */
export type VisitEvent =
  | { type: "occupied" | "vacant" }
  | { type: "arrive"; id: number; person?: number }
  | { type: "leave"; id: number; person?: number; seconds: number };

export interface VisitSettings {
  /** The seconds of absence that end a visit; 0 to 86400. By default 3. */
  leaveAfter?: number;
  /** Whether the faces come from `People`. An arrival then waits up to 1.5 s for its `person`. */
  expectsPersons?: boolean;
}

/** As `src/rows.rs` numbers them, and the fields that follow. */
const TYPES = ["occupied", "arrive", "leave", "vacant"];
const FIELDS = ["id", "person", "seconds"];
const EVENT_ROW = 1 + FIELDS.length;

/** Tells who arrives and leaves. A visit goes on while its face is hidden or turns up as another track. */
export class Visits {
  #inner?: core.Visits;

  private constructor(inner: core.Visits) {
    this.#inner = made(inner, core.Visits, "Visits");
  }

  static async create(settings: VisitSettings = {}): Promise<Visits> {
    checkNames(settings, ["leaveAfter", "expectsPersons"]);
    const leaveAfter = optionalFinite("leaveAfter", settings.leaveAfter);
    const expectsPersons = flag("expectsPersons", settings.expectsPersons);
    await load();
    return new Visits(new core.Visits(leaveAfter, expectsPersons));
  }

  /** The events of the next frame, given a tracker's `faces` and the `time` that it was given. */
  update(faces: readonly TrackedFace[], time: number): VisitEvent[] {
    return eventsFrom(live(this.#inner).update(rowsOfTracked(faces), finite("time", time)));
  }

  /** The events at the video's end, when everyone leaves. */
  finish(): VisitEvent[] {
    return eventsFrom(live(this.#inner).finish());
  }

  /** Call it before the first frame after the source has stalled. Nobody leaves in a gap. */
  noteGap(): void {
    live(this.#inner).noteGap();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}

function eventsFrom(rows: Float64Array): VisitEvent[] {
  return Array.from({ length: rows.length / EVENT_ROW }, (_, index) => {
    const [type, ...values] = rows.subarray(index * EVENT_ROW, (index + 1) * EVENT_ROW);
    const fields = FIELDS.map((name, at) => [name, values[at]]).filter(([, value]) => !Number.isNaN(value));
    return { type: TYPES[type], ...Object.fromEntries(fields) };
  });
}
