// Names of files and classes reach the page through textContent and attributes only.

const $ = (id) => document.getElementById(id);
const SECTIONS = ["empty", "setup", "rounds", "found"];

let view; // The round on show, as the server gave it.
let memories = []; // [class, answer] pairs.
let lastChosen;
let busy = false;

async function ask(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, body && post).catch(() => {
    throw new Error("The server has stopped. Run faceswarm gallery serve again and open the new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Runs one action at a time, so that an answer never meets a round that has moved on.
async function act(action) {
  if (busy) return;
  busy = true;
  try {
    await action();
    $("error").hidden = true;
  } catch (error) {
    $("error").textContent = error.message;
    $("error").hidden = false;
    scrollTo(0, 0);
  } finally {
    busy = false;
  }
}

function show(section, focus = $(section).querySelector("h1")) {
  for (const each of SECTIONS) $(each).hidden = each !== section;
  $("restart").hidden = section === "empty" || section === "setup";
  scrollTo(0, 0);
  focus.focus();
}

const stamp = (template) => $(template).content.firstElementChild.cloneNode(true);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const readable = (name) => name.replaceAll("_", " ");
const shellWord = (text) => (/^[\w./:\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

async function showStart() {
  const gallery = await ask("gallery");
  $("summary").textContent = `${count(gallery.faces, "face")} in ${gallery.path}`;
  for (const flag of document.querySelectorAll(".gallery-flag")) {
    flag.textContent = `--gallery ${shellWord(gallery.path)}`;
  }
  $("classes").replaceChildren(...gallery.classes.map(classRow));
  show(gallery.faces ? "setup" : "empty");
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
  memories = ticked.map((input) => [input.name, input.value === "yes"]);
  const restricted_rounds = Number($("restricted-rounds").value);
  showRound(await ask("start", { memories: Object.fromEntries(memories), restricted_rounds }));
}

function filterWords({ state, last_round }) {
  const wish = memories.map(([name, answer]) => (answer ? "" : "no ") + readable(name)).join(", ");
  return {
    none: "",
    on: `Showing only: ${wish}. The filter lifts after round ${last_round}.`,
    expired: `The filter (${wish}) lifted after round ${last_round}, in case it was wrong. Any face may appear now.`,
    exhausted: `The filter (${wish}) has lifted: too few unseen faces fit it. Any that are left come first.`,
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
  show("rounds", $("faces").querySelector(".face") ?? $("undo"));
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
  face.setAttribute("aria-pressed", view.marked.includes(id));
  face.onclick = () => {
    face.setAttribute("aria-pressed", face.getAttribute("aria-pressed") !== "true");
    showMarks();
  };
  card.querySelector(".them").onclick = () =>
    act(async () => {
      lastChosen = face;
      await showFound(id);
    });
  return card;
}

const marked = () => [...$("faces").querySelectorAll("[aria-pressed=true]")].map((face) => Number(face.dataset.id));

function showMarks() {
  $("next-words").textContent = `Next round (${marked().length || "none"} marked)`;
}

async function showFound(id) {
  const { face, similar } = await ask(`similar/${id}`);
  $("chosen-crop").src = `crop/${id}`;
  $("chosen-source").textContent = face.source;
  $("chosen-time").textContent = clock(face.time ?? 0);
  $("chosen-id").textContent = id;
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
  face.onclick = () => act(() => showFound(id));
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
// The second click of a double click would skip a round unseen.
$("next").onclick = ({ detail: clicks }) =>
  clicks < 2 && act(async () => showRound(await ask("next", { search: view.search, marked: marked() })));
$("undo").onclick = () => act(async () => showRound(await ask("undo", { search: view.search })));
$("back").onclick = () => show("rounds", lastChosen);
$("restart").onclick = $("recheck").onclick = () => act(showStart);
act(showStart);
