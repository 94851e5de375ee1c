// The frames that every contender gets, in I420.

export const FRAME = { width: 640, height: 480 };
export const FRAME_BYTES = (FRAME.width * FRAME.height * 3) / 2;
/** The rate that the native benchmark assumes, so that it finds the same faces. */
export const FPS = 30;

export function videoFrame(data) {
  return new VideoFrame(data, {
    format: "I420",
    codedWidth: FRAME.width,
    codedHeight: FRAME.height,
    timestamp: 0,
  });
}
