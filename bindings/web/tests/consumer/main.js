// Prints what the installed package makes of a file of 640×480 RGBA pixels.

import { readFileSync } from "node:fs";
import { Detector } from "faceswarm";
import { Recogniser } from "faceswarm/identity";

const picture = { data: readFileSync(process.argv[2]), width: 640, height: 480 };
const faces = (await Detector.create()).detect(picture);
const embedding = (await Recogniser.create()).embed(picture, faces[0]);
console.log(JSON.stringify({ faces, embedding: [...embedding] }));
