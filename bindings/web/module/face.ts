// Faces as plain objects, from the rows that `src/rows.rs` writes.

/** `[x, y]` in pixels. The origin is the centre of the top-left pixel, and y points down. */
export type Point = [x: number, y: number];

/** A rotated square, in pixels. It may reach past the picture's edge. */
export interface Pose {
  /** Halfway between the midpoint of the eyes and the centre of the mouth. */
  cx: number;
  cy: number;
  /** The side: about forehead to chin. */
  size: number;
  /** Degrees in (−180, 180], clockwise on screen, 0 when upright. */
  roll: number;
}

/** The `paper` model gives no `yaw`, `pitch` or `landmarks`. */
export interface Face extends Pose {
  /** From 0 to 1; higher is surer. */
  score: number;
  /** Degrees by which the nose turns to the right of the upright face. */
  yaw?: number;
  /** Degrees by which the nose rises. */
  pitch?: number;
  /** The eye on the left of the upright face, the other eye, the nose tip, and the left and right mouth corners. */
  landmarks?: [Point, Point, Point, Point, Point];
}

export interface TrackedFace extends Face {
  /** The track's number, from 1. */
  id: number;
}

const POSE_ROW = 4;
const FACE_ROW = 18;

/** @internal */
export function posesFrom(rows: Float32Array): Pose[] {
  return Array.from({ length: rows.length / POSE_ROW }, (_, index) => poseAt(rows, index * POSE_ROW));
}

/** @internal */
export function facesFrom(rows: Float64Array): Face[] {
  return Array.from({ length: rows.length / FACE_ROW }, (_, index) => faceAt(rows, index * FACE_ROW));
}

function poseAt(rows: Float32Array | Float64Array, at: number): Pose {
  return { cx: rows[at], cy: rows[at + 1], size: rows[at + 2], roll: rows[at + 3] };
}

function faceAt(rows: Float64Array, at: number): Face {
  const face = poseAt(rows, at) as Face & { id?: number };
  const has = (field: number) => !Number.isNaN(rows[at + field]);
  const point = (field: number): Point => [rows[at + field], rows[at + field + 1]];
  face.score = rows[at + 4];
  if (has(5)) face.yaw = rows[at + 5];
  if (has(6)) face.pitch = rows[at + 6];
  if (has(7)) face.landmarks = [point(7), point(9), point(11), point(13), point(15)];
  if (has(17)) face.id = rows[at + 17];
  return face;
}
