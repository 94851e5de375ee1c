//! Cameras, through nokhwa, or through ffmpeg where nokhwa cannot open one.
//!
//! What differs between systems is chosen by a `Platform` value and not at compile time, so that it
//! is built and tested everywhere.

mod device;
mod direct;
mod modes;
mod open;
mod reader;
mod refusal;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod system;
mod throttle;
mod unpack;
mod via_ffmpeg;
mod watchdog;

pub use device::Device;
pub use modes::Mode;
pub use open::devices;
pub(super) use reader::CameraReader;
pub use refusal::explain;
pub use system::modes_of;
