// The marks over the picture, drawn at the screen's resolution.

import type { Point, TrackedFace } from "./faceswarm/index.js";
import { dot, onFace, Pen, RADIANS } from "./pen.js";
import { colourOf, type Marks } from "./result.js";
import { drawFlight } from "./swarm-view.js";

/** A square with a peak on top, in face sizes. */
const OUTLINE: Point[] = [
  [-0.5, -0.5],
  [-0.1, -0.5],
  [0, -0.61],
  [0.1, -0.5],
  [0.5, -0.5],
  [0.5, 0.5],
  [-0.5, 0.5],
  [-0.5, -0.5],
];
/** A stroke and a gap, in pen widths. */
const DASH = [3, 4];
const STICK_LENGTH = 0.6;

export class Overlay {
  #context: CanvasRenderingContext2D;
  #marks?: Marks;

  constructor(canvas: HTMLCanvasElement) {
    this.#context = canvas.getContext("2d")!;
    new ResizeObserver(() => this.show(this.#marks)).observe(canvas);
  }

  /** With no marks, it clears them. */
  show(marks?: Marks): void {
    this.#marks = marks;
    const context = this.#context;
    const { canvas } = context;
    const { clientWidth, clientHeight } = canvas;
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, clientWidth + 1, clientHeight + 1);
    if (!marks) return;

    const pen = new Pen(context, marks.width, marks.height);
    if (marks.flight) drawFlight(pen, marks.flight, Math.min(1.1, 0.4 + clientWidth / 1000));
    for (const face of marks.faces) drawFace(pen, face);
  }
}

function drawFace(pen: Pen, face: TrackedFace): void {
  const [{ context }, colour, side] = [pen, colourOf(face.id), face.size * pen.scale];
  const width = Math.min(Math.max(side / 45, 1.25), 3);
  const lines = [OUTLINE.map((point) => onFace(face, point))];
  // A followed head's landmarks and direction are only the last detection's.
  const landmarks = face.followed ? undefined : face.landmarks;
  if (landmarks && face.yaw !== undefined && face.pitch !== undefined) {
    const [[cx, cy], yaw, pitch] = [landmarks[2], face.yaw * RADIANS, face.pitch * RADIANS];
    const tip: Point = [STICK_LENGTH * Math.sin(yaw) * Math.cos(pitch), -STICK_LENGTH * Math.sin(pitch)];
    lines.push([[cx, cy], onFace({ ...face, cx, cy }, tip)]);
  }
  context.setLineDash(face.followed ? DASH.map((length) => length * width) : []);
  pen.edged(lines, width, colour);
  context.setLineDash([]);
  pen.stroke((landmarks ?? []).map(dot), Math.min(side / 24, 2 * width), colour);

  // The table has the numbers of faces that a label would hide.
  if (side < 20) return;
  const [text, height] = [String(face.id), Math.min(Math.max(side / 5.5, 13), 24)];
  const [x, y] = onFace(face, [0, 0.5 + Math.max(0, height / side - 0.2)]);
  const reach = (0.2 * height * text.length) / pen.scale;
  pen.stroke(
    [
      [
        [x - reach, y],
        [x + reach, y],
      ],
    ],
    height,
    colour,
  );
  Object.assign(context, { font: `700 ${0.68 * height}px system-ui, sans-serif`, fillStyle: "#0b0f17" });
  context.fillText(text, ...pen.onScreen([x, y + (0.04 * height) / pen.scale]));
}
