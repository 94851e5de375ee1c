import { finite, live, made } from "./checks.js";
import * as core from "./core.js";
import type { Face, Pose, TrackedFace } from "./face.js";
import type { Picture } from "./pixels.js";
import { facesFrom, posesFrom } from "./rows.js";
import { setUp, type Settings } from "./settings.js";
import { upload } from "./upload.js";

/**
 * Finds every place to hide in a video: small, faint and brief faces too, and heads that have turned away. It costs
 * about as much as a `Detector` on each frame that moves. A face that is missed still shows.
 */
export class Covers {
  #inner?: core.Covers;

  private constructor(inner: core.Covers) {
    this.#inner = made(inner, core.Covers, "Covers");
  }

  /** Whatever `settings` leave open errs towards finding more. */
  static async create(settings: Settings = {}): Promise<Covers> {
    return new Covers(new core.Covers(await setUp(settings)));
  }

  /**
   * The places to `hide` in the next frame, each with its track's id.
   *
   * @param time In seconds from any fixed moment.
   */
  find(frame: Picture, time: number): TrackedFace[] {
    return facesFrom(live(this.#inner).find(upload(frame), finite("time", time))) as TrackedFace[];
  }

  /** The places to `hide` in a still picture, which has no bearing on the video. */
  findInPicture(picture: Picture): Face[] {
    return facesFrom(live(this.#inner).findInPicture(upload(picture)));
  }

  /** Every pose that the swarms looked at in the last frame. */
  particles(): Pose[] {
    return posesFrom(live(this.#inner).particles());
  }

  /** Whether the last frame began a shot. */
  get isNewShot(): boolean {
    return live(this.#inner).isNewShot();
  }

  /** How many places the last frame or picture had scored. */
  get evaluations(): number {
    return live(this.#inner).evaluations();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
