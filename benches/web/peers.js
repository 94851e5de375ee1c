// BlazeFace's short-range network, from MediaPipe's package. Converting and shrinking frames for it is not timed.

import { FRAME, videoFrame } from "./frames.js";
import { loadAndCompile, loadLiteRt, Tensor } from "./node_modules/@litertjs/core/dist/index.js";

const PACKAGE = "node_modules/@mediapipe/face_detection";
/** Of the network's input. */
const SIDE = 128;
/** The threshold that benches/peers found best. */
const THRESHOLD = 0.4;

/** Gives a function that makes ImageData of a frame, times `zoom`, with black below it down to `height`. */
function converter(zoom, height = zoom * FRAME.height) {
  const width = zoom * FRAME.width;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  return (data) => {
    const frame = videoFrame(data);
    context.drawImage(frame, 0, 0, width, zoom * FRAME.height);
    frame.close();
    return context.getImageData(0, 0, width, height);
  };
}

async function mediaPipe(zoom) {
  const graph = new FaceDetection({ locateFile: (name) => `${PACKAGE}/${name}` });
  // Without `useCpuInference` the network would run on an emulated GPU. The threshold stays as it is,
  // since setting `minDetectionConfidence` aborts this release.
  graph.setOptions({ model: "short", useCpuInference: true });
  let detections;
  graph.onResults((results) => (detections = results.detections));
  await graph.initialize();
  const find = async (image) => {
    detections = [];
    await graph.send({ image });
    return detections.map(({ boundingBox: box }) => ({
      cx: box.xCenter * FRAME.width,
      cy: box.yCenter * FRAME.height,
      size: box.width * FRAME.width,
    }));
  };
  return { prepare: converter(zoom), find };
}

/** The network with no graph around it, and so no WebGL. Only its surest box is read. */
async function networkAlone() {
  await loadLiteRt("node_modules/@litertjs/core/wasm/");
  const network = await loadAndCompile(`${PACKAGE}/face_detection_short_range.tflite`, {
    accelerator: "wasm",
  });
  const zoom = SIDE / FRAME.width;
  const [shrink, input] = [converter(zoom, SIDE), new Float32Array(SIDE * SIDE * 3)];
  const prepare = (data) => {
    const rgba = shrink(data).data;
    for (let at = 0; at < input.length; at++) input[at] = rgba[at + Math.floor(at / 3)] / 127.5 - 1;
    return input;
  };
  const find = async (values) => {
    const tensor = new Tensor(values, [1, SIDE, SIDE, 3]);
    const outputs = await network.run(tensor);
    const [offsets, logits] = outputs.map((output) => output.toTypedArray());
    for (const each of [tensor, ...outputs]) each.delete();
    const best = logits.indexOf(Math.max(...logits));
    if (1 / (1 + Math.exp(-logits[best])) < THRESHOLD) return [];
    const [[x, y], [dx, dy, width]] = [anchor(best), offsets.subarray(16 * best)];
    return [{ cx: (x + dx) / zoom, cy: (y + dy) / zoom, size: width / zoom }];
  };
  return { prepare, find };
}

/** There are two for each cell of a 16×16 grid, and then six for each of an 8×8 one. */
function anchor(index) {
  const [cell, cells] = index < 512 ? [index >> 1, 16] : [Math.floor((index - 512) / 6), 8];
  return [cell % cells, Math.floor(cell / cells)].map((place) => ((place + 0.5) * SIDE) / cells);
}

export const PEERS = {
  mediaPipe: await mediaPipe(1),
  mediaPipeShrunk: await mediaPipe(SIDE / FRAME.width),
  networkAlone: await networkAlone(),
};
