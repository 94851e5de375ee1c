// The module in Node, on raw pixels.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { People, Recogniser } from "../../../target/npm/faceswarm/identity.js";
import { Covers, Detector, Framer, readFrame, Tracker, Visits } from "../../../target/npm/faceswarm/index.js";
import { assertScene, FAR_AWAY, ffmpeg, FPS, fromTheTop, ROOT, sceneFrames } from "./scene.js";

const DATA = process.env.FACESWARM_DATA;
const detector = await Detector.create();
const video = sceneFrames(12);
const [picture] = video;
const follow = (tracker) => video.map((frame, number) => tracker.track(frame, number / FPS));

test("faces are plain objects with the log's fields", () => {
  const faces = detector.detect(picture);
  assertScene(faces);
  assert.deepEqual(JSON.parse(JSON.stringify(faces)), faces);
  const face = fromTheTop(faces)[2];
  assert.deepEqual(Object.keys(face).sort(), [
    "cx",
    "cy",
    "landmarks",
    "pitch",
    "roll",
    "score",
    "size",
    "yaw",
  ]);
  const [leftEye, rightEye, nose, leftCorner, rightCorner] = face.landmarks;
  assert.ok(leftEye[0] < nose[0] && nose[0] < rightEye[0] && leftCorner[0] < rightCorner[0]);
  assert.ok(leftEye[1] < nose[1] && nose[1] < rightCorner[1]);
  assert.ok(face.score > 0.5 && face.score <= 1 && Math.hypot(face.yaw, face.pitch) < 20);
  assert.ok(detector.evaluations > 0);
});

test("every format gives the faces, at an odd size too, and those of RGB give the very same", () => {
  const detect = (format) => detector.detect(sceneFrames(1, format, [639, 479])[0]);
  const expected = detect("rgba");
  assertScene(expected);
  for (const format of ["bgra", "rgb", "bgr"]) assert.deepEqual(detect(format), expected, format);
  for (const format of ["gray", "i420", "nv12"]) assertScene(detect(format));
});

test("i420 and nv12 of one picture give the very same faces", () => {
  const [planar] = sceneFrames(1, "i420", [639, 479]);
  const [start, plane] = [639 * 479, 320 * 240];
  const data = planar.data.map((luma, at) =>
    at < start ? luma : planar.data[start + ((at - start) % 2) * plane + ((at - start) >> 1)],
  );
  assert.deepEqual(detector.detect({ ...planar, data, format: "nv12" }), detector.detect(planar));
});

test("padded rows give the very same faces", () => {
  const [narrow] = sceneFrames(1, "rgba", [600, 480]);
  assert.deepEqual(detector.detect({ ...picture, width: 600, stride: 4 * 640 }), detector.detect(narrow));
});

test("a tracker keeps its ids, and is as new after a reset", async () => {
  const tracker = await Tracker.create();
  const first = follow(tracker);
  assertScene(first.at(-1), { isMoving: true });
  const ids = (faces) => fromTheTop(faces).map((face) => face.id);
  assert.deepEqual(ids(first.at(-1)).sort(), [1, 2, 3]);
  assert.deepEqual(ids(first.at(-4)), ids(first.at(-1)));
  assert.ok(!tracker.isNewShot && tracker.evaluations > 0);
  assert.notDeepEqual(follow(tracker), first);
  tracker.reset();
  assert.deepEqual(follow(tracker), first);
});

test("a tracker tells where it looked, and where a hidden face was", async () => {
  const tracker = await Tracker.create();
  tracker.track(picture, -1 / FPS);
  assert.ok(tracker.isNewShot);
  const face = fromTheTop(follow(tracker).at(-1))[0];
  const isOnFace = ({ cx, cy }) => Math.hypot(cx - face.cx, cy - face.cy) < 0.3 * face.size;
  const data = Uint8Array.from(video.at(-1).data);
  for (let y = 50; y < 190; y++) data.fill(90, 4 * (640 * y + 70), 4 * (640 * y + 210));
  assert.ok(!tracker.track({ ...picture, data }, video.length / FPS).some(isOnFace));
  assert.ok(tracker.unreported().some(isOnFace));
  assert.ok(tracker.particles().some(isOnFace));
});

