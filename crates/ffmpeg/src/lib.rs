//! Running the `ffmpeg` program and reading what it says: to decode a video, [`write`](mod@write) one or [`rewrite`] one.
//!
//! It knows nothing of faces. It is a part of the `faceswarm` program, with no stable interface.

mod decoder;
pub mod excerpt;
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
pub mod write;

pub use decoder::{Decoded, Decoder, Ending, Input, TooLarge};
pub use frame_info::FrameInfo;
pub use input_info::InputInfo;
pub use kill_switch::KillSwitch;
pub use lines::lines;
pub use probe::longest_gap;
pub use process::{NotInstalled, command, file_argument, has_length, spawn, widen_pipe};
pub use stored_crop::StoredCrop;
pub use transcript::Transcript;
pub use view::View;
