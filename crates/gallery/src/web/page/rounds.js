// The rounds of a search from memory.

import { visit } from "./address.js";
import { $, act, ask, count, faceCard, pressed, show, toggles } from "./shell.js";

let view; // The round on show, as the server gave it.
let lastChosen; // The number of the face whose "That's them" was pressed.

// The server hears of marks with "Next round". The tab keeps them from the click on, through reload and undo.
const markKey = ({ search }, id) => `${location.pathname}${search}/${id}`;
export const marksOf = (round) => round.shown.filter((id) => JSON.parse(sessionStorage.getItem(markKey(round, id))) ?? round.marked.includes(id));

export const readable = (name) => name.replaceAll("_", " ");
export const listed = (memories) => Object.entries(memories).map(([name, yes]) => (yes ? "" : "no ") + readable(name)).join(", ");

// The server ignores a step from a round that the search has left, as it has when another tab went on.
async function step(route) {
  showRound(await ask(route, { search: view.search, round: view.round, marked: pressed($("faces")) }));
}

function filterWords({ state, last_round }) {
  const filter = listed(view.memories);
  return {
    none: "",
    on: `Best guesses for: ${filter}. Some will not fit, as the classifier makes mistakes. The filter lifts after round ${last_round}.`,
    expired: `The filter (${filter}) lifted after round ${last_round}, in case it was wrong. Any face may appear now.`,
    exhausted: `The filter (${filter}) has lifted: too few unseen faces seem to fit it. Any that are left come first.`,
  }[state];
}

export function showRound(round) {
  view = round;
  const over = !view.shown.length;
  $("round-title").textContent = over ? "No faces left" : `Round ${view.round}`;
  $("progress").textContent = `${(view.passed + view.shown.length).toLocaleString("en")} of ${count(view.faces, "face")} seen`;
  $("filter").textContent = over ? "" : filterWords(view.filter);
  $("filter").classList.toggle("lifted", view.filter.state !== "on");
  $("faces").replaceChildren(...view.shown.map(roundCard));
  $("undo").disabled = view.round === 1;
  $("next").disabled = $("hint").hidden = over;
  $("no-more").hidden = !over;
  showMarks();
  const faces = [...$("faces").querySelectorAll(".face")];
  show(["rounds"], faces[view.shown.indexOf(lastChosen)] ?? faces[0] ?? $("undo"));
  lastChosen = undefined;
}

function roundCard(id, place) {
  const [card, face] = faceCard("round-card", id, place);
  face.setAttribute("aria-label", `Face ${place + 1} resembles them`);
  toggles(face, () => {
    sessionStorage.setItem(markKey(view, id), face.getAttribute("aria-pressed"));
    showMarks();
  });
  face.setAttribute("aria-pressed", marksOf(view).includes(id));
  card.querySelector(".them").onclick = () => {
    lastChosen = id;
    visit({ search: view.search, face: id });
  };
  return card;
}

function showMarks() {
  $("next-words").textContent = `Next round (${pressed($("faces")).length || "none"} marked)`;
}

$("next").onclick = () => act(() => step("next"));
$("undo").onclick = () => act(() => step("undo"));
