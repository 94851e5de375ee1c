// Where a search ends: the face that was picked or is in a photo, then its person, then whoever else is like it.

import { visit } from "./address.js";
import { fillPerson } from "./person.js";
import { $, ask, caption, clock, faceCard, show } from "./shell.js";

export async function showPhotoFace({ photo, place }) {
  const { name, faces } = await ask(`photo/${Number(photo)}`);
  const found = faces[place] ?? faces[0];
  const choice = (each, other) => {
    const [card, face] = faceCard("photo-card", other, each !== found, each.crop);
    face.setAttribute("aria-label", `Look for face ${other + 1} of the photo`);
    face.setAttribute("aria-current", each === found);
    face.onclick = () => visit({ photo, place: other });
    return card;
  };
  const facts = `${new URLSearchParams(name).get("name") ?? "Your photo"} (${found.stored ? "in the gallery already" : "not stored"})`;
  const choices = faces.length > 1 ? faces.map(choice) : [];
  await showFound("From your photo", found.crop, facts, choices, found, { photo, place });
}

export async function showStoredFace({ face, ...origin }) {
  const found = await ask(`similar/${Number(face)}`);
  const { id, source, time } = found.face;
  const facts = `${source}${time === null ? "" : ` at ${clock(time)}`} · face ${id}`;
  await showFound("That's them", `crop/${id}`, facts, [], { ...found, stored: null }, origin);
}

async function showFound(title, crop, facts, choices, { person, stored, reliable, appearances, lookalikes }, origin) {
  const theirs = new Set(person ? await fillPerson(person, stored) : []);
  $("found-title").textContent = title;
  $("chosen-crop").src = crop;
  $("chosen-crop").hidden = Boolean(choices.length);
  $("chosen-facts").textContent = facts;
  $("photo-faces").replaceChildren(...choices);
  $("photo-choice").hidden = !choices.length;
  $("verdict").textContent = verdict(reliable, person);
  for (const [id, matches] of [["appearances", appearances], ["similar", lookalikes]]) {
    $(id).replaceChildren(...matches.filter(({ face }) => !theirs.has(face)).map((match, place) => matchCard(match, place, origin)));
    $(`${id}-title`).hidden = !$(id).children.length;
  }
  show(["found", person && "person", "matches"]);
  $("photo-faces").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

function verdict(reliable, person) {
  if (!reliable) return "This face is too small, blurred or turned away to be known. Look through the similar faces, and pick a clearer one.";
  return person ? "" : "Nobody is a clear match. An unclear picture of them may be among the similar faces.";
}

function matchCard({ face: id, file, time }, place, origin) {
  const [card, face] = faceCard("match-card", id, place);
  face.setAttribute("aria-label", `${caption(card, file, time)}: show who this is`);
  face.onclick = () => visit({ ...origin, face: id });
  return card;
}
