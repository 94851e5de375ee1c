// The demo: three averaged faces that circle, grow and turn over a night skyline, without end.

import { newContext } from "./elements.js";
import type { Pose } from "./faceswarm/index.js";
import type { Source } from "./source.js";

const [WIDTH, HEIGHT] = [640, 480];
/** Every motion repeats after this many seconds. */
const PERIOD = 16;
/** After a longer gap, as in a hidden tab, it carries on from where it was. */
const LONGEST_STEP = 0.1;

export async function openDemo(): Promise<Source> {
  const sheet = Object.assign(new Image(), { src: "demo-faces.png" });
  await sheet.decode();
  const [skyline, context] = [drawSkyline(), newContext(WIDTH, HEIGHT)];
  let [time, isPaused] = [0, false];
  let last = performance.now();
  let resume = () => {};

  function draw() {
    context.drawImage(skyline, 0, 0);
    const side = sheet.height;
    poses(time).forEach(({ cx, cy, size, roll }, index) => {
      context.translate(cx, cy);
      context.rotate((roll * Math.PI) / 180);
      // A face is half as wide as its tile.
      context.drawImage(sheet, index * side, 0, side, side, -size, -size, 2 * size, 2 * size);
      context.resetTransform();
    });
    // A canvas puts its drawing off until it is read, which would count as the time to read the frame.
    context.getImageData(0, 0, 1, 1);
  }

  async function nextFrame() {
    await new Promise(requestAnimationFrame);
    if (isPaused) await new Promise<void>((resolve) => (resume = resolve));
    const now = performance.now();
    [time, last] = [time + Math.min((now - last) / 1000, LONGEST_STEP), now];
    draw();
    return time;
  }

  function setPaused(wanted: boolean) {
    isPaused = wanted;
    if (!isPaused) resume();
  }

  draw();
  const motion = { time: () => time, nextFrame, setPaused };
  return { kind: "demo", name: "Demo", element: context.canvas, motion, close() {} };
}

function poses(time: number): Pose[] {
  const turn = time / PERIOD;
  const wave = (cycles: number, phase = 0) => Math.sin(2 * Math.PI * (cycles * turn + phase));
  // They are a third of a turn apart, so that none hides another.
  return [22 * wave(3), 360 * turn, -70 * wave(2)].map((roll, index) => ({
    cx: WIDTH * (0.5 + 0.3 * wave(1, index / 3)),
    cy: HEIGHT * (0.49 + 0.25 * wave(1, index / 3 + 0.25)),
    size: HEIGHT * (0.225 + 0.05 * wave(1, index / 3 + 0.25)),
    roll,
  }));
}

/** Its edges and corners are there to mislead the search. */
function drawSkyline(): HTMLCanvasElement {
  const context = newContext(WIDTH, HEIGHT);
  const sky = context.createLinearGradient(0, 0, 0, HEIGHT);
  ["#101a3a", "#2c3566", "#77527a", "#d98b6c"].forEach((colour, index) =>
    sky.addColorStop(index * 0.29, colour),
  );
  const fill = (style: string | CanvasGradient, ...box: [number, number, number, number]) => {
    context.fillStyle = style;
    context.fillRect(...box);
  };
  let state = 7;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

  fill(sky, 0, 0, WIDTH, HEIGHT);
  for (let star = 0; star < 60; star++) fill("#fff7", random() * WIDTH, random() ** 2 * 240, 1, 1);
  for (const [wall, light, tallest] of [
    ["#3b3357", "#f5c98a33", 170],
    ["#171a2e", "#f5c98aaa", 115],
  ] as const) {
    for (let left = -10; left < WIDTH;) {
      const [columns, top] = [
        3 + Math.floor(random() * 4),
        Math.round(HEIGHT - tallest * (0.4 + 0.6 * random())),
      ];
      fill(wall, left, top, 9 * columns + 5, HEIGHT);
      for (let y = top + 8; y < HEIGHT; y += 12) {
        for (let column = 0; column < columns; column++) {
          if (random() < 0.25) fill(light, left + 5 + 9 * column, y, 4, 5);
        }
      }
      left += 9 * columns + 7;
    }
  }
  return context.canvas;
}
