// A photo at its full size, or a video from the moment of a face.

import { $, clock, request, say } from "./shell.js";

// A video starts this many seconds early, or the moment would be over before it is seen.
const LEAD_IN = 1;

let faces = [];
let at;
let medium;

export function view(list, place) {
  faces = list;
  history.replaceState({ scrolled: $("scroller").scrollTop }, "");
  history.pushState(history.state, "");
  $("viewer").dataset.over = location.hash;
  $("viewer").showModal();
  turnTo(place);
}

function turnTo(place) {
  if (!faces[place]) return;
  const { face, file, time } = faces[(at = place)];
  $("viewer-caption").textContent = `${file}${time === null ? "" : ` at ${clock(time)}`} · face ${face}`;
  $("previous").disabled = place === 0;
  $("following").disabled = place === faces.length - 1;
  say("viewer-note", "");
  replaceMedium(time === null ? photo(face) : video(face, time));
}

function replaceMedium(next) {
  if (medium?.src.startsWith("blob:")) URL.revokeObjectURL(medium.src);
  medium = next;
  $("medium").replaceChildren(...(next ? [next] : []));
}

// An element is not told why its source failed, and the server's words say what to do.
async function explain(element, route, use) {
  try {
    const bytes = await (await request(route)).blob();
    if (medium === element) use(bytes);
  } catch (error) {
    if (medium !== element) return;
    say("viewer-note", error.message);
    replaceMedium(Object.assign(new Image(), { src: `crop/${faces[at].face}`, alt: "The stored face" }));
  }
}

function photo(face) {
  const picture = Object.assign(new Image(), { src: `picture/${face}`, alt: "The whole photo" });
  picture.onerror = () => explain(picture, `picture/${face}`, () => say("viewer-note", "It cannot be shown."));
  return picture;
}

function video(face, time) {
  const player = Object.assign(document.createElement("video"), { controls: true, autoplay: true, playsInline: true });
  player.src = `video/${face}#t=${Math.max(0, time - LEAD_IN).toFixed(2)}`;
  const convert = () => {
    if (medium !== player) return;
    player.onloadedmetadata = null;
    player.onerror = () => say("viewer-note", "This browser cannot play it. Open the file in a video player.");
    player.pause();
    say("viewer-note", "This browser cannot play the file itself, so the seconds from that moment are converted.");
    explain(player, `clip/${face}`, (bytes) => (player.src = URL.createObjectURL(bytes)));
  };
  player.onerror = convert;
  // With a picture that it cannot decode, a browser plays the sound alone.
  player.onloadedmetadata = () => player.videoWidth || convert();
  return player;
}

$("previous").onclick = () => turnTo(at - 1);
$("following").onclick = () => turnTo(at + 1);
$("close-viewer").onclick = () => history.back();
$("viewer").onclose = () => replaceMedium(undefined);
$("viewer").oncancel = (event) => {
  event.preventDefault();
  history.back();
};
$("viewer").onkeydown = (event) => {
  event.stopPropagation();
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && event.target !== medium) turnTo(at + step);
};
