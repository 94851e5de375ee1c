// The exhaustive scan, for the demo page's race. It is not among the package's entries.

import * as core from "./core.js";
import type { Face } from "./face.js";
import type { Picture } from "./pixels.js";
import { facesFrom } from "./rows.js";
import { setUp, type Settings } from "./settings.js";
import { upload } from "./upload.js";

/** It scores every place of a grid with the swarm's own model, which takes seconds. */
export async function scan(
  picture: Picture,
  settings: Settings,
  onProgress: (share: number) => void,
): Promise<{ faces: Face[]; evaluations: number; ms: number }> {
  const setup = await setUp(settings);
  const start = performance.now();
  let done = 0;
  const advance = (more: number, total: number) => onProgress((done += more) / total);
  const rows = core.scan(setup, upload(picture), { advance });
  return { faces: facesFrom(rows.subarray(1)), evaluations: rows[0], ms: performance.now() - start };
}
