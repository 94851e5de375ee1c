// The page's controls and messages.

import { openCamera } from "./camera.js";
import { openDemo } from "./demo.js";
import { byId } from "./elements.js";
import { openFile } from "./file.js";
import { Player, type ModelName } from "./player.js";
import { Race } from "./race.js";
import type { Kind, Source } from "./source.js";

const KINDS: Kind[] = ["camera", "demo", "file"];
const ABOUT_THE_DEMO =
  "Its faces are averages of many, not real people. Drop a photo or a video to try your own.";
/** Long enough for the demo's faces to be found. */
const REDUCED_MOTION_MS = 1000;

const [status, problem] = [byId("status"), byId("problem")];
const [pause, chooser] = [byId<HTMLButtonElement>("pause"), byId<HTMLInputElement>("chooser")];
const [particles, model] = [byId<HTMLInputElement>("particles"), byId<HTMLSelectElement>("model")];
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
    player.play(source);
    for (const kind of KINDS) byId(kind).setAttribute("aria-pressed", String(kind === source.kind));
    pause.disabled = !source.motion;
    setPaused(false);
  } catch (error) {
    if (choice > shownChoice) onFailure(error as Error);
  }
}

function complain({ message, cause }: Error): void {
  const sentences = typeof cause === "string" ? [message, cause] : [message];
  problem.textContent = sentences.map((words) => `${words.replace(/\.$/, "")}.`).join(" ");
  problem.scrollIntoView({ block: "nearest" });
}

async function fallBack({ message, cause }: Error): Promise<void> {
  const note = `${message}, so this is the demo. ${cause ? `${cause}.` : ABOUT_THE_DEMO}`;
  if (player.source?.kind === "demo") status.textContent = note;
  else await choose(openDemo(), note);
}

function chooseCamera(onFailure: (reason: Error) => void): void {
  if (player.source?.kind === "camera") return;
  const before = status.textContent;
  status.textContent = "Waiting for the camera. Allow it, if the browser asks.";
  choose(openCamera(), "You see yourself as in a mirror. Try tilting your head.", (reason) => {
    status.textContent = before;
    onFailure(reason);
  });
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

/** To the next iteration of the swarms, in a picture that it stops if need be. */
function step(): void {
  if (player.source?.motion) setPaused(true);
  player.showsSwarm = particles.checked = true;
  player.step();
}

function connectControls(): void {
  const showParticles = () => (player.showsSwarm = particles.checked);
  particles.onchange = showParticles;
  // A browser may remember the box's state across a reload.
  showParticles();
  model.onchange = () => player.setModel(model.value as ModelName).catch(complain);
  const race = new Race();
  byId("race").onclick = () => race.start(player, complain);
  byId("step").onclick = step;
  document.onkeydown = ({ key, ctrlKey, metaKey, altKey }) => {
    if (key.toLowerCase() === "n" && !(ctrlKey || metaKey || altKey)) step();
  };
  byId("camera").onclick = () => chooseCamera(complain);
  byId("demo").onclick = () => choose(openDemo(), `This is the demo. ${ABOUT_THE_DEMO}`);
  byId("file").onclick = () => chooser.click();
  pause.onclick = () => setPaused(!isPaused);
  chooser.onchange = () => {
    if (chooser.files?.length) chooseFile(chooser.files);
    chooser.value = "";
  };
  for (const id of [...KINDS, "model", "step", "race"]) byId<HTMLButtonElement>(id).disabled = false;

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
  player = await Player.create(model.value as ModelName, async (reason) => {
    await fallBack(reason);
    status.scrollIntoView({ block: "nearest" });
  });
  connectControls();
  // It plays while the browser asks about the camera.
  await choose(openDemo(), "");
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
    const demo = player.source;
    setTimeout(() => player.source === demo && setPaused(true), REDUCED_MOTION_MS);
  }
  if (shownChoice <= 1) chooseCamera(fallBack);
} catch (error) {
  status.textContent = "";
  complain(error as Error);
}
