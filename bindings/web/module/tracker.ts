import { finite, flag, live, made } from "./checks.js";
import * as core from "./core.js";
import type { Pose, TrackedFace } from "./face.js";
import { flightOf, type Flight } from "./flight.js";
import type { Picture } from "./pixels.js";
import { facesFrom, posesFrom } from "./rows.js";
import { setUp, type TrackerSettings } from "./settings.js";
import { upload } from "./upload.js";

/** Follows the faces in a video, giving each a lasting id. */
export class Tracker {
  #inner?: core.Tracker;

  private constructor(inner: core.Tracker) {
    this.#inner = made(inner, core.Tracker, "Tracker");
  }

  static async create(settings: TrackerSettings = {}): Promise<Tracker> {
    return new Tracker(new core.Tracker(await setUp(settings)));
  }

  /**
   * The confirmed faces in the next frame, by id.
   *
   * @param time In seconds from any fixed moment, such as a video's `currentTime`.
   */
  track(frame: Picture, time: number): TrackedFace[] {
    return facesFrom(live(this.#inner).track(upload(frame), finite("time", time))) as TrackedFace[];
  }

  /** Forgets every face, as before a new video or after a seek. Ids start again at 1. */
  reset(): void {
    live(this.#inner).reset();
  }

  /** Every pose that the swarms looked at in the last frame. */
  particles(): Pose[] {
    return posesFrom(live(this.#inner).particles());
  }

  /** Whether `flight` records the searches from now on. That takes time, and never changes the faces. */
  watchSwarms(isOn: boolean): void {
    live(this.#inner).watchSwarms(flag("isOn", isOn));
  }

  /** The last frame's swarms, as they were in this iteration (from 0) or else at their end. */
  flight(iteration?: number): Flight {
    return flightOf(live(this.#inner), iteration);
  }

  /** Where faces may be that the last frame did not report. To hide faces, use `Covers`. */
  unreported(): Pose[] {
    return posesFrom(live(this.#inner).unreported());
  }

  /** Whether the last frame began a shot: it was the first, changed size, or came after a cut, dissolve or wipe. */
  get isNewShot(): boolean {
    return live(this.#inner).isNewShot();
  }

  /** How many places the last frame had scored, by a classifier or by a head's look. */
  get evaluations(): number {
    return live(this.#inner).evaluations();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
