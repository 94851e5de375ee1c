// Takes one source at a time through the detector or the tracker, to the overlay and the readout.

import { byId } from "./elements.js";
import { Detector, readFrame, Tracker, type Pixels } from "./faceswarm/index.js";
import { Overlay } from "./overlay.js";
import { Readout } from "./readout.js";
import { mirrored, numbered, type Result } from "./result.js";
import type { Motion, Source } from "./source.js";

export type ModelName = "default" | "paper";

interface Searchers {
  model: ModelName;
  detector: Detector;
  tracker: Tracker;
}

async function searchersOf(model: ModelName): Promise<Searchers> {
  const [detector, tracker] = [await Detector.create({ model }), await Tracker.create({ model })];
  // A photo is searched once, so its swarm is kept in case it is asked for.
  detector.watchSwarms(true);
  return { model, detector, tracker };
}

export class Player {
  #overlay = new Overlay(byId("overlay"));
  #readout = new Readout();
  #source?: Source;
  /** Replaced to end the search that is going on. */
  #turn = {};
  #last?: { result: Result; searcher: Detector | Tracker };
  #showsSwarm = true;
  /** The one that has been stepped to, from 0. */
  #iteration?: number;
  /** Searches the frame that is showing again, if its swarms were not watched. */
  #replay?: () => void;

  /** `onFailure` is given a reason that can be shown, when the source that is playing stops for good. */
  static async create(model: ModelName, onFailure: (reason: Error) => void): Promise<Player> {
    return new Player(await searchersOf(model), onFailure);
  }

  private constructor(
    private searchers: Searchers,
    private onFailure: (reason: Error) => void,
  ) {}

  get source(): Source | undefined {
    return this.#source;
  }

  get model(): ModelName {
    return this.searchers.model;
  }

  /** Of the last picture, in its pixels. It is infinite if there was no face. */
  get smallestFace(): number {
    return Math.min(...(this.#last?.result.faces ?? []).map((face) => face.size));
  }

  /** Shows `source` in place of the last. */
  play(source: Source): void {
    this.#source?.motion?.setPaused(true);
    this.#source?.close();
    this.#source = source;
    source.element.classList.toggle("mirrored", source.kind === "camera");
    byId("picture").replaceChildren(source.element);
    Object.assign(byId("caption"), { textContent: source.name, hidden: false });
    source.motion?.failure?.then((reason) => source === this.#source && this.onFailure(new Error(reason)));
    this.#search(source);
  }

  async setModel(model: ModelName): Promise<void> {
    const [old, searchers] = [this.searchers, await searchersOf(model)];
    this.searchers = searchers;
    if (this.#source) this.#search(this.#source);
    [old.detector, old.tracker].forEach((searcher) => searcher.free());
  }

  setPaused(isPaused: boolean): void {
    this.#source?.motion?.setPaused(isPaused);
    this.#readout.interrupt();
  }

  set showsSwarm(wanted: boolean) {
    this.#showsSwarm = wanted;
    if (wanted) this.#replay?.();
    this.#draw();
  }

  /** Shows the picture's next iteration, and after the last the first. */
  step(): void {
    const count = this.#last?.searcher.flight(0).iterations;
    this.#iteration = count ? ((this.#iteration ?? -1) + 1) % count : undefined;
    this.#draw();
  }

  #search(source: Source): void {
    const turn = (this.#turn = {});
    const isOver = () => turn !== this.#turn;
    this.#show();
    this.#readout.clear();
    const work = source.motion ? this.#follow(source, source.motion, isOver) : this.#detect(source, isOver);
    work.catch((error: Error) => {
      if (!isOver()) this.onFailure(new Error(`${source.name} cannot be searched (${error.message})`));
    });
  }

  async #detect(source: Source, isOver: () => boolean): Promise<void> {
    // A large photo is shown before its search holds up the page.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const [{ detector }, start] = [this.searchers, performance.now()];
    const pixels = await readFrame(source.element);
    if (isOver()) return;
    this.#readout.showPhoto(this.#timed(detector, pixels, start, () => numbered(detector.detect(pixels))));
  }

  async #follow(source: Source, motion: Motion, isOver: () => boolean): Promise<void> {
    const { tracker } = this.searchers;
    let pixels: Pixels | undefined;
    // It begins with the frame that is showing, since there may never be another.
    for (let time = motion.time(), lastTime = Infinity; !isOver(); time = await motion.nextFrame()) {
      const start = performance.now();
      const frame = (pixels = await readFrame(source.element, pixels));
      if (isOver()) return;
      // It is the first frame, or the video has looped.
      if (time < lastTime) tracker.reset();
      lastTime = time;
      const track = (start: number) => {
        tracker.watchSwarms(this.#showsSwarm);
        return this.#timed(tracker, frame, start, () => tracker.track(frame, time));
      };
      this.#readout.addFrame(track(start));
      if (!this.#showsSwarm) this.#replay = () => track(performance.now());
    }
  }

  /** Searches pixels whose reading began at `start`, and shows the result. */
  #timed(
    searcher: Detector | Tracker,
    { width, height }: Pixels,
    start: number,
    search: () => Result["faces"],
  ): Result {
    const read = performance.now();
    const faces = search();
    const times = { readMs: read - start, searchMs: performance.now() - read };
    byId("stage").style.setProperty("--aspect", String(Math.min(width / height, 2)));
    return this.#show({
      searcher,
      result: { width, height, faces, evaluations: searcher.evaluations, ...times },
    })!;
  }

  #show(last?: { result: Result; searcher: Detector | Tracker }): Result | undefined {
    [this.#last, this.#iteration, this.#replay] = [last, undefined, undefined];
    return this.#draw();
  }

  /** Gives the result as it is shown. */
  #draw(): Result | undefined {
    const flight = this.#showsSwarm ? this.#last?.searcher.flight(this.#iteration) : undefined;
    const result = this.#last && { ...this.#last.result, flight };
    const shown = result && this.#source?.kind === "camera" ? mirrored(result) : result;
    this.#overlay.show(shown);
    const words = `Iteration ${(this.#iteration ?? 0) + 1} of ${flight?.iterations}`;
    byId("iteration").textContent = flight && this.#iteration !== undefined ? words : "";
    return shown;
  }
}
