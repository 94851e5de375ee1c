// Where a search starts: from memory, from a photo, or from one that was kept.

import { go, refresh, setAddress, visit } from "./address.js";
import { listed, marksOf, readable, showRound } from "./rounds.js";
import { $, act, ask, enqueue, request, show, stamp } from "./shell.js";

export async function showSetup() {
  const gallery = await ask("gallery");
  $("classes").replaceChildren(...gallery.classes.map(classRow));
  const kept = [...gallery.searches, ...gallery.photos].sort((a, b) => b.started - a.started);
  $("open-searches").replaceChildren(...kept.map((each) => (each.photo ? photoRow(each) : memoryRow(each))));
  $("kept").hidden = !kept.length;
  show([gallery.faces ? "setup" : "empty"]);
}

function memoryRow(view) {
  const { search, round, memories, started } = view;
  const [filter, marks] = [listed(memories) && ` (${listed(memories)})`, marksOf(view)];
  const crops = (marks.length ? marks : view.marked_before).slice(0, 3).map((face) => `crop/${face}`);
  return keptRow(`Search ${search}${filter}, at round ${round}`, started, crops, { search }, `search/${search}`);
}

function photoRow({ photo, name, faces, started }) {
  const words = new URLSearchParams(name).get("name") ?? `Photo ${photo}`;
  return keptRow(words, started, [faces[0].crop], { photo, place: 0 }, `photo/${photo}`);
}

function keptRow(words, started, crops, place, route) {
  const row = stamp("open-search");
  row.querySelector(".crops").append(...crops.map((src) => Object.assign(new Image(44, 44), { src, alt: "" })));
  row.querySelector(".file").textContent = words;
  row.querySelector(".time").textContent = `Started at ${new Date(started * 1000).toLocaleTimeString([], { timeStyle: "short" })}`;
  row.querySelector(".resume").onclick = () => visit(place);
  row.querySelector(".remove").onclick = () => act(() => request(route, { method: "DELETE" }).then(() => refresh()));
  return row;
}

function classRow(name) {
  const row = stamp("class-row");
  row.querySelector(".class-name").textContent = readable(name);
  row.setAttribute("aria-label", readable(name));
  for (const input of row.querySelectorAll("input")) input.name = name;
  return row;
}

async function startFromMemory() {
  const ticked = [...$("classes").querySelectorAll(":checked")].filter((input) => input.value);
  const memories = Object.fromEntries(ticked.map((input) => [input.name, input.value === "yes"]));
  const view = await ask("start", { memories, restricted_rounds: Number($("restricted-rounds").value) });
  showRound(view);
  setAddress({ search: view.search });
}

// The photo may come while another action is under way, and is not to be lost.
function startFromPhoto([file, ...others]) {
  if (!file) return;
  enqueue(async () => {
    if (others.length) throw new Error("Drop one photo at a time.");
    const limit = (await ask("gallery")).max_photo_bytes;
    if (file.size > limit) {
      throw new Error(`${file.name} is past the limit of ${limit / 1e6} MB. Scale it down, or use faceswarm gallery find.`);
    }
    // Read first, or a file that cannot be would look like a server that does not answer.
    const body = await file.arrayBuffer().catch(() => {
      throw new Error(`${file.name} is a folder, or cannot be read. Drop one photo to search with; faceswarm gallery add takes folders.`);
    });
    const { photo } = await (await request(`find?${new URLSearchParams({ name: file.name })}`, { method: "POST", body })).json();
    if (!photo) throw new Error(`No face was found in ${file.name}. Try a photo in which the face is larger or clearer.`);
    await go({ photo, place: 0 });
  });
}

$("memories").onsubmit = (event) => {
  event.preventDefault();
  act(startFromMemory);
};
$("choose").onclick = () => $("photo").click();
$("photo").onchange = ({ target }) => {
  startFromPhoto(target.files);
  target.value = ""; // Or choosing the same file again would do nothing.
};

// A file may be dropped on any screen. Otherwise the browser would leave the page to show it.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") startFromPhoto(event.dataTransfer.files);
  });
}
