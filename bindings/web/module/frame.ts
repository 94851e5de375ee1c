// A video's frame in the planes that its camera or decoder made.

import { drawnPixels, isDrawable, sizeOf } from "./canvas.js";
import { wrongType } from "./checks.js";
import type { Drawable, PixelFormat, Pixels } from "./pixels.js";
import { classOf } from "./platform.js";

const FORMATS: Partial<Record<string, PixelFormat>> = {
  I420: "i420",
  NV12: "nv12",
  RGBA: "rgba",
  RGBX: "rgba",
  BGRA: "bgra",
  BGRX: "bgra",
};

/**
 * The pixels of a video element or a `VideoFrame`, for `track`. Where the browser allows, they skip the canvas
 * and its conversion to RGB, which cost more than tracking does. Anything else that can be drawn works too.
 *
 * @param reuse An earlier result, whose memory may be overwritten.
 */
export async function readFrame(source: Drawable, reuse?: Pixels): Promise<Pixels> {
  if (!isDrawable(source))
    throw wrongType("the source", source, "a video, a VideoFrame, an image or a canvas");
  const [width, height] = sizeOf(source);
  const frame = frameOf(source);
  try {
    const format = FORMATS[frame?.format ?? ""];
    if (!frame || !format || !isShownAsStored(frame, width, height)) return drawnPixels(source);
    const length = frame.allocationSize();
    const data = reuse?.data?.length === length ? reuse.data : new Uint8Array(length);
    await frame.copyTo(data);
    return { data, width, height, format };
  } finally {
    if (frame !== source) frame?.close();
  }
}

function frameOf(source: Drawable): VideoFrame | undefined {
  if (classOf(source) === "VideoFrame") return source as VideoFrame;
  if (classOf(source) !== "HTMLVideoElement") return undefined;
  try {
    return new VideoFrame(source);
  } catch {
    // This browser has no VideoFrame, or else the canvas will say what is wrong.
    return undefined;
  }
}

/** A phone's video is often stored on its side, and some video has pixels that are not square. */
function isShownAsStored(
  frame: VideoFrame & { rotation?: number; flip?: boolean },
  width: number,
  height: number,
) {
  // A browser that does not tell the rotation may still apply one.
  const isUpright = frame.rotation === 0 && !frame.flip;
  return isUpright && frame.visibleRect?.width === width && frame.visibleRect.height === height;
}
