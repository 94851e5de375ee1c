// A video's shots, its doubts, what has been looked at, and scrubbing.

import { goTo } from "./player.js";
import { $, act, clock, onChange, state } from "./state.js";

const canvas = $("timeline");

onChange(() => {
  const { input, frame, times, overview } = state;
  canvas.hidden = $("clock").hidden = input.frames < 2;
  $("play").hidden = !input.is_video;
  $("clock").textContent = input.is_video ? `${clock(times[frame])} · frame ${frame}` : `Page ${frame + 1}`;
  Object.assign(canvas, { width: canvas.clientWidth, height: canvas.clientHeight, ariaValueMax: input.frames - 1, ariaValueNow: frame });
  const pen = canvas.getContext("2d");
  const bars = (colour, top, bottom, spans, least = 1) => {
    pen.fillStyle = getComputedStyle(canvas).getPropertyValue(colour);
    const perFrame = canvas.width / input.frames;
    for (const [first, end] of spans) pen.fillRect(first * perFrame, top * canvas.height, Math.max((end - first) * perFrame, least), (bottom - top) * canvas.height);
  };
  const doubts = (isChecked) => overview.doubts.filter((it) => it.input === input.input && it.is_checked === isChecked).map((it) => [it.frame, it.frame]);
  bars("--line", 0.75, 1, [[0, input.frames]]);
  bars("--spared", 0.75, 1, input.looked_at.map(([first, last]) => [first, last + 1]));
  bars("--quiet", 0, 1, input.shots.slice(1).map((start) => [start, start]));
  bars("--line", 0.2, 0.6, doubts(true), 2);
  bars("--doubt", 0.2, 0.6, doubts(false), 2);
  bars("--accent", 0, 1, [[frame, frame + 1]], 3);
});

// While one frame loads, only the latest place of the pointer waits.
let wanted;
function scrub({ clientX }) {
  const { left, width } = canvas.getBoundingClientRect();
  const isWaiting = wanted !== undefined;
  wanted = Math.floor(((clientX - left) / width) * state.input.frames);
  if (isWaiting) return;
  act(() => {
    const frame = wanted;
    wanted = undefined;
    return goTo(state.input.input, frame);
  });
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  scrub(event);
};
canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && scrub(event);
