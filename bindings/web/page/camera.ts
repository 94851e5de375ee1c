import type { Source } from "./source.js";
import { motionOf, startVideo } from "./video.js";

/** Each with the way forward. */
const REASONS: Partial<Record<string, [string, string]>> = {
  NotAllowedError: [
    "Permission to use the camera was refused",
    "Allow it in this site's settings, beside the address bar, and press Camera",
  ],
  NotFoundError: ["There is no camera", "Plug one in, and press Camera"],
  NotReadableError: ["The camera is busy or broken", "Close other programs that use it, and press Camera"],
};

/** It fails with a reason that can be shown, whose `cause` is any advice. */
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
    const [reason, cause] = REASONS[name] ?? [`The camera did not start (${message})`];
    throw new Error(reason, { cause });
  }
}
