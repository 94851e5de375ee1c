// It must pass the type check with a page's library.

import { load, readFrame, Tracker } from "faceswarm";

await load(new URL("core_bg.wasm", location.href));
const [tracker, video] = [await Tracker.create(), document.createElement("video")];
for (const picture of [
  video,
  new Image(),
  new ImageData(1, 1),
  new VideoFrame(video),
  await readFrame(video),
]) {
  tracker.track(picture, video.currentTime);
}
// @ts-expect-error: sound has no faces.
tracker.track(new Audio(), 0);
