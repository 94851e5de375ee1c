// The buttons and keys, and opening where the user left off.

import { checkFaint, exportCopies, finishJob, mark, putDown, save, spare, trim, undo } from "./corrections.js";
import { nextDoubt, previousDoubt } from "./doubts.js";
import { goTo, peek, scale, skip, step, toPicture, togglePlay, zoom } from "./player.js";
import { beginDraft, chosenBox, cycle, listenToPointer, nudgeDraft } from "./pointing.js";
import { $, act, ask, inputOf, isBusy, loadOverview, onChange, sayError, state } from "./state.js";
import "./timeline.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.5;
const PAN_STEP = 80;

function stepInput(by) {
  const { inputs } = state.overview;
  const next = inputs[inputs.indexOf(state.input) + by];
  return next && goTo(next.input, 0);
}

const BUTTONS = {
  "previous-input": () => stepInput(-1),
  "next-input": () => stepInput(1),
  help: () => $("keys").showModal(),
  undo,
  export: exportCopies,
  "not-a-face": () => mark("not_a_face"),
  spare,
  hide: () => mark("hidden"),
  faint: checkFaint,
  add: () => beginDraft(),
  move: () => beginDraft(chosenBox()),
  "put-down": putDown,
  "start-here": () => trim([state.frame, Number.MAX_SAFE_INTEGER]),
  "end-here": () => trim([0, state.frame]),
  remove: () => save({ do: "remove", id: chosenBox().id }),
  "next-cover": (event) => cycle(event.shiftKey ? -1 : 1),
  "next-doubt": nextDoubt,
  "previous-doubt": previousDoubt,
  play: togglePlay,
  "zoom-in": () => zoom(scale() * ZOOM_STEP),
  "zoom-out": () => zoom(scale() / ZOOM_STEP),
  "zoom-fit": () => zoom(),
};

// Whether a button applies is known only when its turn comes.
const press = (id, event) => act(() => !$(id).hidden && !$(id).disabled && BUTTONS[id](event));

const buttonsByKey = new Map();
for (const id of Object.keys(BUTTONS)) {
  const { keys } = $(id).dataset;
  for (const key of keys === " " ? [keys] : keys.split(" ")) buttonsByKey.set(key, id);
  $(id).onclick = (event) => {
    // Or Space would press it again, and not play.
    if (event.detail) $("stage").focus();
    press(id, event);
  };
}

function arrow([across, down], { altKey, shiftKey }) {
  if (state.draft) return nudgeDraft([across, down], shiftKey);
  if (altKey || down) return $("stage").scrollBy(PAN_STEP * across, PAN_STEP * down);
  if (state.input.frames === 1) return stepInput(across);
  return shiftKey ? skip(across) : step(across);
}

function actionOf(key, event) {
  if (key in ARROWS) return () => arrow(ARROWS[key], event);
  return {
    Home: () => step(-Infinity),
    End: () => step(Infinity),
    Escape: () => ([state.chosen, state.draft] = []),
    1: () => zoom(1),
  }[key];
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const hasCommandKey = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const isTheControls = event.target.matches("select") ? key.length > 1 || key === " " : event.target.matches("button") && [" ", "Enter"].includes(key) && !state.draft;
  if (!state.input || document.querySelector("dialog[open]") || isTheControls || (hasCommandKey && (key !== "z" || event.shiftKey))) return;
  const [button, action] = [hasCommandKey ? "undo" : buttonsByKey.get(key), actionOf(key, event)];
  if (!button && !action && key !== "b") return;
  event.preventDefault();
  if (event.repeat && (isBusy() || !action)) return;
  if (key === "b") peek(true).catch(sayError);
  else if (button) press(button, event);
  else act(action);
});

const stopPeeking = () => state.input && peek(false);
document.addEventListener("keyup", ({ key }) => key.toLowerCase() === "b" && stopPeeking());
addEventListener("blur", stopPeeking);
$("peek").onpointerdown = () => peek(true).catch(sayError);
$("peek").onpointerup = $("peek").onpointerleave = stopPeeking;

$("stage").addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  zoom(scale() * ZOOM_STEP ** (-event.deltaY / 200), toPicture(event));
}, { passive: false });

$("inputs").onchange = ({ target: { value } }) => act(() => goTo(Number(value), 0));
onChange(() => ($("inputs").value = state.input.input));
listenToPointer(() => step(0), putDown);

act(async () => {
  await loadOverview();
  const { inputs, place } = state.overview;
  $("inputs").replaceChildren(...inputs.map(({ name, input }) => new Option(name, input)));
  $("previous-input").hidden = $("next-input").hidden = inputs.length < 2;
  await goTo(...(place && inputOf(place[0]) ? place : [inputs[0].input, 0]));
  if ((await ask("job")).running) await finishJob();
});
