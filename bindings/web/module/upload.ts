// Checks a picture and copies it into the module's memory.

import { drawnPixels, isDrawable } from "./canvas.js";
import { whole, wrongType } from "./checks.js";
import * as core from "./core.js";
import { checkSize, MAX_PIXELS, type Picture, type PixelFormat, type Pixels } from "./pixels.js";
import { classOf } from "./platform.js";
import { shared } from "./runtime.js";

const FORMATS = new Map<PixelFormat, { code: core.Format; pixelBytes: number; hasChroma?: true }>([
  ["rgba", { code: core.Format.Rgba, pixelBytes: 4 }],
  ["bgra", { code: core.Format.Bgra, pixelBytes: 4 }],
  ["rgb", { code: core.Format.Rgb, pixelBytes: 3 }],
  ["bgr", { code: core.Format.Bgr, pixelBytes: 3 }],
  ["gray", { code: core.Format.Gray, pixelBytes: 1 }],
  ["i420", { code: core.Format.I420, pixelBytes: 1, hasChroma: true }],
  ["nv12", { code: core.Format.Nv12, pixelBytes: 1, hasChroma: true }],
]);

/** The result is good until the next call. */
export function upload(picture: Picture): core.Picture {
  copyIn(pixelsOf(picture));
  return shared.picture;
}

/** Fills the shared picture, and tells where and how its bytes lie. */
export function copyIn({ data, width, height, format = "rgba", stride }: Pixels) {
  if (!["Uint8Array", "Uint8ClampedArray"].includes(classOf(data))) {
    throw wrongType("data", data, "a Uint8Array or a Uint8ClampedArray");
  }
  checkSize(width, height);
  const layout = FORMATS.get(format);
  if (!layout) throw wrongType("format", format, `one of ${[...FORMATS.keys()].join(", ")}`);
  if (layout.hasChroma && stride !== undefined) throw new TypeError(`${format} takes no stride`);

  const row = width * layout.pixelBytes;
  const longestRow = Math.floor(MAX_PIXELS / height) * layout.pixelBytes;
  const step = stride === undefined ? row : whole("stride", stride, row, longestRow);
  const chroma = layout.hasChroma ? 2 * Math.ceil(width / 2) * Math.ceil(height / 2) : 0;
  const length = step * (height - 1) + row + chroma;
  // Bytes to spare usually mean that the format is not the one named.
  if (stride === undefined ? data.length !== length : data.length < length) {
    throw new RangeError(
      `data has ${data.length} bytes, but ${width}x${height} pixels of ${format} take ${length}`,
    );
  }

  const address = shared.picture.reshape(layout.code, width, height, step, length);
  // As plain bytes: a copy between arrays of one type is the fastest.
  new Uint8Array(shared.memory.buffer, address, length).set(
    new Uint8Array(data.buffer, data.byteOffset, length),
  );
  return { address, length, ...layout };
}

function pixelsOf(picture: Picture): Pixels {
  if (isDrawable(picture)) return drawnPixels(picture);
  if (Object(picture) === picture && "data" in picture) return picture;
  const kinds =
    "ImageData, a video, image or canvas, an ImageBitmap, a VideoFrame or { data, width, height }";
  throw wrongType("the picture", picture, kinds);
}
