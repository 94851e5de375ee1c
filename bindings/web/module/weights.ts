// The identity weights. Only the entry `faceswarm/identity` may reach this file, or bundlers would always add them.

import { ownFile, type FileSource } from "./files.js";
import { readModel } from "./runtime.js";

export function readWeights(
  source: FileSource = ownFile(new URL("./identity.safetensors", import.meta.url)),
): Promise<Uint8Array> {
  return readModel("weights", source);
}
