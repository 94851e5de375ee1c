import { embedding, finite, live, made, optionalId } from "./checks.js";
import * as core from "./core.js";
import type { TrackedFace } from "./face.js";
import type { FileSource } from "./files.js";
import type { Picture } from "./pixels.js";
import { facesFrom, rowsOfTracked } from "./rows.js";
import { upload } from "./upload.js";
import { readWeights } from "./weights.js";

/**
 * Gives the tracks of one person one number, and splits a track that passes from one person to another. It makes
 * mistakes, and more for some groups than for others: never use it to control access or to accuse anyone.
 */
export class People {
  #inner?: core.People;

  private constructor(inner: core.People) {
    this.#inner = made(inner, core.People, "People");
  }

  /** @param weights By default `identity.safetensors`, from beside the module. */
  static async create(weights?: FileSource): Promise<People> {
    return new People(new core.People(await readWeights(weights)));
  }

  /**
   * A tracker's `faces` again, each with its `person` once that is known. Call it for every frame. A track that
   * has passed to someone else gets a new `id`, and later tracks' ids make room for it.
   */
  identify(frame: Picture, time: number, faces: readonly TrackedFace[]): TrackedFace[] {
    const [inner, rows] = [live(this.#inner), rowsOfTracked(faces)];
    return facesFrom(inner.identify(upload(frame), finite("time", time), rows)) as TrackedFace[];
  }

  /**
   * The id of the track in the last frame that is most like the person in a photo, if any is like enough.
   *
   * @param photo From a recogniser's `embed`.
   * @param last The last answer. It stands while that track is out of view, and until it is clearly a stranger's.
   */
  find(photo: Float32Array, last: number | null = null): number | null {
    return live(this.#inner).find(embedding("photo", photo), optionalId("last", last)) ?? null;
  }

  /** How many have been told apart. */
  get count(): number {
    return live(this.#inner).count();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
