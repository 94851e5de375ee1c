#!/usr/bin/env -S node --no-warnings --no-turbo-fast-api-calls
// run-wasi.mjs MODULE [ARGUMENT...]: runs a wasm32-wasip1 program, which gets the standard streams and no files.
// With fast API calls, Node 20 can crash when a WASI call comes after the memory has grown.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, returnOnExit: true });
const module = await WebAssembly.compile(readFileSync(args[0]));
process.exitCode = wasi.start(await WebAssembly.instantiate(module, { wasi_snapshot_preview1: wasi.wasiImport }));
