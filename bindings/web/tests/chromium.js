// Starts the system's Chromium, or the one that CHROMIUM names.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function launch(flags = [], { needsWebGl = false } = {}) {
  // An emulated GPU is far slower than none.
  const args = [...flags, needsWebGl ? "--enable-unsafe-swiftshader" : "--disable-gpu"];
  const folders = process.env.PATH.split(delimiter);
  const places = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  // Chromium will not start as root with its sandbox on.
  return chromium.launch({ executablePath, args, chromiumSandbox: process.getuid?.() !== 0 });
}
