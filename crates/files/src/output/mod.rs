//! The one way to write a file. It never replaces an input, and replaces anything else only with leave.
//!
//! A command makes one [`Outputs`], tells it every input, and reserves the outputs that were named.
//! Only then does it write, in one of these ways:
//!
//! | Way | For | An earlier file goes |
//! |---|---|---|
//! | [`Outputs::write`] | Pictures, pages, models | Once the new one is complete |
//! | [`Outputs::stream`] | Logs | At the first write |
//! | [`Outputs::resume`] | Logs that outlast a run | Never |
//! | [`Outputs::recording`] | What ffmpeg writes | Once the run has succeeded |
//! | [`Outputs::draft`] | What ffmpeg writes, if a part is of no use | Once the new one is complete |

mod dated;
mod draft;
mod guard;
mod lock;
mod place;
mod recording;
mod series;
mod stream;
#[cfg(test)]
mod tests;
mod whole;

pub use dated::{BadPattern, DatedName};
pub use draft::Draft;
pub use guard::{AlreadyExists, Clash, Outputs};
pub use place::create_folder;
pub use recording::{Recording, SetAside};
pub use stream::{Stream, whole_lines};
