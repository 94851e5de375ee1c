// Names of files and classes reach the page through textContent and attributes only.
//
// The server keeps each search, and the address says what is on show: nothing after the slash for the
// first screen, #search=3 for a search, #search=3&face=12 for a face. So reload and Back lose nothing.

const $ = (id) => document.getElementById(id);
const SECTIONS = ["empty", "setup", "rounds", "found"];
const WAITING_MESSAGES = [
  [1000, "Waiting for the server…"],
  [6000, "The server is not answering. Check the terminal where faceswarm gallery serve runs. This page carries on when it answers."],
];

let view; // The round on show, as the server gave it.
let lastChosen; // The number of the face whose "That's them" was pressed.
let queue = Promise.resolve();
let queued = 0;

async function ask(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, body && post).catch(() => {
    throw new Error("The server has stopped. Run faceswarm gallery serve again and open the new address.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { isGone: response.status === 404 });
  return response.json();
}

function say(id, words) {
  $(id).textContent = words;
  $(id).hidden = !words;
}

function enqueue(action) {
  queued += 1;
  queue = queue.then(async () => {
    say("error", "");
    const timers = WAITING_MESSAGES.map(([ms, words]) => setTimeout(say, ms, "waiting", words));
    await action().catch((error) => say("error", error.message));
    timers.forEach(clearTimeout);
    say("waiting", "");
    queued -= 1;
  });
}

// A press during another action was meant for a screen that is about to go, so it is dropped.
function act(action) {
  if (!queued) enqueue(action);
}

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

async function showPlace({ search, face }) {
  if (!search) return showStart();
  return face ? showFound(face) : showRound(await ask(`search/${Number(search)}`));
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

function show(section, focus = $(section).querySelector("h1")) {
  for (const each of SECTIONS) $(each).hidden = each !== section;
  $("restart").hidden = section === "empty" || section === "setup";
  scrollTo(0, 0);
  focus.focus();
}

const stamp = (template) => $(template).content.firstElementChild.cloneNode(true);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const readable = (name) => name.replaceAll("_", " ");
const listed = (memories) => Object.entries(memories).map(([name, yes]) => (yes ? "" : "no ") + readable(name)).join(", ");
const shellWord = (text) => (/^[\w./:\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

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

function faceCard(template, id, place) {
  const card = stamp(template);
  const face = card.querySelector(".face");
  face.dataset.id = id;
  face.tabIndex = place ? -1 : 0;
  face.firstElementChild.src = `crop/${id}`;
  face.firstElementChild.onerror = (event) => (event.target.alt = "No longer available");
  return [card, face];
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

async function showFound(id) {
  const { face, similar } = await ask(`similar/${Number(id)}`);
  $("chosen-crop").src = `crop/${face.id}`;
  $("chosen-source").textContent = face.source;
  $("chosen-time").textContent = clock(face.time ?? 0);
  $("chosen-id").textContent = face.id;
  for (const part of document.querySelectorAll(".timed")) part.hidden = face.time === null;
  $("similar").replaceChildren(...similar.map(similarCard));
  $("similar-title").hidden = !similar.length;
  show("found");
}

function similarCard({ id, source, time }, place) {
  const [card, face] = faceCard("similar-card", id, place);
  const [, folder, file] = source.match(/^((?:\/|\\\\|[A-Z]:\\)(?:.*[/\\])?)(.*)$/s) ?? [source, "", source];
  const when = time === null ? "" : `at ${clock(time)}`;
  card.title = source;
  card.querySelector(".file").textContent = file;
  card.querySelector(".time").textContent = when;
  card.querySelector(".folder").textContent = folder && `in ${folder.split(/[/\\]/).at(-2)}/`;
  face.setAttribute("aria-label", `${file} ${when}: show faces like this one`);
  face.onclick = () => act(() => go({ ...address(), face: id }));
  return card;
}

// A grid is one stop for Tab, and the arrows move within it.
for (const grid of document.querySelectorAll(".grid")) {
  grid.addEventListener("focusin", ({ target }) => {
    const current = target.closest("li");
    for (const button of grid.querySelectorAll("button")) button.tabIndex = current.contains(button) ? 0 : -1;
  });
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey) return;
    const cards = [...grid.children];
    const at = cards.indexOf(event.target.closest("li"));
    const columns = cards.filter((card) => card.offsetTop === cards[0].offsetTop).length;
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - columns, ArrowDown: at + columns, Home: 0, End: cards.length - 1 };
    if (!(event.key in moves)) return;
    event.preventDefault();
    cards[moves[event.key]]?.querySelector(".face").focus();
  });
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
$("back").onclick = () => act(() => go({ search: address().search }));
$("restart").onclick = () => act(() => go({}));
$("recheck").onclick = () => act(showStart);

// The second click of a double click would repeat the first, or land on whatever the first brought up.
function dropRepeatedClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", dropRepeatedClick, { capture: true });

history.scrollRestoration = "manual";
addEventListener("popstate", () => enqueue(showAddress));
if (address().search) enqueue(showSummary);
enqueue(showAddress);
