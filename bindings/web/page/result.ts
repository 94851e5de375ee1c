// What a search of one picture gave.

import type { Pose, TrackedFace } from "./faceswarm/index.js";

export interface Result {
  width: number;
  height: number;
  isMirrored: boolean;
  /** In a photo, the ids count the faces from the surest. */
  faces: TrackedFace[];
  particles: Pose[];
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
