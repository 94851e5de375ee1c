// The figures beside the picture.

import { byId } from "./elements.js";
import { colourOf, type Result } from "./result.js";

/** Figures are means over this long, so that they can be read and a coarse clock evens out. */
const PERIOD_MS = 500;

export class Readout {
  #recent: Result[] = [];
  /** Nothing before the first frame. */
  #since?: number;

  clear(): void {
    [this.#recent, this.#since] = [[], undefined];
    for (const id of ["search-ms", "face-count", "evaluations", "rate"]) byId(id).textContent = "–";
    list([]);
  }

  addFrame(result: Result): void {
    this.#recent.push(result);
    // The first is shown at once, since it may be the only one.
    if (this.#since !== undefined) {
      const elapsed = performance.now() - this.#since;
      if (elapsed < PERIOD_MS) return;
      byId("rate").textContent = ((1000 * this.#recent.length) / elapsed).toFixed(0);
    }
    show(this.#recent, "ms a frame");
    [this.#recent, this.#since] = [[], performance.now()];
  }

  /** Brings the table level with a picture that has stopped, and leaves the pause out of the next figures. */
  interrupt(): void {
    if (this.#recent.length) show(this.#recent, "ms a frame");
    [this.#recent, this.#since] = [[], undefined];
  }

  showPhoto(result: Result): void {
    show([result], "ms for the photo");
  }
}

function show(results: Result[], unit: string): void {
  const mean = (field: "searchMs" | "readMs" | "evaluations") =>
    results.reduce((sum, result) => sum + result[field], 0) / results.length;
  const ms = (value: number) => value.toFixed(value < 10 ? 2 : 0);
  const { width, height, faces } = results.at(-1)!;
  byId("search-ms").textContent = ms(mean("searchMs"));
  byId("search-unit").textContent = unit;
  const show = results.some(({ flight }) => flight?.isForShow) ? ", with swarms flown only to be seen" : "";
  byId("timing-note").textContent =
    `To search ${width}×${height} pixels on one core${show}. Reading them took ${ms(mean("readMs"))} ms more.`;
  byId("evaluations").textContent = Math.round(mean("evaluations")).toLocaleString("en");
  byId("face-count").textContent = String(faces.length);
  list(faces);
}

function list(faces: Result["faces"]): void {
  const body = byId<HTMLTableSectionElement>("faces");
  body.replaceChildren();
  for (const { id, cx, cy, size, roll, yaw = 0, pitch = 0 } of faces) {
    const row = body.insertRow();
    const header = Object.assign(document.createElement("th"), { scope: "row", textContent: id });
    row.appendChild(header).style.color = colourOf(id);
    for (const pixels of [cx, cy, size]) row.insertCell().textContent = `${Math.round(pixels)}`;
    for (const degrees of [roll, yaw, pitch]) row.insertCell().textContent = `${Math.round(degrees)}°`;
  }
  byId("nobody").hidden = faces.length > 0;
}
