// One person: their name and their whole photos. It is a screen of its own, and the end of every search.

import { address, refresh, visit } from "./address.js";
import { $, act, ask, caption, count, faceCard, fill, highest, pressed, say, toggles } from "./shell.js";
import { view } from "./viewer.js";

let shown; // As the server gave them.
let names = []; // Everyone else's.
let thumbnails = new Map(); // The browser may not cache them, and each takes a whole photo's decoding.

const folded = (name) => name.trim().replace(/\s+/g, " ").normalize().toLowerCase();

// Gives their faces. `query` is the face that a search began with, if that was a photo that the gallery has.
export async function fillPerson(number, query) {
  const [person, everyone] = await Promise.all([ask(`person/${Number(number)}`), ask("people")]);
  if (shown?.person !== person.person) thumbnails = new Map();
  shown = person;
  names = everyone.filter((each) => each.name !== null && each.person !== person.person).map(({ name }) => name);
  const faces = person.faces.filter(({ face }) => face !== query);
  const unconfirmed = person.faces.filter(({ confirmed }) => !confirmed).length;
  const isMixed = unconfirmed > 0 && unconfirmed < person.faces.length;

  $("person-title").textContent = person.name ?? "Who is this?";
  $("person-cover").hidden = person.cover === null;
  if (person.cover !== null) $("person-cover").src = `crop/${person.cover}`;
  const photos = count(faces.length, faces.length < person.faces.length ? "other photo" : "photo");
  $("person-facts").textContent = `${photos} · person ${person.person}${person.hidden ? " · hidden" : ""}`;
  $("name").value = person.name ?? "";
  $("names").replaceChildren(...(person.name === null ? names : []).map((name) => new Option(name)));
  showNameButton();
  $("hide-person").textContent = person.hidden ? "Show again" : "Hide";
  $("person-hint").hidden = unconfirmed < person.faces.length || !faces.length;
  $("unconfirmed").hidden = !isMixed;
  $("unconfirmed-words").textContent = `${count(unconfirmed, "photo")} marked “new” ${unconfirmed > 1 ? "were" : "was"} taken for them. Take out any that are not.`;
  // Those that wait for a look come first.
  faces.sort((a, b) => a.confirmed - b.confirmed);
  fill($("photos"), `person/${person.person}`, faces, (each, place) => photoCard(each, place, faces, isMixed));
  showChoice();
  return person.faces.map(({ face }) => face);
}

function photoCard({ face: id, file, time, confirmed }, place, faces, isMixed) {
  const [card, face] = faceCard("whole-card", id, place, thumbnails.has(id) ? null : `thumbnail/${id}`);
  if (thumbnails.has(id)) face.firstElementChild.replaceWith(thumbnails.get(id));
  else thumbnails.set(id, face.firstElementChild);
  card.querySelector(".inset").src = `crop/${id}`;
  card.querySelector(".badge").hidden = confirmed || !isMixed;
  card.classList.toggle("video", time !== null);
  const words = caption(card, file, time);
  face.setAttribute("aria-label", `${time === null ? "Show" : "Play"} ${words}`);
  const tick = card.querySelector(".tick");
  tick.setAttribute("aria-label", `Select ${words}`);
  toggles(tick, showChoice);
  face.onclick = () => (pressed($("photos")).length ? tick.onclick() : view(faces, place));
  return card;
}

function showChoice() {
  const chosen = pressed($("photos")).length;
  $("photo-actions").hidden = !chosen;
  $("take-out").textContent = `Not them: take out ${chosen}`;
}

function showNameButton() {
  const bearer = shown.name === null && names.find((name) => folded(name) === folded($("name").value));
  $("save-name").textContent = bearer ? `Merge with ${bearer}` : shown.name === null ? "Name them" : "Rename";
  $("save-name").disabled = $("name").value.trim() === (shown.name ?? "");
}

function decide(route, decision, done) {
  act(async () => {
    const answer = await ask(route, { ...decision, seen: highest(shown.faces.map(({ face }) => face)) });
    // A merge may have given them another number.
    await refresh(address().person ? { person: answer?.person ?? shown.person } : address());
    say("done", done);
  });
}

$("name").oninput = showNameButton;
$("naming").onsubmit = (event) => {
  event.preventDefault();
  decide("name", { person: shown.person, name: $("name").value }, "");
};
$("hide-person").onclick = () => decide("hide", { people: [shown.person], hidden: !shown.hidden }, "");
$("find-more").onclick = () => visit({ person: shown.person, review: 1 });
$("confirm-all").onclick = () => {
  const confirmed = shown.faces.filter((each) => !each.confirmed).map(({ face }) => face);
  decide("judge", { person: shown.person, confirmed }, `${count(confirmed.length, "photo")} confirmed.`);
};
$("take-out").onclick = () => {
  const rejected = pressed($("photos"));
  decide("judge", { person: shown.person, rejected }, `${count(rejected.length, "face")} taken out.`);
};
$("unselect-photos").onclick = () => $("photos").querySelectorAll("[aria-pressed=true]").forEach((tick) => tick.onclick());
