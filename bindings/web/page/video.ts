// A video element as a source, for the camera and for files.

import type { Motion } from "./source.js";

/** Gives the element once its first frame has come. */
export async function startVideo(
  from: { src: string } | { srcObject: MediaStream },
): Promise<HTMLVideoElement> {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true }, from);
  setLooping(video, true);
  // One of a single frame may end before it is said to play.
  await Promise.race([video.play(), new Promise((resolve) => (video.onloadeddata = resolve))]);
  if (!video.videoWidth) {
    video.pause();
    throw new Error("it has no picture");
  }
  return video;
}

export function motionOf(video: HTMLVideoElement, failure: Promise<string>): Motion {
  return {
    time: () => video.currentTime,
    nextFrame: () => nextFrame(video),
    setPaused: (isPaused) => {
      // The end may be announced just after a pause.
      setLooping(video, !isPaused);
      if (isPaused) video.pause();
      else play(video);
    },
    failure,
  };
}

/** A pause that comes before it has finished rejects it, harmlessly. */
function play(video: HTMLVideoElement): void {
  video.play().catch(() => {});
}

/** Not by `loop`, which would seek a single frame without end. */
function setLooping(video: HTMLVideoElement, isLooping: boolean): void {
  video.onended = () => isLooping && video.getVideoPlaybackQuality().totalVideoFrames > 1 && play(video);
}

async function nextFrame(video: HTMLVideoElement): Promise<number> {
  const last = video.currentTime;
  do {
    await new Promise((resolve) =>
      video.requestVideoFrameCallback
        ? video.requestVideoFrameCallback(resolve)
        : requestAnimationFrame(resolve),
    );
  } while (video.readyState < video.HAVE_CURRENT_DATA || video.currentTime === last);
  return video.currentTime;
}
