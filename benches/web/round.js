// Times one contender in the page.

import { FRAME_BYTES } from "./frames.js";
import { OURS } from "./ours.js";
import { PEERS } from "./peers.js";

if (!crossOriginIsolated) throw new Error("the page's clock is too coarse");
let bytes;

export async function fetchFrames() {
  bytes = new Uint8Array(await (await fetch("frames.i420", { cache: "no-store" })).arrayBuffer());
}

/** A tracker needs every frame. A detector gets one in `step`, from `first` on. */
export async function round(name, first, step) {
  const { begin, prepare, find, isTracker } = OURS[name] ?? PEERS[name];
  if (isTracker) [first, step] = [0, 1];
  begin?.();
  const log = [];
  let total = 0;
  for (let frame = first; frame < bytes.length / FRAME_BYTES; frame += step) {
    const input = prepare(bytes.subarray(frame * FRAME_BYTES, (frame + 1) * FRAME_BYTES));
    const start = performance.now();
    const faces = await find(input, frame);
    total += performance.now() - start;
    input.close?.();
    log.push({ frame, faces: faces.map(({ cx, cy, size }) => ({ cx, cy, size })) });
  }
  return { ms: total / log.length, log };
}