test("by default a tracker finds faces of 36 pixels in 1920×1080", async () => {
  const tracker = await Tracker.create();
  const frames = sceneFrames(30, "i420", [1920, 1080], FAR_AWAY);
  const faces = frames.map((frame, number) => tracker.track(frame, number / FPS)).at(-1);
  assert.equal(faces.length, 3);
  assert.ok(Math.abs(fromTheTop(faces)[2].size - 36) < 5, JSON.stringify(faces));
});

test("each setting reaches the search", async () => {
  const usual = follow(await Tracker.create());
  const changes = {
    minFace: 125,
    maxFace: 70,
    maxRoll: 10,
    threshold: 1,
    effort: 3,
    seed: 2 ** 40,
    smoothing: 0,
    model: "paper",
  };
  for (const [name, value] of Object.entries(changes)) {
    assert.notDeepEqual(follow(await Tracker.create({ [name]: value })), usual, name);
  }
  assert.deepEqual(follow(await Tracker.create({ minFace: undefined, seed: 0, model: "default" })), usual);
});

test("a model comes from its URL or its bytes, and fields that it lacks are left out", async () => {
  const path = join(ROOT, "models/default.safetensors");
  for (const model of [pathToFileURL(path), readFileSync(path), Uint8Array.from(readFileSync(path)).buffer]) {
    assert.deepEqual((await Detector.create({ model })).detect(picture), detector.detect(picture));
  }
  const [face] = (await Detector.create({ model: "paper", threshold: 0 })).detect(picture);
  assert.deepEqual(Object.keys(face), ["cx", "cy", "size", "roll", "score"]);
});

test("a recogniser tells one person from another, and has no answer for a tiny face", async () => {
  const recogniser = await Recogniser.create();
  const embed = (frame) => fromTheTop(detector.detect(frame)).map((face) => recogniser.embed(frame, face));
  const [before, after] = [embed(picture), embed(video.at(-1))];
  assert.equal(before[2].length, 128);
  assert.ok(recogniser.similarity(before[2], after[2]) > recogniser.threshold);
  assert.ok(recogniser.similarity(before[2], after[0]) < recogniser.threshold);
  assert.equal(recogniser.embed(picture, { cx: 300, cy: 360, size: 10, roll: 0 }), null);
});

test("a bad picture is refused with a reason, and does no harm", async () => {
  const [tracker, expected] = [await Tracker.create(), detector.detect(picture)];
  const detached = new Uint8Array(4);
  structuredClone(detached, { transfer: [detached.buffer] });
  const wrong = [
    [undefined, TypeError, /picture must be ImageData.* but is undefined/],
    ["photo.jpg", TypeError, /but is "photo.jpg"/],
    [picture.data, TypeError, /\{ data, width, height \}, but is of type Uint8Array/],
    [readFrame(picture).catch(() => {}), TypeError, /of type Promise/],
    [{ ...picture, data: [1, 2, 3] }, TypeError, /data must be a Uint8Array/],
    [{ ...picture, data: new Float32Array(picture.data.length) }, TypeError, /Float32Array/],
    [{ ...picture, width: "640" }, TypeError, /width must be a number/],
    [{ ...picture, format: "toString" }, TypeError, /format must be one of rgba, /],
    [{ ...picture, format: "i420", stride: 640 }, TypeError, /i420 takes no stride/],
    [{ ...picture, format: "rgb" }, RangeError, /1228800 bytes, but 640x480 pixels of rgb take 921600/],
    [{ ...picture, data: picture.data.subarray(1) }, RangeError, /1228799 bytes/],
    [{ data: detached, width: 1, height: 1 }, RangeError, /0 bytes/],
    [{ ...picture, stride: 2559 }, RangeError, /stride is 2559/],
    [{ ...picture, stride: 2561 }, RangeError, /data has/],
    [{ ...picture, stride: 2 ** 32 + 2560 }, RangeError, /stride is/],
    [{ ...picture, width: 20000, height: 20000 }, RangeError, /past the limit of 120 megapixels/],
    ...[0, -1, 1.5, NaN, 2 ** 32 + 480].map((height) => [{ ...picture, height }, RangeError, /^height is/]),
  ];
  for (const [bad, { name }, message] of wrong) {
    assert.throws(() => detector.detect(bad), { name, message });
    assert.throws(() => tracker.track(bad, 0), { name, message });
  }
  assert.throws(() => tracker.track(picture), { name: "TypeError", message: /time must be a number/ });
  assert.throws(() => tracker.track(picture, NaN), { name: "RangeError", message: /time is NaN/ });
  assert.deepEqual(detector.detect(picture), expected);
  assert.deepEqual(follow(tracker), follow(await Tracker.create()));
});

