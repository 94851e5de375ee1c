// Pictures and video of the demo's faces at known poses, drawn by ffmpeg.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const [WIDTH, HEIGHT, FPS] = [640, 480, 30];
/** From the top down. In a video the last one swings by SWING pixels either way, once in two seconds. */
export const POSES = [
  { cx: 140, cy: 120, size: 110, roll: 30 },
  { cx: 480, cy: 170, size: 130, roll: -120 },
  { cx: 300, cy: 360, size: 100, roll: 0 },
];
const SWING = 40;

/** Outside the checkout, and removed at exit. */
export const scratch = mkdtempSync(join(tmpdir(), "faceswarm-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function ffmpeg(...args) {
  return execFileSync("ffmpeg", ["-v", "error", "-y", ...args], { maxBuffer: Infinity, stdio: "pipe" });
}

function draw(frames, lastFilter, ...output) {
  const layers = POSES.map(({ cx, cy, size, roll }, index) => {
    const tile = `crop=ih:ih:${index}*ih:0,scale=${2 * size}:-1,rotate=${roll}*PI/180:c=none`;
    const swing = index === 2 ? `+${SWING}*sin(PI*t)` : "";
    const place = `x=${cx - size}${swing}:y=${cy - size}`;
    return `[0]${tile}[face${index}];[under${index}][face${index}]overlay=${place}[under${index + 1}]`;
  });
  const graph = [`color=0x506080:${WIDTH}x${HEIGHT}:r=${FPS}[under0]`, ...layers, `[under3]${lastFilter}`];
  const input = ["-i", join(ROOT, "models/demo-faces.png")];
  return ffmpeg(...input, "-filter_complex", graph.join(";"), "-frames:v", String(frames), ...output);
}

/** Writes a picture or a video, of the kind that `name` ends in, and gives its path. */
export function sceneFile(name, { frames = 1, filter = "null", options = [] } = {}) {
  draw(frames, filter, ...options, join(scratch, name));
  return join(scratch, name);
}

const FFMPEG_FORMATS = { rgb: "rgb24", bgr: "bgr24", i420: "yuv420p" };

export function sceneFrames(count, format = "rgba", [width, height] = [WIDTH, HEIGHT], first = "null") {
  // By way of RGB, so that all the RGB formats hold the same values.
  const filter = `${first},format=rgb24,crop=${width}:${height}:0:0,format=${FFMPEG_FORMATS[format] ?? format}`;
  const bytes = draw(count, filter, "-f", "rawvideo", "-");
  const length = bytes.length / count;
  const frame = (_, index) => ({
    data: bytes.subarray(index * length, (index + 1) * length),
    width,
    height,
    format,
  });
  return Array.from({ length: count }, frame);
}

/** A filter that shrinks the scene until its last face has 36 pixels, and sets it in a 1920×1080 frame. */
export const FAR_AWAY = "scale=230:172:flags=area,pad=1920:1080:1500:800:0x506080";

export const fromTheTop = (faces) => [...faces].sort((a, b) => a.cy - b.cy);

/** That `faces` are the scene's, and no others. */
export function assertScene(faces, { isMoving = false } = {}) {
  assert.equal(faces.length, POSES.length, JSON.stringify(faces));
  fromTheTop(faces).forEach((face, index) => {
    const { cx, cy, size, roll } = POSES[index];
    // A busy machine skips frames, and a track then overshoots where its face turns back.
    const swing = isMoving && index === 2 ? 1.5 * SWING : 0;
    const isNear = Math.abs(face.cx - cx) < 0.1 * size + swing && Math.abs(face.cy - cy) < 0.1 * size;
    const isAlike = Math.abs(face.size / size - 1) < 0.15 && Math.abs(face.roll - roll) < 8;
    assert.ok(isNear && isAlike, `${JSON.stringify(face)} is not at ${JSON.stringify(POSES[index])}`);
  });
}
