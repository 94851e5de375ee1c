//! What the default model must find, follow and ignore, and what it may spend on that.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod an_hour;
mod budget;
mod identity;
mod scenes;
mod sets;
mod stills;
mod tracks;
