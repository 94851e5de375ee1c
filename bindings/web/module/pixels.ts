// The kinds of picture that a search takes, and their limits.

import { whole } from "./checks.js";
import type { Global } from "./platform.js";

/** The bytes of a pixel in order, or video's planes end to end: `i420` is Y, Cb, Cr and `nv12` is Y, CbCr. */
export type PixelFormat = "rgba" | "bgra" | "rgb" | "bgr" | "gray" | "i420" | "nv12";

/** Pixels in memory. An `ImageData` is one as it stands. */
export interface Pixels {
  data: Uint8Array | Uint8ClampedArray;
  width: number;
  height: number;
  /** By default `rgba`. */
  format?: PixelFormat;
  /** Bytes from the start of one row to the next, if rows are padded. Not for `i420` or `nv12`. */
  stride?: number;
}

/** What a canvas can draw. It is searched at its own size, not the size at which it is shown. */
export type Drawable =
  | Global<"HTMLVideoElement">
  | Global<"HTMLImageElement">
  | Global<"HTMLCanvasElement">
  | Global<"OffscreenCanvas">
  | Global<"ImageBitmap">
  | Global<"VideoFrame">;

export type Picture = Pixels | Drawable;

/** @internal */
export const MAX_SIDE = 65_535;
/** @internal Lower than the Rust library's, since WebAssembly has at most 4 GB and never gives any back. */
export const MAX_PIXELS = 120_000_000;

/** @internal */
export function checkSize(width: unknown, height: unknown): void {
  if (whole("width", width, 1, MAX_SIDE) * whole("height", height, 1, MAX_SIDE) > MAX_PIXELS) {
    const limit = `${MAX_PIXELS / 1e6} megapixels`;
    throw new RangeError(`a ${width}x${height} picture is past the limit of ${limit}; scale it down`);
  }
}
