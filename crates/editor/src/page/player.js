// The picture: going to a frame, playing, zooming, and what lies beneath.
// The server paints each frame, so what is shown is what will be exported.

import { $, act, ask, clamp, inputOf, onChange, render, sayError, state } from "./state.js";

const FRAMES_AHEAD = 6;
const SAVE_LOOK_MS = 1000;
const MOST_SCALE = 16;

let pictures = {}; // The result, and once it has been asked for the original.
let isPeeking = false;
let chosenScale; // Screen pixels for each of the picture's, unless it is fitted to the window.
let version = Date.now(); // A browser reuses a picture whose address it has seen.
let look; // The frames looked at in a row, and not yet saved.

async function load(kind, input, frame) {
  const image = new Image();
  image.src = `${kind}/${input}/${frame}?${version}`;
  // Asking again gives the reason.
  await image.decode().catch(() => ask(`frame/${input}/${frame}`).then(() => Promise.reject(new Error("The browser cannot show this frame."))));
  return image;
}

export const pictureSize = () => [pictures.result.naturalWidth, pictures.result.naturalHeight];
const fitted = () => Math.min($("view").clientWidth / pictureSize()[0], $("view").clientHeight / pictureSize()[1]);
export const scale = () => chosenScale ?? fitted();

function showPicture() {
  const image = (isPeeking && pictures.original) || pictures.result;
  if (image !== $("picture")) $("picture").replaceWith(Object.assign(image, { id: "picture", alt: "The frame" }));
  $("beneath").hidden = image === pictures.result;
  const [width, height] = pictureSize();
  Object.assign($("sheet").style, { width: `${Math.floor(width * scale())}px`, height: `${Math.floor(height * scale())}px` });
  $("zoom-fit").textContent = `${Math.round(100 * scale())}%`;
  $("play-words").textContent = state.isPlaying ? "Pause" : "Play";
}
onChange(showPicture);

async function loadFrame(input, frame) {
  const [result, original] = await Promise.all([load("result", input, frame), isPeeking && load("original", input, frame)]);
  return { result, original };
}

export async function goTo(number, wanted) {
  state.isPlaying = false;
  const input = inputOf(number);
  const frame = clamp(wanted, 0, input.frames - 1);
  const isOther = number !== state.input?.input;
  const [loaded, things, times] = await Promise.all([loadFrame(number, frame), ask(`frame/${number}/${frame}`), isOther ? ask(`times/${number}`) : state.times]);
  if (isOther) [chosenScale, state.chosen] = [];
  pictures = loaded;
  Object.assign(state, { input, frame, things, times, draft: undefined });
  noteLook();
  render();
}

// After a correction.
export function repaint() {
  version += 1;
  return goTo(state.input.input, state.frame);
}

export const step = (frames) => goTo(state.input.input, state.frame + frames);

export function skip(seconds) {
  const next = state.times.findIndex((time) => time >= state.times[state.frame] + seconds);
  return goTo(state.input.input, next < 0 ? Infinity : next);
}

export async function togglePlay() {
  if (state.isPlaying) return step(0);
  if (state.frame === state.input.frames - 1) await step(-Infinity);
  Object.assign(state, { isPlaying: {}, things: { covers: [], boxes: [] }, draft: undefined });
  play(state.isPlaying).catch((error) => {
    state.isPlaying = false;
    sayError(error);
  });
}

// It slows down sooner than skip a frame, in which a face might show.
async function play(turn) {
  const { input: { input, frames }, times } = state;
  const ahead = [];
  let due = performance.now();
  for (let frame = state.frame + 1, next = frame; frame < frames; frame++) {
    while (next < frames && ahead.length < FRAMES_AHEAD) ahead.push(loadFrame(input, next++));
    due = Math.max(due + 1000 * Math.min(times[frame] - times[frame - 1], 1), performance.now());
    const loaded = await ahead.shift();
    await new Promise((done) => setTimeout(done, due - performance.now()));
    if (state.isPlaying !== turn) return;
    [pictures, state.frame] = [loaded, frame];
    noteLook();
    render();
  }
  act(() => step(0));
}

export async function peek(isOn) {
  isPeeking = isOn;
  const shown = pictures;
  if (isOn) shown.original ||= await load("original", state.input.input, state.frame);
  showPicture();
}

// It keeps `centre`, or else the middle of the view, in the middle. With no scale it fits the window.
export function zoom(wanted, centre = viewCentre()) {
  chosenScale = wanted && clamp(wanted, Math.min(fitted(), 1), MOST_SCALE);
  showPicture();
  $("stage").scrollTo(centre[0] * scale() - $("stage").clientWidth / 2, centre[1] * scale() - $("stage").clientHeight / 2);
}

// Near enough for something of this size to be judged.
export const zoomTo = ([cx, cy, size]) => zoom(Math.min(96 / size, 4) > fitted() ? Math.min(96 / size, 4) : undefined, [cx, cy]);

export function toPicture({ clientX, clientY }) {
  const { left, top } = $("sheet").getBoundingClientRect();
  return [(clientX - left) / scale() - 0.5, (clientY - top) / scale() - 0.5];
}

export function viewCentre() {
  const { left, top } = $("stage").getBoundingClientRect();
  return toPicture({ clientX: left + $("stage").clientWidth / 2, clientY: top + $("stage").clientHeight / 2 });
}

function noteLook() {
  const { input: { input, looked_at }, frame } = state;
  if (look && (look.input !== input || Math.abs(frame - look.at) > 1)) saveLook();
  if (!look) setTimeout(saveLook, SAVE_LOOK_MS);
  look ??= { do: "look", input, frames: [frame, frame] };
  Object.assign(look.frames, [Math.min(look.frames[0], frame), Math.max(look.frames[1], frame)]);
  look.at = frame;
  if (looked_at.at(-1) !== look.frames) looked_at.push(look.frames);
}

export function saveLook() {
  const saved = look && ask("entry", look).catch(sayError);
  look = undefined;
  return saved;
}

addEventListener("pagehide", saveLook);
addEventListener("resize", () => state.input && render());
