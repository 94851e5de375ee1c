import { finite, live, made } from "./checks.js";
import * as core from "./core.js";
import { facesFrom, posesFrom, type Pose, type TrackedFace } from "./face.js";
import type { Picture } from "./pixels.js";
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

  /** Where faces may be that the last frame did not report. Cover these too when hiding faces. */
  unreported(): Pose[] {
    return posesFrom(live(this.#inner).unreported());
  }

  /** Whether the last frame was the first, changed size, or came after a hard cut. */
  get isNewShot(): boolean {
    return live(this.#inner).isNewShot();
  }

  /** How many classifier calls the last frame took. */
  get evaluations(): number {
    return live(this.#inner).evaluations();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
