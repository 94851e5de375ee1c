// The particles view, in the colours of the program's window.

import type { Flight, Point } from "./faceswarm/index.js";
import { dot, onFace, type Pen } from "./pen.js";

const [PARTICLE, OWN_BEST, GLOBAL_BEST, WARM_START] = ["#4fe3ff", "#ff7ad9", "#ffe14d", "#ffffff"];
/** Of a trail's opacity, for each iteration of its age. */
const FADING = 0.85;
/** Just outside the square, where the box of a face that has barely moved does not hide them. */
const CORNERS: Point[] = [
  [-0.56, -0.56],
  [0.56, -0.56],
  [0.56, 0.56],
  [-0.56, 0.56],
];

/** `width` is that of a thin line, in the screen's pixels. */
export function drawFlight(pen: Pen, flight: Flight, width: number): void {
  for (const age of new Set(flight.trails.map((trail) => trail.age))) {
    const lines = flight.trails.filter((trail) => trail.age === age).map(({ from, to }) => [from, to]);
    pen.context.globalAlpha = Math.max(FADING ** age, 0.45);
    pen.edged(lines, width, PARTICLE);
  }
  pen.context.globalAlpha = 1;
  const brackets = flight.warmStarts.flatMap((pose) =>
    CORNERS.map(([x, y]) =>
      (
        [
          [0.7 * x, y],
          [x, y],
          [x, 0.7 * y],
        ] as Point[]
      ).map((point) => onFace(pose, point)),
    ),
  );
  pen.edged(brackets, 1.5 * width, WARM_START);
  const { particles, globalBests } = flight;
  pen.stroke(
    particles.map(({ cx, cy, best }) => [[cx, cy], best]),
    0.7 * width,
    `${OWN_BEST}80`,
  );
  pen.edged(
    particles.map(({ best }) => dot(best)),
    3 * width,
    OWN_BEST,
  );
  pen.edged(
    particles.map(({ cx, cy }) => dot([cx, cy])),
    4.5 * width,
    PARTICLE,
  );
  const radius = (8 * width) / pen.scale;
  const ring = ({ cx, cy }: Flight["globalBests"][number]) =>
    Array.from({ length: 17 }, (_, step) => onFace({ cx, cy, size: radius, roll: 22.5 * step }, [1, 0]));
  pen.edged(globalBests.map(ring), 1.6 * width, GLOBAL_BEST);
}