test("bad settings, weights and faces are refused with a reason", async () => {
  const wrong = [
    [null, TypeError, /settings must be an object/],
    [{ min_face: 24 }, TypeError, /no setting "min_face"; there are model, minFace/],
    [{ effort: "2" }, TypeError, /effort must be a number/],
    [{ model: "best" }, TypeError, /model must be "default", "paper"/],
    [{ model: 7 }, TypeError, /model must be a URL/],
    [{ minFace: 2 }, RangeError, /^minFace is 2, but must be from 8/],
    [{ minFace: 50, maxFace: 40 }, RangeError, /^maxFace is 40/],
    [{ maxRoll: 1e300 }, RangeError, /^maxRoll is/],
    [{ seed: -1 }, RangeError, /^seed is -1/],
    [{ model: new Uint8Array(100) }, RangeError, /not a usable faceswarm model/],
    [{ model: new Uint8Array(2 ** 29) }, RangeError, /past the limit/],
    [{ model: new URL("absent", import.meta.url) }, Error, /cannot load file:.*absent/],
  ];
  for (const [settings, { name }, message] of wrong)
    await assert.rejects(Tracker.create(settings), { name, message });
  await assert.rejects(Recogniser.create(readFileSync(join(ROOT, "models/paper.safetensors"))), RangeError);

  const recogniser = await Recogniser.create();
  assert.throws(() => recogniser.embed(picture), { name: "TypeError", message: /face must be/ });
  assert.throws(() => recogniser.embed(picture, { cx: 1 }), { name: "TypeError", message: /face.cy/ });
  assert.equal(recogniser.embed(picture, { cx: 1e300, cy: 0, size: -1, roll: 1e300 }), null);
  assert.throws(() => recogniser.similarity(null, null), TypeError);
  assert.throws(() => recogniser.similarity(Float32Array.of(1), Float32Array.of(1)), RangeError);
});

test("an object that was not created, or was freed, says so", async () => {
  for (const [Class, method] of [
    [Detector, "detect"],
    [Tracker, "track"],
    [Recogniser, "embed"],
    [People, "identify"],
    [Visits, "finish"],
    [Framer, "aim"],
    [Covers, "find"],
  ]) {
    assert.throws(() => new Class(), { name: "TypeError", message: /write "await \w+\.create\(\)"/ });
    const object = await Class.create();
    object.free();
    object.free();
    assert.throws(() => object[method](picture, { cx: 1, cy: 1, size: 1, roll: 0 }), /after free\(\)/);
  }
});

test("odd shapes and times never trap", async () => {
  const tracker = await Tracker.create({ minFace: 8 });
  for (const [width, height] of [
    [1, 1],
    [2, 3],
    [65535, 1],
    [1, 65535],
    [4000, 9],
  ]) {
    const flat = { data: new Uint8Array(width * height), width, height, format: "gray" };
    assert.deepEqual([detector.detect(flat), tracker.track(flat, 0)], [[], []]);
  }
  for (const time of [0, 0, -5, 1e300, -1e300, 1e-300]) tracker.track(picture, time);
  assertScene(follow(tracker).at(-1), { isMoving: true });
});

test("the largest picture fits in memory, and smaller ones work after it", () => {
  const [width, height] = [12000, 10000];
  assert.deepEqual(detector.detect({ data: new Uint8Array(4 * width * height), width, height }), []);
  assertScene(detector.detect(picture));
});

test("it finds the 29 of a group photo", { skip: !DATA && "needs FACESWARM_DATA" }, () => {
  const data = ffmpeg(
    "-i",
    join(DATA, "formats/group-of-29.jpg"),
    "-pix_fmt",
    "rgb24",
    "-f",
    "rawvideo",
    "-",
  );
  assert.equal(detector.detect({ data, width: 3000, height: 2171, format: "rgb" }).length, 29);
});
