// The one WebAssembly instance that every object shares.

import instantiate, { Picture, Setup } from "./core.js";
import { ownFile, readFile, type FileSource } from "./files.js";

/** The smallest module with a 128-bit value: its one type is a function that returns one. */
const SIMD_PROBE = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 0, 1, 0x7b];

let loading: Promise<void> | undefined;

/** @internal Set once `load` has finished. */
export let shared: { memory: WebAssembly.Memory; picture: Picture };

/**
 * Loads the WebAssembly, once. Every `create` does so itself: call this first only to load early, or to say
 * where `core_bg.wasm` is when it does not lie beside the module.
 */
export function load(source?: FileSource): Promise<void> {
  return (loading ??= start(source).catch((error) => {
    // The network may be back by the next call.
    loading = undefined;
    throw error;
  }));
}

async function start(
  source: FileSource = ownFile(new URL("./core_bg.wasm", import.meta.url)),
): Promise<void> {
  if (typeof WebAssembly !== "object" || !WebAssembly.validate(new Uint8Array(SIMD_PROBE))) {
    throw new Error(
      "faceswarm needs WebAssembly with SIMD, which is missing or turned off here. " +
        "Chrome 96, Firefox 89, Safari 16.4, Node 18 and later versions have it.",
    );
  }
  const bytes = await readFile("source", source);
  const { memory } = await instantiate({ module_or_path: bytes }).catch((cause: Error) => {
    throw new Error(`cannot start faceswarm's core_bg.wasm: ${cause.message}`, { cause });
  });
  shared = { memory, picture: new Picture() };
}

/** @internal Reads a model's file, refusing one that is too large before it is copied in. */
export async function readModel(name: string, source: FileSource): Promise<Uint8Array> {
  const [bytes] = await Promise.all([readFile(name, source), load()]);
  const most = Setup.maxFileBytes();
  if (bytes.length > most)
    throw new RangeError(`${name} has ${bytes.length} bytes, past the limit of ${most}`);
  return bytes;
}
