// Lines that are given in a picture's pixels, and drawn at the screen's resolution.

import type { Point, Pose } from "./faceswarm/index.js";

export const RADIANS = Math.PI / 180;

export class Pen {
  /** Screen pixels for each of the picture's. */
  readonly scale: number;
  #corner: Point;

  /** For a picture of this size, fitted in the middle of the canvas. */
  constructor(
    readonly context: CanvasRenderingContext2D,
    width: number,
    height: number,
  ) {
    const { clientWidth, clientHeight } = context.canvas;
    this.scale = Math.min(clientWidth / width, clientHeight / height);
    this.#corner = [(clientWidth - this.scale * width) / 2, (clientHeight - this.scale * height) / 2];
    Object.assign(context, {
      lineCap: "round",
      lineJoin: "round",
      textAlign: "center",
      textBaseline: "middle",
    });
  }

  /** `lineWidth` is in the screen's pixels. */
  stroke(lines: Point[][], lineWidth: number, strokeStyle: string): void {
    const context = Object.assign(this.context, { lineWidth, strokeStyle });
    context.beginPath();
    for (const [first, ...rest] of lines) {
      context.moveTo(...this.onScreen(first));
      for (const point of rest) context.lineTo(...this.onScreen(point));
    }
    context.stroke();
  }

  /** A dark edge keeps the lines visible on any background. */
  edged(lines: Point[][], lineWidth: number, colour: string): void {
    this.stroke(lines, lineWidth + 2, "#0005");
    this.stroke(lines, lineWidth, colour);
  }

  onScreen([x, y]: Point): Point {
    const [left, top] = this.#corner;
    return [left + this.scale * (x + 0.5), top + this.scale * (y + 0.5)];
  }
}

/** A point of the upright face, whose square runs from −0.5 to 0.5, in the picture. */
export function onFace({ cx, cy, size, roll }: Pose, [right, down]: Point): Point {
  const [sin, cos] = [Math.sin(roll * RADIANS), Math.cos(roll * RADIANS)];
  return [cx + size * (right * cos - down * sin), cy + size * (right * sin + down * cos)];
}

/** A canvas draws nothing for a line of no length. */
export function dot([x, y]: Point): Point[] {
  return [
    [x, y],
    [x + 0.1, y],
  ];
}
