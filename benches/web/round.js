// Times one contender in the page, in the way that the core's `tracking` benchmark times native code.

import { FRAME_BYTES } from "./frames.js";
import { OURS } from "./ours.js";
import { PEERS } from "./peers.js";

if (!crossOriginIsolated) throw new Error("the page's clock is too coarse");
/** A frame is copied here first, since one that has just been decoded is in the cache. */
const decoded = new Uint8Array(FRAME_BYTES);
let bytes;

export async function fetchFrames() {
  bytes = new Uint8Array(await (await fetch("frames.i420", { cache: "no-store" })).arrayBuffer());
}

/** Each frame counts with its best time of the passes. A tracker gets every frame, a detector one in `step`. */
export async function round(name, passes, first, step) {
  const { begin, prepare, find, isTracker } = OURS[name] ?? PEERS[name];
  if (isTracker) [first, step] = [0, 1];
  const lines = new Map();
  for (let pass = 0; pass < passes; pass++) {
    begin?.();
    for (let frame = first; frame < bytes.length / FRAME_BYTES; frame += step) {
      decoded.set(bytes.subarray(frame * FRAME_BYTES, (frame + 1) * FRAME_BYTES));
      const input = prepare(decoded);
      const start = performance.now();
      const faces = await find(input, frame);
      const ms = Math.min(performance.now() - start, lines.get(frame)?.ms ?? Infinity);
      input.close?.();
      lines.set(frame, { frame, ms, faces: faces.map(({ cx, cy, size }) => ({ cx, cy, size })) });
    }
  }
  const log = [...lines.values()];
  return { ms: log.reduce((sum, { ms }) => sum + ms, 0) / log.length, log };
}
