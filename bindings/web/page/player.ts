// Takes one source at a time through the detector or the tracker, to the overlay and the readout.

import { byId } from "./elements.js";
import { Detector, readFrame, Tracker, type Pixels } from "./faceswarm/index.js";
import { Overlay } from "./overlay.js";
import { Readout } from "./readout.js";
import type { Result } from "./result.js";
import type { Motion, Source } from "./source.js";

export class Player {
  readonly overlay = new Overlay(byId("overlay"));
  #readout = new Readout();
  #source?: Source;

  static async create(): Promise<Player> {
    return new Player(await Detector.create(), await Tracker.create());
  }

  private constructor(
    private detector: Detector,
    private tracker: Tracker,
  ) {}

  get source(): Source | undefined {
    return this.#source;
  }

  /** Shows `source` in place of the last. It fails with a reason that can be shown, unless it has been replaced. */
  async play(source: Source): Promise<void> {
    this.#source?.motion?.setPaused(true);
    this.#source?.close();
    this.#source = source;
    source.element.classList.toggle("mirrored", source.kind === "camera");
    byId("picture").replaceChildren(source.element);
    Object.assign(byId("caption"), { textContent: source.name, hidden: false });
    this.overlay.show();
    this.#readout.clear();

    const { motion } = source;
    const work = motion ? this.#follow(source, motion) : this.#detect(source);
    const failure = work.catch((error: Error) => `${source.name} cannot be searched (${error.message})`);
    const reason = await Promise.race([failure, motion?.failure ?? failure]);
    if (reason && source === this.#source) throw new Error(reason);
  }

  setPaused(isPaused: boolean): void {
    this.#source?.motion?.setPaused(isPaused);
    this.#readout.interrupt();
  }

  async #detect(source: Source): Promise<void> {
    // A large photo is shown before its search holds up the page.
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    if (source !== this.#source) return;
    const start = performance.now();
    const pixels = await readFrame(source.element);
    const read = performance.now();
    const faces = this.detector.detect(pixels).map((face, index) => ({ ...face, id: index + 1 }));
    const times = { readMs: read - start, searchMs: performance.now() - read };
    const found = { faces, particles: [], evaluations: this.detector.evaluations, ...times };
    this.#readout.showPhoto(this.#draw(source, pixels, found));
  }

  async #follow(source: Source, motion: Motion): Promise<void> {
    const { tracker } = this;
    let pixels: Pixels | undefined;
    let lastTime = Infinity;
    for (;;) {
      const time = await motion.nextFrame();
      const start = performance.now();
      pixels = await readFrame(source.element, pixels);
      if (source !== this.#source) return;
      // It is the first frame, or the video has looped.
      if (time < lastTime) tracker.reset();
      lastTime = time;
      const read = performance.now();
      const faces = tracker.track(pixels, time);
      const times = { readMs: read - start, searchMs: performance.now() - read };
      const found = { faces, particles: tracker.particles(), evaluations: tracker.evaluations, ...times };
      this.#readout.addFrame(this.#draw(source, pixels, found));
    }
  }

  #draw(
    source: Source,
    { width, height }: Pixels,
    found: Omit<Result, "width" | "height" | "isMirrored">,
  ): Result {
    const result = { width, height, isMirrored: source.kind === "camera", ...found };
    byId("stage").style.setProperty("--aspect", String(Math.min(width / height, 2)));
    this.overlay.show(result);
    return result;
  }
}
