// What every screen uses: requests, messages, one action at a time, and grids of faces.
// Names of people, files and classes reach the page through textContent and attributes only.

export const $ = (id) => document.getElementById(id);
const WAITING_MESSAGES = [
  [1000, "Waiting for the server…"],
  [6000, "The server is not answering. Check the terminal where faceswarm gallery serve runs. This page carries on when it answers."],
];

let queue = Promise.resolve();
let queued = 0;

export async function request(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server has stopped. Run faceswarm gallery serve again and open the new address.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { isGone: response.status === 404 });
  return response;
}

export async function ask(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  return (await request(route, body && post)).json();
}

export function say(id, words) {
  $(id).textContent = words;
  $(id).hidden = !words;
}

export function enqueue(action) {
  queued += 1;
  queue = queue.then(async () => {
    for (const id of ["error", "done"]) say(id, "");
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

export function show(sections, focus = $(sections[0]).querySelector("h1")) {
  for (const each of document.querySelectorAll("main > section")) each.hidden = !sections.includes(each.id);
  $("to-people").hidden = ["empty", "people"].includes(sections[0]);
  $("restart").hidden = ["empty", "setup"].includes(sections[0]);
  $("scroller").scrollTo(0, 0);
  focus.focus();
}

export const stamp = (template) => $(template).content.firstElementChild.cloneNode(true);
export const count = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

// The server confirms no face with a higher number than the user can have seen.
export const highest = (numbers) => numbers.reduce((most, each) => Math.max(most, each ?? 0), 0);

export function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function faceCard(template, id, place, crop = `crop/${id}`) {
  const card = stamp(template);
  const face = card.querySelector(".face");
  face.dataset.id = id;
  for (const button of card.querySelectorAll("button")) button.tabIndex = place || button !== face ? -1 : 0;
  if (crop) face.firstElementChild.src = crop;
  face.firstElementChild.onerror = (event) => (event.target.alt = "No longer available");
  return [card, face];
}

// Fills a card's caption, and gives its words.
export function caption(card, source, time) {
  const [, folder, file] = source.match(/^((?:\/|\\\\|[A-Z]:\\)(?:.*[/\\])?)(.*)$/s) ?? [source, "", source];
  const when = time === null ? "" : `at ${clock(time)}`;
  card.title = source;
  card.querySelector(".file").textContent = file;
  card.querySelector(".time").textContent = when;
  card.querySelector(".folder").textContent = folder && `in ${folder.split(/[/\\]/).at(-2)}/`;
  return `${file} ${when}`;
}

export function toggles(button, changed) {
  button.setAttribute("aria-pressed", false);
  button.onclick = () => {
    button.setAttribute("aria-pressed", button.getAttribute("aria-pressed") !== "true");
    changed();
  };
}

// The numbers of the cards in `within` that have a pressed button.
export const pressed = (within) =>
  [...within.querySelectorAll("[aria-pressed=true]")].map((button) => Number(button.closest("li").querySelector(".face").dataset.id));

// A long list grows as its end comes into view. The tab remembers how far, so that Back finds its place.
export function fill(grid, key, items, card) {
  const stored = `${location.pathname}shown/${key}`;
  const grow = (length) => {
    const from = grid.children.length;
    grid.append(...items.slice(from, length).map((item, place) => card(item, from + place)));
    sessionStorage.setItem(stored, length);
    grid.growth.disconnect();
    if (length < items.length) grid.growth.observe(grid.lastElementChild);
  };
  grid.growth?.disconnect();
  grid.growth = new IntersectionObserver(([last]) => last.isIntersecting && grow(grid.children.length + 120));
  grid.replaceChildren();
  grow(Number(sessionStorage.getItem(stored) ?? 120));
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
