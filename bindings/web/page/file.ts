import type { Source } from "./source.js";
import { motionOf, startVideo } from "./video.js";

/** A photo or a video, told by its content since names can mislead. It fails with a reason that can be shown. */
export async function openFile(file: File): Promise<Source> {
  if (!file.size) throw new Error(`${file.name} is empty`);
  const src = URL.createObjectURL(file);
  const close = () => URL.revokeObjectURL(src);
  const common = { kind: "file", name: file.name, close } as const;
  try {
    const element = Object.assign(new Image(), { src, alt: "" });
    await element.decode();
    return { ...common, element };
  } catch {
    const element = await startVideo({ src }).catch(() => {
      close();
      throw new Error(`${file.name} is not a photo or a video that this browser can read`);
    });
    const failure = new Promise<string>(
      (resolve) => (element.onerror = () => resolve(`${file.name} is damaged`)),
    );
    return { ...common, element, motion: motionOf(element, failure) };
  }
}
