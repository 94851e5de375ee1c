// Faces to and from the rows of numbers that `src/rows.rs` reads and writes.

import { finite, flag, optionalFinite, optionalId, wrongType } from "./checks.js";
import type { Face, Point, Pose, TrackedFace } from "./face.js";

type GivenFace = Pose & Partial<TrackedFace>;

/** Stands for a field that a face lacks. */
const ABSENT = NaN;
const POSE_ROW = 4;
const FACE_ROW = 20;

export function posesFrom(rows: Float32Array): Pose[] {
  return Array.from({ length: rows.length / POSE_ROW }, (_, index) => poseAt(rows, index * POSE_ROW));
}

export function facesFrom(rows: Float64Array): Face[] {
  return Array.from({ length: rows.length / FACE_ROW }, (_, index) => faceAt(rows, index * FACE_ROW));
}

function poseAt(rows: Float32Array | Float64Array, at: number): Pose {
  return { cx: rows[at], cy: rows[at + 1], size: rows[at + 2], roll: rows[at + 3] };
}

function faceAt(rows: Float64Array, at: number): Face {
  const face = poseAt(rows, at) as TrackedFace;
  const has = (field: number) => !Number.isNaN(rows[at + field]);
  const point = (field: number): Point => [rows[at + field], rows[at + field + 1]];
  face.score = rows[at + 4];
  if (has(5)) face.yaw = rows[at + 5];
  if (has(6)) face.pitch = rows[at + 6];
  if (has(7)) face.landmarks = [point(7), point(9), point(11), point(13), point(15)];
  if (has(17)) face.id = rows[at + 17];
  if (has(18)) face.person = rows[at + 18];
  if (rows[at + 19]) face.followed = true;
  return face;
}

export function rowsOf(faces: readonly GivenFace[]): Float64Array {
  if (!Array.isArray(faces)) throw wrongType("faces", faces, "an array");
  return Float64Array.from([...faces].flatMap((face, index) => rowOf(`faces[${index}]`, face)));
}

/** The core passes over a face without an id, which would hide the mistake of giving it a detector's. */
export function rowsOfTracked(faces: readonly TrackedFace[]): Float64Array {
  const [rows, index] = [rowsOf(faces), faces.findIndex((face) => typeof face.id !== "number")];
  if (index >= 0) throw new TypeError(`faces[${index}] has no id; pass a tracker's faces`);
  return rows;
}

function rowOf(name: string, face: GivenFace): number[] {
  if (Object(face) !== face) throw wrongType(name, face, "a face");
  return [
    ...(["cx", "cy", "size", "roll"] as const).map((field) => finite(`${name}.${field}`, face[field])),
    optionalFinite(`${name}.score`, face.score) ?? 1,
    ...(["yaw", "pitch"] as const).map((field) => optionalFinite(`${name}.${field}`, face[field]) ?? ABSENT),
    ...pointsOf(`${name}.landmarks`, face.landmarks),
    ...(["id", "person"] as const).map((field) => optionalId(`${name}.${field}`, face[field]) ?? ABSENT),
    Number(flag(`${name}.followed`, face.followed)),
  ];
}

function pointsOf(name: string, landmarks: Face["landmarks"]): number[] {
  if (landmarks === undefined) return Array(10).fill(ABSENT);
  const values = Array.isArray(landmarks) ? landmarks.flat() : [];
  if (values.length !== 10) throw wrongType(name, landmarks, "five [x, y]");
  return values.map((value) => finite(name, value));
}
