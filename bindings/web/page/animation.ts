// An animated picture, played on a canvas. An <img> would move while giving its first frame to the search.

import type { Motion } from "./source.js";

const TYPES = ["image/gif", "image/webp", "image/png", "image/avif"];
/** Browsers show a frame that is said to be briefer for a tenth of a second. */
const [BRIEFEST_MS, BRIEF_MS] = [20, 100];

/** Each type is tried, since the file's own comes from its name. */
async function decoderOf(file: File): Promise<{ decoder: ImageDecoder; count: number } | undefined> {
  const data = await file.arrayBuffer();
  for (const type of TYPES) {
    const decoder = new ImageDecoder({ data, type });
    const count = await Promise.all([decoder.tracks.ready, decoder.completed]).then(
      () => decoder.tracks.selectedTrack?.frameCount ?? 0,
      () => 0,
    );
    if (count > 1) return { decoder, count };
    decoder.close();
  }
}

/** Nothing, if the file is a still or the browser cannot give its frames. */
export async function openAnimation(
  file: File,
  context: CanvasRenderingContext2D,
): Promise<{ motion: Motion; close(): void } | undefined> {
  const opened = "ImageDecoder" in globalThis && (await decoderOf(file));
  if (!opened) return undefined;
  const { decoder, count } = opened;
  let [frameIndex, time, waitMs, isPaused] = [0, 0, 0, false];
  let resume = () => {};

  async function show(wanted: number) {
    const { image } = await decoder.decode({ frameIndex: wanted });
    // A pause may have begun meanwhile.
    if (!isPaused) {
      const ms = (image.duration ?? 0) / 1000;
      [frameIndex, time] = [wanted, wanted ? time + waitMs / 1000 : 0];
      waitMs = ms < BRIEFEST_MS ? BRIEF_MS : ms;
      context.reset();
      context.drawImage(image, 0, 0);
    }
    image.close();
  }

  async function nextFrame() {
    const before = frameIndex;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
    while (frameIndex === before) {
      if (isPaused) await new Promise<void>((resolve) => (resume = resolve));
      await show((before + 1) % count);
    }
    return time;
  }

  function setPaused(wanted: boolean) {
    isPaused = wanted;
    if (!isPaused) resume();
  }

  await show(0);
  return { motion: { time: () => time, nextFrame, setPaused }, close: () => decoder.close() };
}
