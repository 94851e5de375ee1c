// Which screen an address shows, and what all the screens share: the header and the keys.

import { address, follow, refresh, visit } from "./address.js";
import { showPhotoFace, showStoredFace } from "./found.js";
import { showPeople } from "./people.js";
import { fillPerson } from "./person.js";
import { showReview } from "./review.js";
import { showRound } from "./rounds.js";
import { showSetup } from "./setup.js";
import { $, act, ask, count, enqueue, show } from "./shell.js";

const shellWord = (text) => (/^[\w./:\\-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

async function showSummary() {
  const gallery = await ask("gallery");
  $("summary").textContent = `${count(gallery.faces, "face")} in ${gallery.path}`;
  for (const flag of document.querySelectorAll(".gallery-flag")) {
    flag.textContent = `--gallery ${shellWord(gallery.path)}`;
  }
}

async function showPlace(place) {
  const { hidden, person, review, find, search, photo, face } = place;
  if (face) await showStoredFace(place);
  else if (photo) await showPhotoFace(place);
  else if (search) showRound(await ask(`search/${Number(search)}`));
  else if (review) await showReview(person);
  else if (person) await fillPerson(person).then(() => show(["person"]));
  else await showSummary().then(() => (find ? showSetup() : showPeople(Boolean(hidden))));
  $("back").hidden = !(face && (search || photo));
  $("back-words").textContent = search ? "Back to the search" : "Back to your photo";
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || event.repeat || event.target.matches("[type=text], [type=search]")) return;
  const them = document.activeElement.closest("li")?.querySelector(".them");
  const button = { n: $("next"), u: $("undo"), t: them, escape: $("back") }[event.key.toLowerCase()];
  if (button && !button.closest("[hidden]")) button.click();
});

$("back").onclick = () => {
  const { face, ...origin } = address();
  visit(origin);
};
$("to-people").onclick = () => visit({});
$("restart").onclick = () => visit({ find: 1 });
$("recheck").onclick = () => act(refresh);

if (location.hash) enqueue(showSummary);
follow(showPlace);
