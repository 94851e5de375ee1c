//! The program around the detector, driven as a user drives it.

#![cfg(all(feature = "cli", unix))]

mod changing_places;
#[path = "../common/mod.rs"]
mod common;
mod events;
#[path = "../fuzz/every_parser.rs"]
mod every_parser;
mod follow;
mod formats;
#[path = "../common/listening.rs"]
mod listening;
mod logs;
mod long_runs;
mod losing_nothing;
mod mqtt;
mod names;
mod outputs;
mod particles;
mod people;
mod pictures;
mod replay_and_blur;
mod servers;
mod sources;
mod streams;
mod support;
mod survival;
mod usage;
mod video;
#[cfg(all(feature = "camera", target_os = "linux"))]
mod virtual_machine;
mod watching;
#[cfg(all(feature = "window", target_os = "linux"))]
mod window;
