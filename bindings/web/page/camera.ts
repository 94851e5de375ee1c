import type { Source } from "./source.js";
import { motionOf, startVideo } from "./video.js";

const REASONS: Partial<Record<string, string>> = {
  NotAllowedError: "Permission to use the camera was refused",
  NotFoundError: "There is no camera",
  NotReadableError: "The camera is busy or broken",
};

/** It fails with a reason that can be shown. */
export async function openCamera(): Promise<Source> {
  if (!navigator.mediaDevices)
    throw new Error("The browser gives a camera only to pages on HTTPS or localhost");
  let tracks: MediaStreamTrack[] = [];
  const close = () => tracks.forEach((track) => track.stop());
  try {
    const stream = await navigator.mediaDevices.getUserMedia({
      video: { width: 640, height: 480, facingMode: "user" },
    });
    tracks = stream.getTracks();
    const failure = new Promise<string>(
      (resolve) => (tracks[0].onended = () => resolve("The camera was disconnected")),
    );
    const element = await startVideo({ srcObject: stream });
    return { kind: "camera", name: "Camera", element, motion: motionOf(element, failure), close };
  } catch (error) {
    close();
    const { name, message } = error as Error;
    throw new Error(REASONS[name] ?? `The camera did not start (${message})`);
  }
}
