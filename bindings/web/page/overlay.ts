// The marks over the picture, drawn at the screen's resolution.

import type { Point, Pose } from "./faceswarm/index.js";
import { colourOf, type Result } from "./result.js";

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
const PARTICLE_COLOUR = "#9ff5ff";
/** A frame has few particles, so those of the last frames fade out. */
const TRAIL_FRAMES = 12;
const RADIANS = Math.PI / 180;

export class Overlay {
  #context: CanvasRenderingContext2D;
  #result?: Result;
  #trail: Pose[][] = [];
  #showsParticles = true;
  /** Screen pixels for each of the picture's, and where its corner is. */
  #fit = { scale: 1, left: 0, top: 0 };

  constructor(canvas: HTMLCanvasElement) {
    this.#context = canvas.getContext("2d")!;
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  set showsParticles(wanted: boolean) {
    this.#showsParticles = wanted;
    this.#draw();
  }

  /** With no result, it clears the marks. */
  show(result?: Result): void {
    this.#result = result;
    this.#trail = result ? [result.particles, ...this.#trail].slice(0, TRAIL_FRAMES) : [];
    this.#draw();
  }

  #draw(): void {
    const [context, result] = [this.#context, this.#result];
    const { canvas } = context;
    const { clientWidth, clientHeight } = canvas;
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, clientWidth + 1, clientHeight + 1);
    if (!result) return;

    const scale = Math.min(clientWidth / result.width, clientHeight / result.height);
    this.#fit = {
      scale,
      left: (clientWidth - scale * result.width) / 2,
      top: (clientHeight - scale * result.height) / 2,
    };
    Object.assign(context, {
      lineCap: "round",
      lineJoin: "round",
      textAlign: "center",
      textBaseline: "middle",
    });
    if (this.#showsParticles) this.#drawParticles(Math.min(1, 0.4 + clientWidth / 1200));
    for (const face of result.faces) this.#drawFace(face);
  }

  /** A particle's tail shows which way is up for it, and how large a face it looks for. */
  #drawParticles(pen: number): void {
    this.#trail.forEach((particles, age) => {
      this.#context.globalAlpha = 1 - age / TRAIL_FRAMES;
      const tails = particles.map((pose) => [this.#onFace(pose, [0, 0]), this.#onFace(pose, [0, -0.1])]);
      this.#stroke(tails, 0.6 * pen, PARTICLE_COLOUR);
      this.#stroke(
        tails.map(([centre]) => dot(centre)),
        3.5 * pen,
        PARTICLE_COLOUR,
      );
    });
    this.#context.globalAlpha = 1;
  }

  #drawFace(face: Result["faces"][number]): void {
    const [colour, side] = [colourOf(face.id), face.size * this.#fit.scale];
    const pen = Math.min(Math.max(side / 45, 1.25), 3);
    const lines = [OUTLINE.map((point) => this.#onFace(face, point))];
    // A followed head's landmarks and direction are only the last detection's.
    const landmarks = face.followed ? undefined : face.landmarks;
    if (landmarks && face.yaw !== undefined && face.pitch !== undefined) {
      const [[cx, cy], yaw, pitch] = [landmarks[2], face.yaw * RADIANS, face.pitch * RADIANS];
      const tip: Point = [STICK_LENGTH * Math.sin(yaw) * Math.cos(pitch), -STICK_LENGTH * Math.sin(pitch)];
      lines.push([this.#onScreen([cx, cy]), this.#onFace({ ...face, cx, cy }, tip)]);
    }
    this.#context.setLineDash(face.followed ? DASH.map((length) => length * pen) : []);
    // A dark edge keeps the line visible on any background.
    this.#stroke(lines, pen + 2, "#0005");
    this.#stroke(lines, pen, colour);
    this.#context.setLineDash([]);
    this.#stroke(
      (landmarks ?? []).map((point) => dot(this.#onScreen(point))),
      Math.min(side / 24, 2 * pen),
      colour,
    );

    // The table has the numbers of faces that a label would hide.
    if (side < 20) return;
    const [text, height] = [String(face.id), Math.min(Math.max(side / 5.5, 13), 24)];
    const [x, y] = this.#onFace(face, [0, 0.5 + Math.max(0, height / side - 0.2)]);
    const reach = 0.2 * height * text.length;
    this.#stroke(
      [
        [
          [x - reach, y],
          [x + reach, y],
        ],
      ],
      height,
      colour,
    );
    Object.assign(this.#context, {
      font: `700 ${0.68 * height}px system-ui, sans-serif`,
      fillStyle: "#0b0f17",
    });
    this.#context.fillText(text, x, y + 0.04 * height);
  }

  #stroke(lines: Point[][], lineWidth: number, strokeStyle: string): void {
    const context = Object.assign(this.#context, { lineWidth, strokeStyle });
    context.beginPath();
    for (const [first, ...rest] of lines) {
      context.moveTo(...first);
      for (const point of rest) context.lineTo(...point);
    }
    context.stroke();
  }

  /** A point of the upright face, whose square runs from −0.5 to 0.5. */
  #onFace({ cx, cy, size, roll }: Pose, [right, down]: Point): Point {
    const [sin, cos] = [Math.sin(roll * RADIANS), Math.cos(roll * RADIANS)];
    return this.#onScreen([cx + size * (right * cos - down * sin), cy + size * (right * sin + down * cos)]);
  }

  #onScreen([x, y]: Point): Point {
    const [{ scale, left, top }, { width, isMirrored }] = [this.#fit, this.#result!];
    return [left + scale * (isMirrored ? width - 0.5 - x : x + 0.5), top + scale * (y + 0.5)];
  }
}

/** A canvas draws nothing for a line of no length. */
function dot([x, y]: Point): Point[] {
  return [
    [x, y],
    [x + 0.01, y],
  ];
}
