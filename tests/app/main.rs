//! The program around the detector, driven as a user drives it.

#![cfg(all(feature = "cli", unix))]

#[cfg(all(feature = "camera", target_os = "linux"))]
mod camera;
#[path = "../common/mod.rs"]
mod common;
mod logs;
mod outputs;
mod pictures;
mod sources;
mod support;
mod survival;
mod usage;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
