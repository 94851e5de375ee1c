//! `faceswarm redact`, driven as its users drive it.

#![cfg(all(unix, feature = "cli"))]

#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/listening.rs"]
mod listening;
#[allow(dead_code, reason = "it serves the tests of `run` and `detect` too")]
#[path = "../app/support.rs"]
mod support;

mod brief;
mod containers;
mod corrections;
mod doubts;
mod editing;
mod editor;
mod failures;
mod finding;
mod keeping;
mod looking;
mod panoramas;
mod patching;
mod pictures;
mod real_video;
mod sound;
mod transparency;
mod video;
