// It must pass the type check with a page's library, a worker's, or neither.

import {
  Covers,
  Detector,
  Framer,
  hide,
  Tracker,
  Visits,
  type Crop,
  type Face,
  type Pixels,
  type Pose,
} from "faceswarm";
import { People, Recogniser } from "faceswarm/identity";

const pixels: Pixels = { data: new Uint8Array(4), width: 2, height: 2, format: "gray" };
const detector = await Detector.create({ minFace: 24, model: "paper" });
const tracker = await Tracker.create({ smoothing: 0, model: new Uint8Array() });
const recogniser = await Recogniser.create();

export const faces: Face[] = detector.detect(pixels);
export const id: number = tracker.track(pixels, 0)[0].id;
export const particles: Pose[] = tracker.particles();
export const noseX: number | undefined = faces[0].landmarks?.[2][0];
export const embedding: Float32Array | null = recogniser.embed(pixels, faces[0]);

const [people, visits] = [await People.create(), await Visits.create({ expectsPersons: true })];
const tracked = people.identify(pixels, 0, tracker.track(pixels, 0));
export const [{ person, followed }]: { person?: number; followed?: boolean }[] = tracked;
export const seconds = visits.update(tracked, 0).map((event) => (event.type === "leave" ? event.seconds : 0));
export const crop: Crop = (await Framer.create({ who: "all" })).aim(tracked, 2, 2, 0, tracker.isNewShot);
hide(pixels, (await Covers.create()).find(pixels, 0), "mosaic");

// @ts-expect-error: visits need a tracker's faces.
visits.update(faces, 0);
// @ts-expect-error: there is no such style.
hide(pixels, faces, "smudge");
// @ts-expect-error: only a tracker gives ids.
faces[0].id;
// @ts-expect-error: a tracker needs the time.
tracker.track(pixels);
// @ts-expect-error: a path is not a picture.
detector.detect("photo.jpg");
// @ts-expect-error: there is no such format.
detector.detect({ ...pixels, format: "cmyk" });
// @ts-expect-error: settings are in camel case.
Detector.create({ min_face: 24 });
// @ts-expect-error: a face may have no embedding.
recogniser.similarity(embedding, embedding);
