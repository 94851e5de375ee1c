// It must pass the type check with a page's library, a worker's, or neither.

import { Detector, Tracker, type Face, type Pixels, type Pose } from "faceswarm";
import { Recogniser } from "faceswarm/identity";

const pixels: Pixels = { data: new Uint8Array(4), width: 2, height: 2, format: "gray" };
const detector = await Detector.create({ minFace: 24, model: "paper" });
const tracker = await Tracker.create({ smoothing: 0, model: new Uint8Array() });
const recogniser = await Recogniser.create();

export const faces: Face[] = detector.detect(pixels);
export const id: number = tracker.track(pixels, 0)[0].id;
export const particles: Pose[] = tracker.particles();
export const noseX: number | undefined = faces[0].landmarks?.[2][0];
export const embedding: Float32Array | null = recogniser.embed(pixels, faces[0]);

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
