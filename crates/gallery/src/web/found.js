// The screen of one person, who was picked from the gallery or is in a photo.

import { $, ask, count, faceCard, show } from "./shell.js";

let photo; // Its name and its faces. Only this tab has them, and only until it is reloaded.

export async function searchPhoto(file) {
  const { max_photo_bytes } = await ask("gallery");
  if (file.size > max_photo_bytes) {
    throw new Error(`${file.name} is past the limit of ${max_photo_bytes / 1e6} MB. Scale it down, or use faceswarm gallery find.`);
  }
  const { faces } = await ask("find", file);
  if (!faces.length) throw new Error(`No face was found in ${file.name}. Try a photo in which the face is larger or clearer.`);
  photo = { name: file.name, faces };
}

// `visit` is given the part of the address that a click changes.
export function showPhotoFace(place, visit) {
  const person = photo?.faces[place];
  if (!person) throw Object.assign(new Error("The photo was not kept. Choose it again."), { isGone: true });
  const choice = ({ crop }, other) => {
    const [card, face] = faceCard("photo-card", other, other - place, crop);
    face.setAttribute("aria-label", `Look for face ${other + 1} of the photo`);
    face.setAttribute("aria-current", other === place);
    face.onclick = () => visit({ photo: other });
    return card;
  };
  const choices = photo.faces.length > 1 ? photo.faces.map(choice) : [];
  showPerson("From your photo", person.crop, { photo: `${photo.name} (not stored)` }, choices, person, visit);
}

export async function showStoredFace(id, visit) {
  const person = await ask(`similar/${Number(id)}`);
  const { source, time } = person.face;
  const facts = { source, time: time === null ? "" : clock(time), id: person.face.id };
  showPerson("That's them", `crop/${person.face.id}`, facts, [], person, visit);
}

function showPerson(title, crop, facts, choices, person, visit) {
  $("found-title").textContent = title;
  $("chosen-crop").src = crop;
  for (const name of ["photo", "source", "time", "id"]) {
    $(`chosen-${name}`).textContent = facts[name] ?? "";
    $(`chosen-${name}`).parentElement.hidden = !facts[name];
  }
  $("photo-faces").replaceChildren(...choices);
  $("photo-choice").hidden = !choices.length;
  const card = (match, place) => matchCard(match, place, visit);
  $("appearances-title").textContent = facts.photo ? "Appearances" : "Other appearances";
  $("appearances-summary").textContent = summary(person);
  $("appearances").replaceChildren(...person.appearances.map(card));
  $("similar").replaceChildren(...person.lookalikes.map(card));
  $("similar-title").hidden = !person.lookalikes.length;
  show("found");
}

function summary({ reliable, appearances, has_more }) {
  if (!reliable) return "This face is too small, blurred or turned away to be known. Look through the similar faces, and pick a clearer one.";
  if (!appearances.length) return "None was found. An unclear picture of them may be among the similar faces.";
  const files = new Set(appearances.map(({ file }) => file)).size;
  const more = has_more ? " These are the best matches; faceswarm gallery find with --top lists more." : "";
  return `${count(appearances.length, "face")} in ${count(files, "file")}, taken for the same person. The network makes mistakes, so check by eye.${more}`;
}

function matchCard({ face: id, file: source, time }, place, visit) {
  const [card, face] = faceCard("match-card", id, place);
  const [, folder, file] = source.match(/^((?:\/|\\\\|[A-Z]:\\)(?:.*[/\\])?)(.*)$/s) ?? [source, "", source];
  const when = time === null ? "" : `at ${clock(time)}`;
  card.title = source;
  card.querySelector(".file").textContent = file;
  card.querySelector(".time").textContent = when;
  card.querySelector(".folder").textContent = folder && `in ${folder.split(/[/\\]/).at(-2)}/`;
  face.setAttribute("aria-label", `${file} ${when}: show faces like this one`);
  face.onclick = () => visit({ face: id });
  return card;
}

function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  const [hours, minutes] = [Math.floor(tenths / 36000), Math.floor(tenths / 600) % 60];
  const rest = ((tenths % 600) / 10).toFixed(1).padStart(4, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}
