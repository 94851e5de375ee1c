// The first screen, the rounds, and the address.
//
// The server keeps each search, and the address says what is on show: nothing after the slash for the first
// screen, #search=3 for a search, #photo=0 for a face in a photo, and either with &face=12 for a stored face.
// So reload and Back lose nothing but the photo.

import { searchPhoto, showPhotoFace, showStoredFace } from "./found.js";
import { $, act, ask, count, enqueue, faceCard, show, stamp } from "./shell.js";

let view; // The round on show, as the server gave it.
let lastChosen; // The number of the face whose "That's them" was pressed.

const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function setAddress(place) {
  const hash = new URLSearchParams(place).toString();
  history.pushState(null, "", hash ? `#${hash}` : location.pathname);
}

// The address changes only once the place is on show, so a failure leaves the two in step.
async function go(place) {
  await showPlace(place);
  setAddress(place);
}

async function showPlace({ search, photo, face }) {
  const visit = (change) => act(() => go({ ...address(), ...change }));
  if (face) await showStoredFace(face, visit);
  else if (photo !== undefined) showPhotoFace(Number(photo), visit);
  else return search ? showRound(await ask(`search/${Number(search)}`)) : showStart();
  $("back").hidden = !face;
  $("back-words").textContent = search ? "Back to the search" : "Back to your photo";
}

// The photo may come while another action is under way, and is not to be lost.
function startFromPhoto([file, ...others]) {
  if (!file) return;
  enqueue(async () => {
    if (others.length) throw new Error("Drop one photo at a time.");
    await searchPhoto(file);
    await go({ photo: 0 });
  });
}

async function showAddress() {
  try {
    await showPlace(address());
  } catch (error) {
    if (error.isGone) {
      history.replaceState(null, "", location.pathname);
      await showStart();
    }
    throw error;
  }
}

// The server hears of marks with "Next round". The tab keeps them from the click on, through reload and undo.
const markKey = (id) => `${location.pathname}${view.search}/${id}`;
const wasMarked = (id) => JSON.parse(sessionStorage.getItem(markKey(id))) ?? view.marked.includes(id);

const readable = (name) => name.replaceAll("_", " ");
const listed = (memories) => Object.entries(memories).map(([name, yes]) => (yes ? "" : "no ") + readable(name)).join(", ");
const shellWord = (text) => (/^[\w./:\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

async function showSummary() {
  const gallery = await ask("gallery");
  $("summary").textContent = `${count(gallery.faces, "face")} in ${gallery.path}`;
  return gallery;
}

async function showStart() {
  const gallery = await showSummary();
  for (const flag of document.querySelectorAll(".gallery-flag")) {
    flag.textContent = `--gallery ${shellWord(gallery.path)}`;
  }
  $("classes").replaceChildren(...gallery.classes.map(classRow));
  const worthOffering = gallery.searches.filter(({ round }, place) => place === 0 || round > 1);
  $("open-searches").replaceChildren(...worthOffering.map(openSearchRow));
  show(gallery.faces ? "setup" : "empty");
}

function openSearchRow({ search, round, memories }, place) {
  const row = stamp("open-search");
  const filter = listed(memories) && ` (${listed(memories)})`;
  row.firstElementChild.textContent = `${place ? "An earlier" : "Your last"} search${filter} is kept at round ${round}.`;
  row.lastElementChild.onclick = () => act(() => go({ search }));
  return row;
}

function classRow(name) {
  const row = stamp("class-row");
  row.querySelector(".class-name").textContent = readable(name);
  row.setAttribute("aria-label", readable(name));
  for (const input of row.querySelectorAll("input")) input.name = name;
  return row;
}

async function start() {
  const ticked = [...$("classes").querySelectorAll(":checked")].filter((input) => input.value);
  const memories = Object.fromEntries(ticked.map((input) => [input.name, input.value === "yes"]));
  showRound(await ask("start", { memories, restricted_rounds: Number($("restricted-rounds").value) }));
  setAddress({ search: view.search });
}

// The server ignores a step from a round that the search has left, as it has when another tab went on.
async function step(route) {
  showRound(await ask(route, { search: view.search, round: view.round, marked: marked() }));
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

function showRound(round) {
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
  show("rounds", faces[view.shown.indexOf(lastChosen)] ?? faces[0] ?? $("undo"));
  lastChosen = undefined;
}

function roundCard(id, place) {
  const [card, face] = faceCard("round-card", id, place);
  face.setAttribute("aria-label", `Face ${place + 1} resembles them`);
  face.setAttribute("aria-pressed", wasMarked(id));
  face.onclick = () => {
    const isMarked = face.getAttribute("aria-pressed") !== "true";
    face.setAttribute("aria-pressed", isMarked);
    sessionStorage.setItem(markKey(id), isMarked);
    showMarks();
  };
  card.querySelector(".them").onclick = () => {
    lastChosen = id;
    act(() => go({ search: view.search, face: id }));
  };
  return card;
}

const marked = () => [...$("faces").querySelectorAll("[aria-pressed=true]")].map((face) => Number(face.dataset.id));

function showMarks() {
  $("next-words").textContent = `Next round (${marked().length || "none"} marked)`;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || event.repeat) return;
  const them = document.activeElement.closest("li")?.querySelector(".them");
  const button = { n: $("next"), u: $("undo"), t: them, escape: $("back") }[event.key.toLowerCase()];
  if (button && !button.closest("[hidden]")) button.click();
});

$("memories").onsubmit = (event) => {
  event.preventDefault();
  act(start);
};
$("next").onclick = () => act(() => step("next"));
$("undo").onclick = () => act(() => step("undo"));
$("back").onclick = () => {
  const { face, ...origin } = address();
  act(() => go(origin));
};
$("restart").onclick = () => act(() => go({}));
$("recheck").onclick = () => act(showStart);
$("choose").onclick = () => $("photo").click();
$("photo").onchange = ({ target }) => {
  startFromPhoto(target.files);
  target.value = ""; // Or choosing the same file again would do nothing.
};

// A file may be dropped on any screen. Otherwise the browser would leave the page to show it.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") startFromPhoto(event.dataTransfer.files);
  });
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => enqueue(showAddress));
if (location.hash) enqueue(showSummary);
enqueue(showAddress);
