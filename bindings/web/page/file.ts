import { openAnimation } from "./animation.js";
import { newContext } from "./elements.js";
import type { Source } from "./source.js";
import { motionOf, startVideo } from "./video.js";

const ADVICE = "Save a photo as JPEG or PNG and a video as MP4 with H.264, or try another browser";

/** A photo or a video, told by its content since names can mislead. It fails with a reason that can be shown. */
export async function openFile(file: File): Promise<Source> {
  if (!file.size) throw new Error(`${file.name} is empty`);
  const src = URL.createObjectURL(file);
  const close = () => URL.revokeObjectURL(src);
  const common = { kind: "file", name: file.name, close } as const;
  const image = Object.assign(new Image(), { src });
  if (
    await image.decode().then(
      () => true,
      () => false,
    )
  ) {
    const context = newContext(image.naturalWidth, image.naturalHeight);
    context.drawImage(image, 0, 0);
    close();
    return { ...common, element: context.canvas, ...(await openAnimation(file, context)) };
  }
  const element = await startVideo({ src }).catch(() => {
    close();
    throw new Error(`${file.name} is not a photo or a video that this browser can read. ${ADVICE}`);
  });
  const failure = new Promise<string>(
    (resolve) => (element.onerror = () => resolve(`${file.name} is damaged`)),
  );
  return { ...common, element, motion: motionOf(element, failure) };
}
