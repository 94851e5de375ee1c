// The package's main entry. Identity has an entry of its own, so that bundlers leave its weights out.

export { Detector } from "./detector.js";
export { Tracker } from "./tracker.js";
export { Visits } from "./visits.js";
export { Framer } from "./framer.js";
export { Covers } from "./covers.js";
export { hide } from "./hide.js";
export { readFrame } from "./frame.js";
export { load } from "./runtime.js";
export type { Face, Point, Pose, TrackedFace } from "./face.js";
export type { FileSource } from "./files.js";
export type { Flight } from "./flight.js";
export type { Crop, FramingSettings, Who } from "./framer.js";
export type { CoverStyle } from "./hide.js";
export type { Drawable, Picture, PixelFormat, Pixels } from "./pixels.js";
export type { Settings, TrackerSettings } from "./settings.js";
export type { VisitEvent, VisitSettings } from "./visits.js";
