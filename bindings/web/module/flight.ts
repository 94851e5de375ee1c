// What the swarms did in one search, to be drawn. `src/rows.rs` is the other side.

import { whole } from "./checks.js";
import type { Point, Pose } from "./face.js";

export interface Flight {
  /** How many the longest swarm flew. */
  iterations: number;
  /** Whether a swarm flew only to be seen, since its warm start was good enough. Its places are not counted. */
  isForShow: boolean;
  /** The particles' moves, each with how many iterations ago it ended. */
  trails: { from: Point; to: Point; age: number }[];
  /** Each with the best place that it has seen. */
  particles: (Pose & { best: Point })[];
  /** The best that each swarm has seen. */
  globalBests: Pose[];
  /** Where swarms started from the last frame. */
  warmStarts: Pose[];
}

const MARK_ROW = 7;
const LAST_ITERATION = 2 ** 32 - 1;

/** @internal */
export function flightOf(
  searcher: { flight(iteration: number): Float32Array },
  iteration = LAST_ITERATION,
): Flight {
  const rows = searcher.flight(whole("iteration", iteration, 0, LAST_ITERATION));
  const [iterations, isForShow] = [rows[0], rows[1] === 1];
  const flight: Flight = {
    iterations,
    isForShow,
    trails: [],
    particles: [],
    globalBests: [],
    warmStarts: [],
  };
  for (let at = 2; at < rows.length; at += MARK_ROW) {
    const [kind, cx, cy, size, roll, x, y] = rows.subarray(at, at + MARK_ROW);
    if (kind === 0) flight.trails.push({ from: [x, y], to: [cx, cy], age: size });
    else if (kind === 1) flight.particles.push({ cx, cy, size, roll, best: [x, y] });
    else flight[kind === 2 ? "globalBests" : "warmStarts"].push({ cx, cy, size, roll });
  }
  return flight;
}
