// What a search may be told. The core checks the ranges.

import { checkNames, optionalFinite, whole, wrongType } from "./checks.js";
import { Setup } from "./core.js";
import type { FileSource } from "./files.js";
import { load, readModel } from "./runtime.js";

export interface Settings {
  /** The built-in networks (`default`), the published linear SVM (`paper`), or a model's file. */
  model?: "default" | "paper" | FileSource;
  /**
   * The smallest face to look for, in pixels; at least 8. By default it is 24 or, if that is more, a thirtieth
   * of the shorter side for a tracker and a fiftieth for a detector. `Covers` look for smaller ones.
   */
  minFace?: number;
  /** The largest face to look for, in pixels. By default, one that fills the picture. */
  maxFace?: number;
  /** The largest tilt either way, 0 to 180 degrees. By default the model's own: 180 for the default model. */
  maxRoll?: number;
  /** The least score to report, 0 to 1. By default the model's own. */
  threshold?: number;
  /** Multiplies the search budget; 0.05 to 100. By default 1. */
  effort?: number;
  /** The same pixels, settings and seed give the same faces. A whole number; by default 0. */
  seed?: number;
}

export interface TrackerSettings extends Settings {
  /** How strongly slow faces are steadied; 0 (off) to 100. By default 1. */
  smoothing?: number;
}

const NAMES = ["model", "minFace", "maxFace", "maxRoll", "threshold", "effort", "seed", "smoothing"];

/** @internal */
export async function setUp(settings: TrackerSettings): Promise<Setup> {
  checkNames(settings, NAMES);
  const [minFace, maxFace, maxRoll, threshold, effort, smoothing] = (
    ["minFace", "maxFace", "maxRoll", "threshold", "effort", "smoothing"] as const
  ).map((name) => optionalFinite(name, settings[name]));
  const seed =
    settings.seed === undefined
      ? undefined
      : BigInt(whole("seed", settings.seed, 0, Number.MAX_SAFE_INTEGER));

  const setup = await withModel(settings.model);
  setup.limit(minFace, maxFace, maxRoll, threshold);
  setup.tune(effort, seed, smoothing);
  return setup;
}

async function withModel(model: Settings["model"] = "default"): Promise<Setup> {
  if (typeof model !== "string") return Setup.withModelFile(await readModel("model", model));
  if (model !== "default" && model !== "paper")
    throw wrongType("model", model, '"default", "paper", a URL or bytes');
  await load();
  return model === "paper" ? Setup.withPaperModel() : Setup.withDefaultModel();
}
