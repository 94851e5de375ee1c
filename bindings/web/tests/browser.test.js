// The module in Chromium, on each kind of picture.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { serve } from "../serve.js";
import { launch } from "./chromium.js";
import { assertScene, ffmpeg, ROOT, sceneFile, scratch } from "./scene.js";

const photo = sceneFile("scene.png");
const H264 = { frames: 2, options: ["-pix_fmt", "yuv420p"] };
sceneFile("plain.mp4", H264);
sceneFile("squeezed.mp4", { ...H264, filter: "scale=480:480,setsar=4/3" });
markTurned(sceneFile("stored.mp4", { ...H264, filter: "hflip,vflip" }), join(scratch, "turned.mp4"));

/** Half a turn, which unlike a quarter cannot be told from the frame's size. */
function markTurned(input, output) {
  try {
    ffmpeg("-display_rotation", "180", "-i", input, "-c", "copy", output);
  } catch {
    // Before ffmpeg 6.
    ffmpeg("-i", input, "-c", "copy", "-metadata:s:v", "rotate=180", output);
  }
}

const site = await serve([join(ROOT, "target/web"), join(ROOT, "bindings/web/tests/site"), scratch]);
const browser = await launch();
after(() => browser.close().then(site.close));

const page = await browser.newPage();
await page.goto(`${site.origin}/blank.html`);
await page.evaluate(async () => {
  Object.assign(window, await import("./faceswarm/index.js"));
  window.detector = await Detector.create();
  window.loadImage = async (src) => {
    const image = Object.assign(new Image(100, 50), { src });
    await image.decode();
    return image;
  };
  window.loadVideo = async (src) => {
    const video = Object.assign(document.createElement("video"), { src, width: 100 });
    // Either may come first.
    await Promise.all([
      new Promise((resolve) => video.requestVideoFrameCallback(resolve)),
      new Promise((resolve) => video.addEventListener("loadeddata", resolve)),
    ]);
    return video;
  };
  window.refusal = (picture) => {
    try {
      detector.detect(picture);
    } catch (error) {
      return String(error);
    }
  };
});

test("an image, canvases, ImageData, a bitmap and a frame give the very same faces", async () => {
  const [first, ...others] = await page.evaluate(async () => {
    const image = await loadImage("scene.png");
    const canvases = [
      new OffscreenCanvas(640, 480),
      Object.assign(document.createElement("canvas"), { width: 640, height: 480 }),
    ];
    for (const canvas of canvases) canvas.getContext("2d").drawImage(image, 0, 0);
    const data = canvases[0].getContext("2d").getImageData(0, 0, 640, 480);
    const frame = new VideoFrame(canvases[0], { timestamp: 0 });
    const pictures = [
      data,
      image,
      ...canvases,
      await createImageBitmap(image),
      await readFrame(frame),
      frame,
    ];
    return pictures.map((picture) => detector.detect(picture));
  });
  assertScene(first);
  for (const faces of others) assert.deepEqual(faces, first);
});

test("faces are hidden in a canvas's ImageData, and a canvas itself is refused", async () => {
  const [counts, message] = await page.evaluate(async () => {
    const context = new OffscreenCanvas(640, 480).getContext("2d");
    context.drawImage(await loadImage("scene.png"), 0, 0);
    const [pixels, before] = [context.getImageData(0, 0, 640, 480), detector.detect(context.canvas)];
    hide(pixels, (await Covers.create()).findInPicture(pixels));
    context.putImageData(pixels, 0, 0);
    const refused = await Promise.resolve()
      .then(() => hide(context.canvas, before))
      .catch(String);
    return [[before.length, detector.detect(context.canvas).length], refused];
  });
  assert.deepEqual(counts, [3, 0]);
  assert.match(message, /^TypeError: the picture must be ImageData/);
});

test("a transparent picture does not show the one before it", async () => {
  const counts = await page.evaluate(async () => {
    const clear = new OffscreenCanvas(640, 480).getContext("2d").canvas;
    return [await loadImage("scene.png"), clear].map((picture) => detector.detect(picture).length);
  });
  assert.deepEqual(counts, [3, 0]);
});

for (const [name, expectedFormat] of [
  ["plain.mp4", /i420|nv12/],
  ["squeezed.mp4", /rgba/],
  ["turned.mp4", /rgba/],
]) {
  test(`${name} is searched as it is shown, directly and through readFrame`, async () => {
    const { direct, read, format } = await page.evaluate(async (name) => {
      const video = await loadVideo(name);
      const pixels = await readFrame(video, await readFrame(video));
      return {
        direct: detector.detect(video),
        read: detector.detect(pixels),
        format: pixels.format ?? "rgba",
      };
    }, name);
    assertScene(direct);
    assertScene(read);
    assert.match(format, expectedFormat);
  });
}

test("readFrame works in a browser without VideoFrame", async () => {
  const faces = await page.evaluate(async () => {
    const [video, saved] = [await loadVideo("plain.mp4"), VideoFrame];
    delete window.VideoFrame;
    return detector.detect(await readFrame(video).finally(() => (window.VideoFrame = saved)));
  });
  assertScene(faces);
});

test("a worker finds the faces in ImageData, a bitmap and a frame", async () => {
  const answers = await page.evaluate(async () => {
    const [worker, image] = [new Worker("worker.js", { type: "module" }), await loadImage("scene.png")];
    const answers = [];
    for (const picture of [
      await readFrame(image),
      await createImageBitmap(image),
      new VideoFrame(image, { timestamp: 0 }),
    ]) {
      worker.postMessage(picture);
      answers.push(await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data))));
    }
    return answers;
  });
  assert.equal(answers.length, 3);
  for (const faces of answers) assertScene(faces);
});

test("a source with nothing to draw says why", async () => {
  const messages = await page.evaluate(async () => {
    const bitmap = await createImageBitmap(await loadImage("scene.png"));
    const frame = new VideoFrame(bitmap, { timestamp: 0 });
    for (const closable of [bitmap, frame]) closable.close();
    return [
      document.createElement("video"),
      new Image(),
      new OffscreenCanvas(0, 9),
      bitmap,
      frame,
      document.body,
    ].map(refusal);
  });
  const expected = [
    /^RangeError: the video has no frame yet/,
    /^RangeError: the image has not loaded/,
    /^RangeError: the canvas has no pixels/,
    /^RangeError: the ImageBitmap is closed/,
    /^RangeError: the VideoFrame is closed/,
    /^TypeError: .* of type HTMLBodyElement/,
  ];
  expected.forEach((pattern, index) => assert.match(messages[index], pattern));
});

test("another site's picture is refused, and the next one works", async (t) => {
  const other = createServer((_, response) => {
    createReadStream(photo).pipe(response.writeHead(200, { "Cross-Origin-Resource-Policy": "cross-origin" }));
  });
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    other.close();
    other.closeAllConnections();
  });
  const [message, faces] = await page.evaluate(
    async (url) => [refusal(await loadImage(url)), detector.detect(await loadImage("scene.png"))],
    `http://127.0.0.1:${other.address().port}/`,
  );
  assert.match(message, /^TypeError: the picture is from another site/);
  assertScene(faces);
});
