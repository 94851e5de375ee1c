// The identity weights. Only the entry `faceswarm/identity` may reach this file, or bundlers would always add them.

import type { FileSource } from "./files.js";
import { readModel } from "./runtime.js";

export function readWeights(
  source: FileSource = new URL("./identity.safetensors", import.meta.url),
): Promise<Uint8Array> {
  return readModel("weights", source);
}
