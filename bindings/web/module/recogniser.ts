import { embedding, finite, live, made, optionalFinite, wrongType } from "./checks.js";
import * as core from "./core.js";
import type { Face, Pose } from "./face.js";
import type { FileSource } from "./files.js";
import type { Picture } from "./pixels.js";
import { upload } from "./upload.js";
import { readWeights } from "./weights.js";

/**
 * Tells whether two faces are one person. It makes mistakes, and more for some groups than for others: never use
 * it to control access or to accuse anyone. The law in many places treats an embedding as biometric data.
 */
export class Recogniser {
  #inner?: core.Recogniser;

  private constructor(inner: core.Recogniser) {
    this.#inner = made(inner, core.Recogniser, "Recogniser");
  }

  /** @param weights By default `identity.safetensors`, from beside the module. */
  static async create(weights?: FileSource): Promise<Recogniser> {
    return new Recogniser(new core.Recogniser(await readWeights(weights)));
  }

  /** The 128 numbers that stand for `face`, or `null` if it is too small, blurred or turned away to be known. */
  embed(picture: Picture, face: Pose & Pick<Face, "yaw" | "pitch">): Float32Array | null {
    if (Object(face) !== face) throw wrongType("face", face, "a face from a detector or a tracker");
    const pose = Float32Array.from(["cx", "cy", "size", "roll"] as const, (name) =>
      finite(`face.${name}`, face[name]),
    );
    const [yaw, pitch] = [optionalFinite("face.yaw", face.yaw), optionalFinite("face.pitch", face.pitch)];
    return live(this.#inner).embed(upload(picture), pose, yaw, pitch) ?? null;
  }

  /** From −1 to 1: about 0 for strangers, and 1 for the same picture. */
  similarity(a: Float32Array, b: Float32Array): number {
    return core.Recogniser.similarity(embedding("an embedding", a), embedding("an embedding", b));
  }

  /** The least similarity for "the same person". */
  get threshold(): number {
    return live(this.#inner).threshold();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
