// The swarm beside the full scan, on the picture that is showing.

import { byId, newContext } from "./elements.js";
import { sizeOf } from "./faceswarm/canvas.js";
import type { Pose } from "./faceswarm/index.js";
import { Overlay } from "./overlay.js";
import type { Player } from "./player.js";
import type { Finish, Report } from "./race-worker.js";
import { numbered } from "./result.js";
import type { Source } from "./source.js";

/** The longer side that both searches get. */
const MOST_PIXELS = 1280;
/** The smallest face is the shorter side over one of these or between, so that the scan ends in seconds. */
const [FEWEST_PARTS, MOST_PARTS] = [8, { default: 30, paper: 12 }];

class Lane {
  #overlay: Overlay;
  #size = { width: 0, height: 0 };

  constructor(private name: "swarm" | "scan") {
    this.#overlay = new Overlay(byId(`${name}-marks`));
  }

  start(picture: ImageData): void {
    this.#size = { width: picture.width, height: picture.height };
    const canvas = Object.assign(byId<HTMLCanvasElement>(`${this.name}-picture`), this.#size);
    canvas.getContext("2d")!.putImageData(picture, 0, 0);
    this.#overlay.show();
    this.#fill("…", "…", "…");
  }

  finish({ faces, flight, evaluations, ms }: Finish): void {
    this.#overlay.show({ ...this.#size, faces: numbered(faces), flight });
    const time = ms < 1000 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`;
    this.#fill(evaluations.toLocaleString("en"), time, String(faces.length));
  }

  #fill(...texts: string[]): void {
    ["places", "time", "faces"].forEach(
      (field, index) => (byId(`${this.name}-${field}`).textContent = texts[index]),
    );
  }
}

export class Race {
  #lanes = { swarm: new Lane("swarm"), scan: new Lane("scan") };
  #worker?: Worker;

  /** It gives up any race that is still going on. */
  start({ source, model, smallestFace }: Player, onFailure: (reason: Error) => void): void {
    if (!source || sizeOf(source.element).includes(0)) {
      return onFailure(new Error("There is no picture to race on yet"));
    }
    const [picture, zoom] = snapshot(source);
    const side = Math.min(picture.width, picture.height);
    const wanted = Math.min(0.7 * zoom * smallestFace, side / FEWEST_PARTS);
    const minFace = Math.round(Math.max(wanted, side / MOST_PARTS[model], 16));
    const [progress, verdict] = [byId<HTMLProgressElement>("scan-progress"), byId("verdict")];
    const terms = `Both search ${picture.width}×${picture.height} pixels from cold with one model, for faces from ${minFace} pixels.`;
    Object.values(this.#lanes).forEach((lane) => lane.start(picture));
    [progress.value, verdict.textContent, byId("lanes").hidden] = [0, terms, false];
    byId("lanes").style.setProperty("--aspect", String(picture.width / picture.height));

    this.#worker?.terminate();
    const worker = (this.#worker = new Worker("race-worker.js", { type: "module" }));
    const fail = (why: string) => {
      worker.terminate();
      [verdict.textContent, byId("lanes").hidden] = ["", true];
      onFailure(new Error(`The race could not be run (${why})`));
    };
    let swarm: Finish;
    worker.onerror = () => fail("its script did not load");
    worker.onmessage = ({ data }: MessageEvent<Report>) => {
      if ("error" in data) fail(data.error);
      else if ("progress" in data) progress.value = data.progress;
      else if ("swarm" in data) this.#lanes.swarm.finish((swarm = data.swarm));
      else {
        worker.terminate();
        this.#lanes.scan.finish(data.scan);
        verdict.textContent = `${verdictOf(swarm, data.scan)} ${terms}`;
      }
    };
    worker.postMessage({ picture, settings: { model, minFace } });
  }
}

/** The picture as it is shown, and the zoom at which it was taken. */
function snapshot({ element, kind }: Source): [ImageData, number] {
  const size = sizeOf(element);
  const zoom = Math.min(1, MOST_PIXELS / Math.max(...size));
  const [width, height] = size.map((side) => Math.ceil(zoom * side));
  const context = Object.assign(newContext(width, height), { imageSmoothingQuality: "high" });
  if (kind === "camera") context.setTransform(-1, 0, 0, 1, width, 0);
  context.drawImage(element, 0, 0, width, height);
  return [context.getImageData(0, 0, width, height), zoom];
}

function verdictOf(swarm: Finish, scan: Finish): string {
  if (!scan.evaluations) return "The picture is too small to hold a face.";
  const [fewer, faster] = [scan.evaluations / swarm.evaluations, scan.ms / swarm.ms].map(rounded);
  const agreed = scan.faces.filter((face) => swarm.faces.some((other) => isSame(face, other))).length;
  const agreement = scan.faces.length
    ? `It found ${agreed} of the scan's ${scan.faces.length} ${scan.faces.length > 1 ? "faces" : "face"}.`
    : "The scan found no face to compare them on.";
  return `The scan scored ${fewer} times as many places, and the swarm was ${faster} times as fast. ${agreement}`;
}

/** By the rule of `faceswarm bench`. */
function isSame(face: Pose, other: Pose): boolean {
  const isNear = Math.hypot(face.cx - other.cx, face.cy - other.cy) <= 0.4 * face.size;
  return isNear && Math.abs(Math.log2(other.size / face.size)) <= 1;
}

function rounded(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: 2 });
}
