// Painting over faces, in the caller's pixels.

import { wrongType } from "./checks.js";
import * as core from "./core.js";
import type { Pose } from "./face.js";
import type { Pixels } from "./pixels.js";
import { rowsOf } from "./rows.js";
import { shared } from "./runtime.js";
import { copyIn } from "./upload.js";

/** What takes the place of a head: its mean colours blended smoothly, the same as tiles, or black. */
export type CoverStyle = "blur" | "mosaic" | "solid";

const STYLES = new Map<CoverStyle, core.Style>([
  ["blur", core.Style.Blur],
  ["mosaic", core.Style.Mosaic],
  ["solid", core.Style.Solid],
]);

/**
 * Paints over each of `faces`, in `pixels` themselves.
 *
 * @param pixels Such as a canvas's `ImageData`. Not `i420` or `nv12`.
 * @param faces Best those from `Covers`. The cover is wider for a lower `score`, which is by default 1.
 */
export function hide(
  pixels: Pixels,
  faces: readonly (Pose & { score?: number })[],
  style: CoverStyle = "blur",
): void {
  if (!shared) throw new Error('write "await load()" or "await Covers.create()" before hide()');
  if (Object(pixels) !== pixels || !("data" in pixels))
    throw wrongType("the picture", pixels, "ImageData or { data, width, height }, which can be written to");
  const [code, rows] = [STYLES.get(style), rowsOf(faces)];
  if (code === undefined) throw wrongType("style", style, `one of ${[...STYLES.keys()].join(", ")}`);
  const { address, length, pixelBytes, hasChroma } = copyIn(pixels);
  if (hasChroma) throw new TypeError(`faces cannot be hidden in ${pixels.format}; use a canvas's ImageData`);
  core.hide(shared.picture, pixelBytes, rows, code);
  pixels.data.set(new Uint8Array(shared.memory.buffer, address, length));
}
