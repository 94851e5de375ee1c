// `make bench-web`: tracking in Chromium, beside native code and MediaPipe.

import { execFileSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, rmSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { serve } from "../../bindings/web/serve.js";
import { launch } from "../../bindings/web/tests/chromium.js";
import { FRAME } from "./frames.js";
import { table } from "./table.js";

const ROUNDS = 3;
/** Over the frames, in each round. */
const PASSES = 2;
/** The peers are slow, so over all the rounds they get one frame in this many. */
const THINNING = 5;
const WORK = "target/web-bench";
const FRAMES = join(WORK, "frames.i420");
const NATIVE = process.arch === "x64" ? "avx2" : "neon";
const VIDEOS = join(process.env.FACESWARM_DATA, "video");
const CLIPS = [
  { title: "Webcam", video: "one-person.mp4", frames: 450 },
  {
    title: "Covered",
    video: "faceocc2.mp4",
    frames: 812,
    labels: join(VIDEOS, "faceocc2.truth.jsonl"),
    zoom: 2,
  },
];
const CONTENDERS = {
  native: `Native, \`${NATIVE}\``,
  bytes: "The module, from I420 bytes",
  readFrame: "From a `VideoFrame`, with `readFrame`",
  canvas: "From a `VideoFrame`, without it",
  mediaPipe: "`@mediapipe/face_detection`",
  mediaPipeShrunk: "The same, on frames shrunk beforehand",
  networkAlone: "Its network alone, in LiteRT.js",
};

function decode({ video, frames }) {
  const output = ["-s", `${FRAME.width}x${FRAME.height}`, "-pix_fmt", "yuv420p", "-f", "rawvideo", FRAMES];
  execFileSync("ffmpeg", ["-v", "error", "-y", "-i", join(VIDEOS, video), "-frames:v", frames, ...output]);
}

function nativeRound() {
  const frames = openSync(FRAMES);
  const bench = ["bench", "--quiet", "--locked", "-p", "faceswarm-core", "--bench", "tracking", "--"];
  const line = execFileSync("cargo", [...bench, FRAME.width, FRAME.height, PASSES, NATIVE], {
    stdio: [frames, "pipe", "inherit"],
  });
  closeSync(frames);
  const [, faces, ms] = String(line).match(/(\d+) faces in .* ([\d.]+) ms a frame/) ?? [];
  if (!ms) throw new Error(`this processor does not run the ${NATIVE} kernels`);
  return { ms: Number(ms), faces: Number(faces) };
}

async function race(page) {
  const call = (...args) =>
    page.evaluate(async ([name, ...args]) => (await import("./round.js"))[name](...args), args);
  const names = Object.keys(CONTENDERS).slice(1);
  await call("fetchFrames");
  // The browser optimises code only once it has run for a while.
  for (const name of names) await call("round", name, 1, 0, ROUNDS * THINNING);
  const rounds = [];
  for (let number = 0; number < ROUNDS; number++) {
    const results = { native: nativeRound() };
    for (const name of names)
      results[name] = await call("round", name, PASSES, number * THINNING, ROUNDS * THINNING);
    // The native benchmark only counts its faces, so it is given the recall of the same search in the page.
    const { native, bytes } = results;
    if (native.faces !== bytes.log.flatMap(({ faces }) => faces).length)
      throw new Error("native faces differ");
    native.log = bytes.log;
    rounds.push(results);
  }
  return rounds;
}

const [load] = loadavg();
mkdirSync(WORK, { recursive: true });
const site = await serve(["benches/web", "target/npm", WORK]);
const browser = await launch([], { needsWebGl: true });
try {
  const page = await browser.newPage();
  await page.goto(site.origin);
  for (const clip of CLIPS) {
    console.error(`Timing ${clip.video}`);
    decode(clip);
    clip.rounds = await race(page);
  }
  console.log(table(CONTENDERS, CLIPS, WORK));
  console.log(
    `\n${cpus()[0].model}, Chromium ${browser.version()}, at a load average of ${load.toFixed(1)} beforehand.`,
  );
} finally {
  await browser.close();
  site.close();
  rmSync(WORK, { recursive: true });
}
