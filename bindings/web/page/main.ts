// The page's controls and messages.

import { openCamera } from "./camera.js";
import { openDemo } from "./demo.js";
import { byId } from "./elements.js";
import { openFile } from "./file.js";
import { Player } from "./player.js";
import type { Kind, Source } from "./source.js";

const KINDS: Kind[] = ["camera", "demo", "file"];
const ABOUT_THE_DEMO =
  "Its faces are averages of many, not real people. Drop a photo or a video here to try your own.";
/** Long enough for the demo's faces to be found. */
const REDUCED_MOTION_MS = 1000;

const [status, problem] = [byId("status"), byId("problem")];
const [pause, chooser] = [byId<HTMLButtonElement>("pause"), byId<HTMLInputElement>("chooser")];
let player: Player;
let isPaused = false;
/** Sources are numbered as they are asked for, so that one which opens late does not replace a newer one. */
let [choices, shownChoice] = [0, 0];

/** Opens a source and plays it, unless a newer choice is already playing. */
async function choose(opening: Promise<Source>, note: string, onFailure = complain): Promise<void> {
  const choice = ++choices;
  problem.textContent = "";
  try {
    const source = await opening;
    if (choice < shownChoice) return source.close();
    shownChoice = choice;
    status.textContent = note;
    player.play(source).catch(fallBack);
    for (const kind of KINDS) byId(kind).setAttribute("aria-pressed", String(kind === source.kind));
    pause.disabled = !source.motion;
    setPaused(false);
  } catch (error) {
    if (choice > shownChoice) onFailure(error as Error);
  }
}

function complain(error: Error): void {
  problem.textContent = `${error.message.replace(/\.$/, "")}.`;
}

function fallBack(reason: Error): void {
  const note = `${reason.message}, so this is the demo. ${ABOUT_THE_DEMO}`;
  if (player.source?.kind === "demo") status.textContent = note;
  else choose(openDemo(), note);
}

function chooseCamera(): void {
  if (player.source?.kind === "camera") return;
  status.textContent = "Waiting for the camera. Allow it, if the browser asks.";
  choose(openCamera(), "You see yourself as in a mirror. Try tilting your head.", fallBack);
}

function chooseFile(files: FileList | undefined | null): void {
  if (!files?.length) return complain(new Error("That is not a file. Save it first, then drop it here"));
  const others =
    files.length > 1 ? ` It is the first of the ${files.length} files, and the rest are left out.` : "";
  choose(openFile(files[0]), `${files[0].name} is read on your device, and is not uploaded.${others}`);
}

function setPaused(wanted: boolean): void {
  isPaused = wanted;
  player.setPaused(isPaused);
  pause.textContent = isPaused ? "Play" : "Pause";
}

function connectControls(): void {
  const particles = byId<HTMLInputElement>("particles");
  const showParticles = () => (player.overlay.showsParticles = particles.checked);
  particles.onchange = showParticles;
  // A browser may remember the box's state across a reload.
  showParticles();
  byId("camera").onclick = chooseCamera;
  byId("demo").onclick = () => choose(openDemo(), `This is the demo. ${ABOUT_THE_DEMO}`);
  byId("file").onclick = () => chooser.click();
  pause.onclick = () => setPaused(!isPaused);
  chooser.onchange = () => {
    if (chooser.files?.length) chooseFile(chooser.files);
    chooser.value = "";
  };
  for (const kind of KINDS) byId<HTMLButtonElement>(kind).disabled = false;

  const markDropping = (event: DragEvent, isDropping: boolean) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", isDropping);
  };
  document.ondragover = (event) => markDropping(event, true);
  document.ondragleave = (event) => markDropping(event, event.relatedTarget !== null);
  document.ondrop = (event) => {
    markDropping(event, false);
    chooseFile(event.dataTransfer?.files);
  };
}

try {
  player = await Player.create();
  connectControls();
  // It plays while the browser asks about the camera.
  await choose(openDemo(), "");
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
    const demo = player.source;
    setTimeout(() => player.source === demo && setPaused(true), REDUCED_MOTION_MS);
  }
  if (shownChoice <= 1) chooseCamera();
} catch (error) {
  status.textContent = "";
  complain(error as Error);
}
