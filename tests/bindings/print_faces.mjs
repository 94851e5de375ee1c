// print_faces.mjs FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from WebAssembly.

import { readFileSync } from "node:fs";
import { People, Recogniser } from "../../target/npm/faceswarm/identity.js";
import { Covers, Detector, Framer, hide, Tracker, Visits } from "../../target/npm/faceswarm/index.js";

const print = (...values) => console.log(values.join(" "));

function printFace(label, number, face) {
  const { id = 0, cx, cy, size, roll, score, yaw, pitch, landmarks, person = 0, followed = false } = face;
  print(label, number, id, cx, cy, size, roll, score, yaw, pitch, ...landmarks.flat(), person, +followed);
}

function printEvents(events) {
  for (const { type, id = 0, person = 0, seconds = 0 } of events) {
    print("event", 1 + ["occupied", "arrive", "leave", "vacant"].indexOf(type), id, person, seconds);
  }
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

const [usual, people, covers] = [await Tracker.create(), await People.create(), await Covers.create()];
const [visits, framer] = [await Visits.create({ expectsPersons: true }), await Framer.create()];
frames.forEach((frame, number) => {
  const time = number / 30;
  const faces = people.identify(frame, time, usual.track(frame, time));
  for (const face of faces) printFace("person", number, face);
  printEvents(visits.update(faces, time));
  const crop = framer.aim(faces, width, height, time, usual.isNewShot);
  print("aim", crop.left, crop.top, crop.width, crop.height);
  const places = covers.find(frame, time);
  for (const place of places) printFace("cover", number, place);
  hide(frame, places);
  print("hidden", frame.data.reduce((sum, byte) => sum + byte) % 65521);
});
printEvents(visits.finish());
