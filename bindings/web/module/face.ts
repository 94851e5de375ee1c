// Faces as plain objects, with the log's fields.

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
  /** A number that the tracks of one person share, from `People` only. Absent until it is known. */
  person?: number;
  /**
   * Present when no face was detected in this frame, and the head was followed by its look. `score` is then 0, and
   * the landmarks, yaw and pitch are the last detection's, moved with the square.
   */
  followed?: boolean;
}
