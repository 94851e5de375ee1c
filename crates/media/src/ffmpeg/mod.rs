//! Running the `ffmpeg` program, and reading what it says.

mod decoder;
mod faults;
mod frame_info;
mod input_info;
mod kill_switch;
mod lines;
mod probe;
mod process;
pub mod rewrite;
mod transcript;

pub(crate) use decoder::{Decoded, Decoder, Ending, Input};
pub(crate) use frame_info::FrameInfo;
pub(crate) use input_info::InputInfo;
pub(crate) use kill_switch::KillSwitch;
pub(crate) use lines::{complaint, lines};
pub(crate) use process::{NotInstalled, command, file_argument, has_length, spawn, widen_pipe};
pub use transcript::Transcript;
