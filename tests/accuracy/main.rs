//! What the default model must find, follow and ignore, and what it may spend on that.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod an_hour;
mod budget;
mod identity;
#[cfg(all(feature = "onnx", unix))]
mod onnx;
mod scenes;
mod sets;
mod stills;
mod tracks;
