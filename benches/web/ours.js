// faceswarm in the page, by each way of giving it pixels. The copy into its memory is always timed.

import { FRAME, FPS, videoFrame } from "./frames.js";
import { readFrame, Tracker } from "./faceswarm/index.js";

const tracker = await Tracker.create();
const common = { begin: () => tracker.reset(), isTracker: true };
let pixels;

export const OURS = {
  bytes: {
    ...common,
    prepare: (data) => ({ data, width: FRAME.width, height: FRAME.height, format: "i420" }),
    find: (picture, number) => tracker.track(picture, number / FPS),
  },
  readFrame: {
    ...common,
    prepare: videoFrame,
    find: async (frame, number) => tracker.track((pixels = await readFrame(frame, pixels)), number / FPS),
  },
  canvas: { ...common, prepare: videoFrame, find: (frame, number) => tracker.track(frame, number / FPS) },
};
