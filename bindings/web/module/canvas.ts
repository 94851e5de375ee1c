// The pixels of whatever a canvas can draw.

import { checkSize, type Drawable, type Pixels } from "./pixels.js";
import { classOf } from "./platform.js";

type Context = OffscreenCanvasRenderingContext2D | CanvasRenderingContext2D;

interface Kind {
  width: string;
  height: string;
  whyEmpty: string;
}

const EMPTY_CANVAS = { width: "width", height: "height", whyEmpty: "the canvas has no pixels" };
const KINDS = new Map<string, Kind>([
  [
    "HTMLVideoElement",
    {
      width: "videoWidth",
      height: "videoHeight",
      whyEmpty: "the video has no frame yet; await its play() or its loadeddata event",
    },
  ],
  [
    "HTMLImageElement",
    {
      width: "naturalWidth",
      height: "naturalHeight",
      whyEmpty: "the image has not loaded; await its decode()",
    },
  ],
  ["VideoFrame", { width: "displayWidth", height: "displayHeight", whyEmpty: "the VideoFrame is closed" }],
  ["ImageBitmap", { width: "width", height: "height", whyEmpty: "the ImageBitmap is closed" }],
  ["HTMLCanvasElement", EMPTY_CANVAS],
  ["OffscreenCanvas", EMPTY_CANVAS],
]);
const HAVE_CURRENT_DATA = 2;

let context: Context | undefined;

export function isDrawable(value: unknown): value is Drawable {
  return KINDS.has(classOf(value));
}

/** Its own width and height. It fails if there is nothing to draw, which a canvas would pass over in silence. */
export function sizeOf(source: Drawable): [number, number] {
  const kind = KINDS.get(classOf(source))!;
  const [width, height] = [Reflect.get(source, kind.width), Reflect.get(source, kind.height)];
  const isLoading =
    "readyState" in source ? source.readyState < HAVE_CURRENT_DATA : "complete" in source && !source.complete;
  if (!width || !height || isLoading) throw new RangeError(kind.whyEmpty);
  checkSize(width, height);
  return [width, height];
}

export function drawnPixels(source: Drawable): Pixels {
  const [width, height] = sizeOf(source);
  context ??= newContext();
  const { canvas } = context;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  // Or else the last picture would show through a transparent one.
  context.globalCompositeOperation = "copy";
  try {
    context.drawImage(source, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  } catch (cause) {
    // A canvas that has held another site's picture can never be read again.
    context = undefined;
    if ((cause as Error).name !== "SecurityError") throw cause;
    throw new TypeError("the picture is from another site; load it with CORS and set its crossOrigin", {
      cause,
    });
  }
}

function newContext(): Context {
  const options: CanvasRenderingContext2DSettings = { willReadFrequently: true };
  return typeof OffscreenCanvas === "function"
    ? new OffscreenCanvas(1, 1).getContext("2d", options)!
    : document.createElement("canvas").getContext("2d", options)!;
}
