// What the page knows, and how it talks to the server. Names of files reach the page through textContent only.

export const $ = (id) => document.getElementById(id);
export const stamp = (template) => $(template).content.firstElementChild.cloneNode(true);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const state = {
  overview: undefined, // As the server gave it.
  input: undefined, // One of its inputs, and the times of that one's frames.
  times: [],
  frame: 0,
  things: { covers: [], boxes: [] }, // In this frame, unless it is playing.
  chosen: undefined, // { track } or { box }.
  draft: undefined, // { id, bounds } of a box that is being put down.
  doubt: undefined, // The one last gone to.
  isPlaying: false,
};

const views = [];
export const onChange = (view) => views.push(view);
export const render = () => views.forEach((view) => view());

export async function ask(route, body) {
  const options = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body), keepalive: true };
  const response = await fetch(route, options).catch(() => {
    throw new Error("The editor has stopped. Your changes are saved: run the same command, and open the new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function sayError(error) {
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

// One action at a time, in the order of the keys, so that each finds the screen that the last one left.
let queue = Promise.resolve();
let queued = 0;
export function act(action) {
  document.body.ariaBusy = ++queued > 0;
  queue = queue.then(async () => {
    try {
      sayError();
      await action();
    } catch (error) {
      sayError(error);
    }
    if (state.input) render();
    document.body.ariaBusy = --queued > 0;
  });
}
export const isBusy = () => queued > 0;

export async function loadOverview() {
  state.overview = await ask("overview");
  state.input &&= inputOf(state.input.input);
}

export const inputOf = (number) => state.overview.inputs.find(({ input }) => input === number);
export const shortName = ({ name }) => name.split(/[/\\]/).at(-1);

export function clock(seconds) {
  const hundredths = Math.round(100 * seconds);
  return `${Math.floor(hundredths / 6000)}:${((hundredths % 6000) / 100).toFixed(2).padStart(5, "0")}`;
}
