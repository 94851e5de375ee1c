// What every screen uses: requests, messages, one action at a time, and grids of faces.
// Names of files and classes reach the page through textContent and attributes only.

export const $ = (id) => document.getElementById(id);
const SECTIONS = ["empty", "setup", "rounds", "found"];
const WAITING_MESSAGES = [
  [1000, "Waiting for the server…"],
  [6000, "The server is not answering. Check the terminal where faceswarm gallery serve runs. This page carries on when it answers."],
];

let queue = Promise.resolve();
let queued = 0;

export async function ask(route, body) {
  const content = body instanceof Blob ? { body } : { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(route, body && { method: "POST", ...content }).catch(() => {
    throw new Error("The server has stopped. Run faceswarm gallery serve again and open the new address.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { isGone: response.status === 404 });
  return response.json();
}

function say(id, words) {
  $(id).textContent = words;
  $(id).hidden = !words;
}

export function enqueue(action) {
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
export function act(action) {
  if (!queued) enqueue(action);
}

export function show(section, focus = $(section).querySelector("h1")) {
  for (const each of SECTIONS) $(each).hidden = each !== section;
  $("restart").hidden = section === "empty" || section === "setup";
  scrollTo(0, 0);
  focus.focus();
}

export const stamp = (template) => $(template).content.firstElementChild.cloneNode(true);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function faceCard(template, id, place, crop = `crop/${id}`) {
  const card = stamp(template);
  const face = card.querySelector(".face");
  face.dataset.id = id;
  face.tabIndex = place ? -1 : 0;
  face.firstElementChild.src = crop;
  face.firstElementChild.onerror = (event) => (event.target.alt = "No longer available");
  return [card, face];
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

// The second click of a double click would repeat the first, or land on whatever the first brought up.
function dropRepeatedClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", dropRepeatedClick, { capture: true });
