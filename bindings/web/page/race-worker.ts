// Runs the race off the page's thread, since the scan takes seconds.

import { Detector, type Face, type Flight, type Settings } from "./faceswarm/index.js";
import { scan } from "./faceswarm/scan.js";

export interface Finish {
  faces: Face[];
  evaluations: number;
  ms: number;
  flight?: Flight;
}

export type Report = { swarm: Finish } | { progress: number } | { scan: Finish } | { error: string };

/** The swarm's search is repeated for this long, since one is too brief for a browser's clock. */
const TIMING_MS = 300;

const report = (message: Report) => postMessage(message);

async function race(picture: ImageData, settings: Settings): Promise<void> {
  const detector = await Detector.create(settings);
  detector.watchSwarms(true);
  const [faces, flight] = [detector.detect(picture), detector.flight()];
  detector.watchSwarms(false);
  const start = performance.now();
  let runs = 0;
  for (; performance.now() - start < TIMING_MS; runs++) detector.detect(picture);
  report({
    swarm: { faces, flight, evaluations: detector.evaluations, ms: (performance.now() - start) / runs },
  });
  report({ scan: await scan(picture, settings, (progress) => report({ progress })) });
}

onmessage = ({ data }) =>
  race(data.picture, data.settings).catch((error: Error) => report({ error: error.message }));
