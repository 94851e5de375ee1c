// Answers each picture with its faces.

import { Detector } from "./faceswarm/index.js";

const detector = Detector.create();
onmessage = async ({ data }) => postMessage((await detector).detect(data));
