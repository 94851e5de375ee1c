// The faces that may be a person's too, a screen at a time.

import { go, refresh } from "./address.js";
import { $, act, ask, caption, count, faceCard, highest, pressed, say, show, toggles } from "./shell.js";

let number;
let seen;
let offered = [];

export async function showReview(asked) {
  const [person, faces] = await Promise.all([ask(`person/${Number(asked)}`), ask(`suggestions/${Number(asked)}`)]);
  [number, offered] = [person.person, faces.map(({ id }) => id)];
  seen = highest(person.faces.map(({ face }) => face));
  $("review-title").textContent = `Which of these show ${person.name ?? "them"}?`;
  const known = [person.cover, ...person.faces.map(({ face }) => face).filter((face) => face !== person.cover)];
  const crop = (face) => Object.assign(new Image(56, 56), { src: `crop/${face}`, alt: "One of their faces" });
  $("known-faces").replaceChildren(...known.filter(Boolean).slice(0, 5).map(crop));
  $("offered").replaceChildren(...faces.map(offerCard));
  $("review-hint").hidden = $("answer").hidden = $("mark-all").hidden = !faces.length;
  $("none-offered").hidden = Boolean(faces.length);
  showMarks();
  show(["review"]);
}

function offerCard({ id, source, time }, place) {
  const [card, face] = faceCard("match-card", id, place);
  face.setAttribute("aria-label", `${caption(card, source, time)} is them`);
  toggles(face, showMarks);
  return card;
}

function showMarks() {
  const marked = pressed($("offered")).length;
  $("answer").textContent = `Save ${marked} yes, ${offered.length - marked} no`;
}

$("mark-all").onclick = () => $("offered").querySelectorAll("[aria-pressed=false]").forEach((face) => face.onclick());
// What is marked is kept, and nothing is held against the rest.
$("review-done").onclick = () =>
  act(async () => {
    const confirmed = pressed($("offered"));
    if (confirmed.length) await ask("judge", { person: number, seen, confirmed });
    await go({ person: number });
  });
$("answer").onclick = () =>
  act(async () => {
    const confirmed = pressed($("offered"));
    await ask("judge", { person: number, seen, confirmed, rejected: offered.filter((face) => !confirmed.includes(face)) });
    $("scroller").scrollTo(0, 0);
    await refresh();
    say("done", `${count(confirmed.length, "face")} confirmed.`);
  });
