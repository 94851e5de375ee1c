// The entry `faceswarm/identity`. Its weights are a download of their own.

export { People } from "./people.js";
export { Recogniser } from "./recogniser.js";
