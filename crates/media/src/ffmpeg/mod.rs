//! Running the `ffmpeg` program, and reading what it says.

mod decoder;
mod faults;
mod frame_info;
mod input_info;
mod kill_switch;
mod lines;
mod matroska;
mod packets;
mod probe;
mod process;
pub mod rewrite;
mod running;
mod stored_crop;
mod transcript;
mod view;
pub(crate) mod write;

pub(crate) use decoder::{Decoded, Decoder, Ending, Input};
pub(crate) use frame_info::FrameInfo;
pub(crate) use input_info::InputInfo;
pub(crate) use kill_switch::KillSwitch;
pub(crate) use probe::longest_gap;
pub(crate) use process::{NotInstalled, file_argument, has_length, widen_pipe};
pub use stored_crop::StoredCrop;
pub use transcript::Transcript;
pub(crate) use view::View;
#[cfg(feature = "camera")]
pub(crate) use {
    lines::lines,
    process::{command, spawn},
};
