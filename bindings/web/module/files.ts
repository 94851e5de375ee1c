// The package's own files, and those that stand in for them.

import { wrongType } from "./checks.js";
import { classOf, type Global } from "./platform.js";

/** A file's bytes, or its address. In Node a `file:` URL is read from the disk. */
export type FileSource = Uint8Array | ArrayBuffer | Global<"URL">;

/**
 * @internal Vite's development server, up to version 7, moves a package's scripts to its cache and leaves its
 * other files behind.
 */
export function ownFile(besideScript: URL): URL {
  return new URL(besideScript.href.replace("/node_modules/.vite/deps/", "/node_modules/faceswarm/"));
}

/** @internal */
export async function readFile(name: string, source: FileSource): Promise<Uint8Array> {
  switch (classOf(source)) {
    case "Uint8Array":
      return source as Uint8Array;
    case "ArrayBuffer":
      return new Uint8Array(source as ArrayBuffer);
    case "URL":
      return download(source as URL).catch((cause: Error) => {
        throw new Error(`cannot load ${source}: ${cause.message}`, { cause });
      });
    default:
      throw wrongType(name, source, "a URL, a Uint8Array or an ArrayBuffer");
  }
}

async function download(url: URL): Promise<Uint8Array> {
  if (url.protocol === "file:" && classOf(Reflect.get(globalThis, "process")) === "process") {
    // A variable, so that bundlers for the browser do not look for it.
    const files = "node:fs/promises";
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ files)).readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}
