// What can be done with what is chosen, and the export. Each change is saved before it is shown.

import { goTo, repaint, saveLook } from "./player.js";
import { chosenBox, chosenCover, doubtHere } from "./pointing.js";
import { $, ask, clamp, clock, count, inputOf, loadOverview, onChange, shortName, stamp, state } from "./state.js";

const POLL_MS = 60;
const QUICK_MS = 300; // A job that takes no longer shows no progress.

async function refresh() {
  await saveLook();
  await loadOverview();
  await repaint();
}

export async function save(entry) {
  await ask("entry", entry);
  await refresh();
}

export const mark = (mark, tracks = [chosenCover().track]) => save({ do: "mark", tracks, mark });
export const trim = (frames) => save({ do: "trim", id: chosenBox().id, frames });
const faintTracks = () => state.things.covers.filter((cover) => !cover.is_sure && cover.mark === "hidden").map(({ track }) => track);

// It goes to where the change was, so that nothing is undone out of sight.
export async function undo() {
  const [input, frames] = state.overview.last_change ?? [];
  await save({ do: "undo" });
  if (inputOf(input)) await goTo(input, clamp(input === state.input.input ? state.frame : 0, ...frames));
}

function showDialog(id) {
  $(id).returnValue = "";
  $(id).showModal();
  return new Promise((done) => ($(id).onclose = () => done($(id).returnValue)));
}

// Nothing is uncovered unseen: the user ticks the tracks that are to get the mark.
async function offer(newMark, offers, title, confirmation, like) {
  [$("offers-title").textContent, $("confirm").textContent] = [title, confirmation];
  $("offered-like").hidden = like === undefined;
  if (like !== undefined) $("offered-like").src = `portrait/${like}`;
  $("offered").replaceChildren(...offers.map(offerCard));
  const isConfirmed = await showDialog("offers");
  const ticked = [...$("offered").querySelectorAll(":checked")].map(({ value }) => Number(value));
  if (isConfirmed && ticked.length) await mark(newMark, ticked);
}

export async function spare() {
  const { track } = chosenCover();
  await mark("spared");
  const offers = await ask(`alike/${track}`);
  if (offers.length) await offer("spared", offers, "Is this the same person?", "Spare the ticked ones", track);
}

export function checkFaint() {
  const offers = faintTracks().map((track) => ({ track, input: state.input.input }));
  return offer("not_a_face", offers, "Which of these are not faces?", "Lift the ticked covers");
}

function offerCard({ track, input: number, time }) {
  const [card, input] = [stamp("offer"), inputOf(number)];
  card.querySelector("img").src = `portrait/${track}`;
  card.querySelector("input").value = track;
  card.querySelector(".where").textContent = [input !== state.input && shortName(input), input.is_video && clock(time)].filter(Boolean).join(" ");
  return card;
}

export async function putDown() {
  const { id, bounds } = state.draft;
  state.draft = undefined;
  await ask("job", { do: "place", id, input: state.input.input, frame: state.frame, bounds });
  await finishJob();
  state.chosen = { box: id ?? state.things.boxes.at(-1).id };
}

export async function exportCopies() {
  state.isPlaying = false;
  await ask("job", { do: "export" });
  await finishJob();
}

// Also for one that was under way when the page was opened.
export async function finishJob() {
  const started = performance.now();
  let status;
  try {
    while ((status = await ask("job")).running) {
      const isExport = status.running === "export";
      $("working-title").textContent = isExport ? `Exporting ${status.step}` : "Carrying the box through the shot";
      $("progress").value = status.done;
      $("enough").hidden = isExport;
      if (!$("working").open && performance.now() - started > QUICK_MS) $("working").showModal();
      await new Promise((done) => setTimeout(done, POLL_MS));
    }
  } finally {
    $("working").close();
  }
  await refresh();
  if (status.error) throw new Error(status.error);
  if (status.report) await showReport(status.report);
}

async function showReport({ lines, is_whole }) {
  const left = state.overview.doubts.filter(({ is_checked }) => !is_checked).length;
  $("exported-title").textContent = is_whole ? "Exported" : "Not everything was exported";
  $("exported-words").textContent = `With ${count(state.overview.corrections, "correction")}. ${left ? `You have not looked at ${count(left, "doubt")}.` : "You have looked at every doubt."}`;
  $("exported-lines").replaceChildren(...lines.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  if ((await showDialog("exported")) !== "quit") return;
  await saveLook();
  await ask("job", { do: "quit" });
  state.input = undefined;
  document.body.replaceChildren(Object.assign(document.createElement("main"), { className: "narrow", textContent: "The editor has ended, and its previews are gone. You can close this tab." }));
}

const COVER_WORDS = {
  hidden: ["Hidden", "A choice holds for its whole track."],
  spared: ["Spared", "This person shows, and other covers keep off them."],
  not_a_face: ["Not a face", "It has no cover. Its neighbours' covers stay whole."],
};

function words(cover, box) {
  const doubt = doubtHere();
  if (state.draft) return ["A box", "The arrows move it, and with Shift they size it."];
  if (doubt && !box && (!cover || cover.track === doubt.track)) return state.overview.kinds.find(([kind]) => kind === doubt.kind)?.slice(1) ?? ["Settled", ""];
  if (box) return ["Your box", state.input.is_video ? "Drag it where it has slipped, in any frame." : "Drag it to move it."];
  if (cover) return [`${COVER_WORDS[cover.mark][0]}: track ${cover.track}`, COVER_WORDS[cover.mark][1]];
  return ["Point at something", "Click a cover to lift it. Drag a box over a missed face or a badge."];
}

onChange(() => {
  const { draft, overview, input } = state;
  const [cover, box] = draft ? [] : [chosenCover(), chosenBox()];
  const faint = input.is_video || draft || cover || box ? 0 : faintTracks().length;
  [$("pointed-title").textContent, $("pointed-words").textContent] = words(cover, box);
  const offered = {
    "not-a-face": cover && cover.mark !== "not_a_face",
    spare: cover && cover.mark !== "spared",
    hide: cover && cover.mark !== "hidden",
    move: box,
    remove: box,
    "start-here": box && input.is_video,
    "end-here": box && input.is_video,
    "put-down": draft,
    add: !draft,
    "next-cover": !draft,
    faint,
  };
  for (const [id, isOffered] of Object.entries(offered)) $(id).hidden = !isOffered;
  $("faint-words").textContent = `Check ${count(faint, "dotted cover")}`;
  $("undo").disabled = !overview.corrections;
  $("saved").textContent = `${count(overview.corrections, "correction")}, ${overview.is_exported ? "exported" : `saved in ${overview.edits_file}`}`;
});

$("working").oncancel = (event) => event.preventDefault();
$("tick-all").onclick = () => $("offered").querySelectorAll("input").forEach((box) => (box.checked = true));
$("enough").onclick = () => ask("enough", {});
