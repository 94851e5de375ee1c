// What a search of one picture gave.

import type { Flight, Point, Pose, TrackedFace } from "./faceswarm/index.js";

/** What is drawn over a picture of this size. */
export interface Marks {
  width: number;
  height: number;
  /** In a photo, the ids count the faces from the surest. */
  faces: TrackedFace[];
  flight?: Flight;
}

export interface Result extends Marks {
  evaluations: number;
  /** For getting the pixels from the browser. */
  readMs: number;
  searchMs: number;
}

/** As in the program's window. They differ in lightness as well as hue. */
const COLOURS = ["#3ddc84", "#ffc53d", "#56b4ff", "#ff7ab6", "#f2f2f2", "#ff8a4c"];

export function colourOf(id: number): string {
  return COLOURS[(id - 1) % COLOURS.length];
}

export function numbered<Face>(faces: Face[]): (Face & { id: number })[] {
  return faces.map((face, index) => ({ ...face, id: index + 1 }));
}

/** As they lie in the picture's mirror image. */
export function mirrored(result: Result): Result {
  const point = ([x, y]: Point): Point => [result.width - 1 - x, y];
  const pose = <Each extends Pose>(each: Each): Each => ({
    ...each,
    cx: point([each.cx, 0])[0],
    roll: -each.roll,
  });
  const faces = result.faces.map((face) => ({
    ...pose(face),
    yaw: face.yaw && -face.yaw,
    landmarks: face.landmarks?.map(point) as TrackedFace["landmarks"],
  }));
  const flight = result.flight && {
    ...result.flight,
    trails: result.flight.trails.map(({ from, to, age }) => ({ from: point(from), to: point(to), age })),
    particles: result.flight.particles.map((particle) => ({ ...pose(particle), best: point(particle.best) })),
    globalBests: result.flight.globalBests.map(pose),
    warmStarts: result.flight.warmStarts.map(pose),
  };
  return { ...result, faces, flight };
}
