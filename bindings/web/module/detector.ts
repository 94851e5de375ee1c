import { flag, live, made } from "./checks.js";
import * as core from "./core.js";
import type { Face } from "./face.js";
import { flightOf, type Flight } from "./flight.js";
import type { Picture } from "./pixels.js";
import { facesFrom } from "./rows.js";
import { setUp, type Settings } from "./settings.js";
import { upload } from "./upload.js";

/** Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures. */
export class Detector {
  #inner?: core.Detector;

  private constructor(inner: core.Detector) {
    this.#inner = made(inner, core.Detector, "Detector");
  }

  static async create(settings: Settings = {}): Promise<Detector> {
    return new Detector(new core.Detector(await setUp(settings)));
  }

  /** The faces in `picture`, surest first. Earlier pictures have no effect. */
  detect(picture: Picture): Face[] {
    return facesFrom(live(this.#inner).detect(upload(picture)));
  }

  /** Whether `flight` records the searches from now on. That takes time, and never changes the faces. */
  watchSwarms(isOn: boolean): void {
    live(this.#inner).watchSwarms(flag("isOn", isOn));
  }

  /** The last picture's swarms, as they were in this iteration (from 0) or else at their end. */
  flight(iteration?: number): Flight {
    return flightOf(live(this.#inner), iteration);
  }

  /** How many classifier calls the last picture took. */
  get evaluations(): number {
    return live(this.#inner).evaluations();
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }
}
