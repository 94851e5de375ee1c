// The first screen: everyone in the gallery.

import { go, refresh, visit } from "./address.js";
import { $, act, ask, count, faceCard, fill, highest, pressed, say, show, toggles } from "./shell.js";

let people = []; // Those of this list: the hidden ones, or the others.
let isHiddenList;

export async function showPeople(hidden) {
  const everyone = await ask("people");
  isHiddenList = hidden;
  people = everyone.filter((each) => each.hidden === hidden);
  const others = everyone.length - people.length;
  $("people-title").textContent = hidden ? "Hidden people" : "People";
  $("people-count").textContent = count(people.length, "person", "people");
  $("other-list").textContent = hidden ? "Back to the people" : `${others} hidden`;
  $("other-list").hidden = !hidden && !others;
  $("hide-people").textContent = hidden ? "Show again" : "Hide";
  showCards();
  show([everyone.length ? "people" : "empty"]);
}

function showCards() {
  const typed = $("name-filter").value.trim().normalize().toLowerCase();
  const matching = people.filter(({ name }) => (name ?? "").toLowerCase().includes(typed));
  const isRegular = ({ name, faces }) => name !== null || faces > 1;
  const once = matching.filter((each) => !isRegular(each));
  fill($("regulars"), "regulars", matching.filter(isRegular), personCard);
  fill($("seen-once"), "once", once, personCard);
  $("seen-once-title").hidden = !once.length;
  $("nobody").hidden = Boolean(matching.length);
  showChoice();
}

function personCard({ person, name, faces, cover }, place) {
  const [card, face] = faceCard("person-card", person, place, cover && `crop/${cover}`);
  const words = name ?? "Unnamed";
  card.querySelector(".file").textContent = words;
  card.querySelector(".file").classList.toggle("quiet", name === null);
  card.querySelector(".time").textContent = count(faces, "photo");
  face.setAttribute("aria-label", `${words}, ${count(faces, "photo")}`);
  const tick = card.querySelector(".tick");
  tick.setAttribute("aria-label", `Select ${words}`);
  toggles(tick, showChoice);
  // A click that just misses a tick must not lose the others.
  face.onclick = () => (pressed($("people")).length ? tick.onclick() : visit({ person }));
  return card;
}

function showChoice() {
  const chosen = pressed($("people"));
  const named = people.find(({ person, name }) => name !== null && chosen.includes(person));
  $("people-actions").hidden = !chosen.length;
  $("name-filter").hidden = Boolean(chosen.length);
  $("merge").disabled = chosen.length < 2;
  $("merge").textContent = chosen.length < 2 ? "Merge" : `Merge ${chosen.length}${named ? ` as ${named.name}` : ""}`;
}

$("name-filter").oninput = showCards;
$("other-list").onclick = () => visit(isHiddenList ? {} : { hidden: 1 });
$("unselect-people").onclick = showCards;
$("merge").onclick = () =>
  act(async () => {
    const { person } = await ask("merge", { people: pressed($("people")), seen: highest(people.map(({ newest }) => newest)) });
    await go({ person });
  });
$("hide-people").onclick = () =>
  act(async () => {
    const chosen = pressed($("people"));
    await ask("hide", { people: chosen, hidden: !isHiddenList });
    await refresh();
    say("done", `${count(chosen.length, "person", "people")} ${isHiddenList ? "shown again" : "hidden"}.`);
  });
