// A visit to the demo page, and what a visitor can do and see there.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

export class Visit {
  /** When the test ends, it asserts that the page threw nothing and asked for nothing but its own files. */
  static async begin(t, browser, origin, { prepare, expectsRefusals = false, ...options } = {}) {
    const context = await browser.newContext({ viewport: { width: 1000, height: 700 }, ...options });
    const [page, requests, errors] = [await context.newPage(), [], []];
    context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    t.after(async () => {
      await context.close();
      if (expectsRefusals) return;
      const isOwnFile = (line) => /^GET (blob:)?\/[\w./-]*$/.test(line.replace(origin, ""));
      assert.ok(requests.some((line) => line.endsWith("main.js")));
      assert.deepEqual(
        requests.filter((line) => !isOwnFile(line) || line.includes("identity")),
        [],
      );
      assert.deepEqual(errors, []);
    });
    if (prepare) await page.addInitScript(prepare);
    await page.goto(origin);
    return Object.assign(new Visit(), { page });
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  /** Waits for the page's `status` or `alert` to say it, all within the window. */
  async hears(role, hasText) {
    const { y, height } = await this.page.getByRole(role).filter({ hasText }).boundingBox();
    assert.ok(
      y >= 0 && y + height <= this.page.viewportSize().height,
      `"${hasText}" is out of view, at ${y}`,
    );
  }

  shows(name) {
    return this.page.locator("#caption").getByText(name, { exact: true }).waitFor();
  }

  async drop(...paths) {
    const files = paths.map((path) => [basename(path), readFileSync(path, "base64")]);
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, base64] of files) {
        transfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
      }
      return transfer;
    }, files);
    await this.page.dispatchEvent("#stage", "drop", { dataTransfer });
  }

  /** The table's faces, once it lists `count` of them. */
  async faces(count = 3) {
    const read = (count) => {
      const rows = [...document.querySelectorAll("#faces tr")];
      const face = (row) => {
        const [id, cx, cy, size, roll] = [...row.cells].map((cell) => parseFloat(cell.textContent));
        return { id, cx, cy, size, roll, colour: row.cells[0].style.color };
      };
      return rows.length === count && rows.map(face);
    };
    return (await this.page.waitForFunction(read, count)).jsonValue();
  }

  /** Waits until the table lists three faces, not all where `faces` were. */
  async movedFrom(faces) {
    for (let tries = 0; tries < 300; tries++) {
      const now = await this.faces();
      if (now.some((face, index) => Math.abs(face.cx - faces[index].cx) > 15)) return now;
      await this.page.waitForTimeout(100);
    }
    assert.fail("the faces do not move");
  }

  /** Where the overlay has `colour`, in the pixels of a 640×480 picture as the screen shows it. */
  marks(colour) {
    return this.page.locator("#overlay").evaluate((canvas, colour) => {
      const { width, height } = canvas;
      const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
      const [wanted, scale] = [colour.match(/\d+/g), Math.min(width / 640, height / 480)];
      const points = [];
      for (let at = 0; at < width * height; at++) {
        if (
          data[4 * at + 3] < 128 ||
          wanted.some((value, channel) => Math.abs(data[4 * at + channel] - value) > 12)
        )
          continue;
        points.push([320 + ((at % width) - width / 2) / scale, 240 + (at / width - height / 2) / scale]);
      }
      return points;
    }, colour);
  }

  /** That the overlay has each corner of the face's rotated square, in its colour. */
  async assertBoxed({ cx, cy, size, roll, colour }) {
    const marks = await this.marks(colour);
    for (const corner of [45, 135, 225, 315]) {
      const angle = ((roll + corner) * Math.PI) / 180;
      const [x, y] = [cx + Math.SQRT1_2 * size * Math.cos(angle), cy + Math.SQRT1_2 * size * Math.sin(angle)];
      const isThere = ([markX, markY]) => Math.hypot(markX - x, markY - y) < 6;
      assert.ok(marks.some(isThere), `no ${colour} at ${x}, ${y}`);
    }
  }
}
