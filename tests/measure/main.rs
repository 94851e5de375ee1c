//! The published detector, and the commands that measure: train, eval, bench and report.

#![cfg(feature = "cli")]

#[cfg(unix)]
#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;

mod bench;
mod eval;
mod paper;
mod report;
mod train;

use std::process::Command;

use common::Run;
use faceswarm::Pose;
use serde_json::Value;

/// The object that a command prints when given `--json`.
#[track_caller]
fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&command.arg("--json").succeeds().stdout).unwrap()
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A face that wanders, grows and sways over a 320×240 stage.
fn wandering(step: usize) -> Pose {
    let phase = step as f32 / 12.0;
    Pose {
        cx: 160.0 + 60.0 * phase.sin(),
        cy: 120.0 + 30.0 * (0.7 * phase).cos(),
        size: 100.0 + 20.0 * (0.5 * phase).sin(),
        roll: 20.0 * (0.9 * phase).sin(),
    }
}
