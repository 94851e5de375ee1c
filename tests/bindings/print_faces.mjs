// print_faces.mjs FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from WebAssembly.

import { readFileSync } from "node:fs";
import { Recogniser } from "../../target/npm/faceswarm/identity.js";
import { Detector, Tracker } from "../../target/npm/faceswarm/index.js";

const print = (...values) => console.log(values.join(" "));

function printFace(label, number, { id = 0, cx, cy, size, roll, score, yaw, pitch, landmarks }) {
  print(label, number, id, cx, cy, size, roll, score, yaw, pitch, ...landmarks.flat());
}

const video = readFileSync(process.argv[2]);
const [width, height] = process.argv.slice(3).map(Number);
const bytes = 3 * width * height;
const frames = Array.from({ length: video.length / bytes }, (_, number) => {
  return { data: video.subarray(number * bytes, (number + 1) * bytes), width, height, format: "rgb" };
});

const recogniser = await Recogniser.create();
for (const face of (await Detector.create()).detect(frames[0])) {
  printFace("detect", 0, face);
  const embedding = recogniser.embed(frames[0], face);
  if (embedding) print("embed", ...embedding);
}

const limits = { minFace: 30, maxFace: 120, maxRoll: 150, threshold: 0.75 };
const tracker = await Tracker.create({ ...limits, effort: 1.5, seed: 7, smoothing: 2 });
for (const label of ["track", "again"]) {
  frames.forEach((frame, number) => {
    for (const face of tracker.track(frame, number / 30)) printFace(label, number, face);
  });
  tracker.reset();
}
