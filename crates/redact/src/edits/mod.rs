//! A user's corrections. Their file is the log of a search, followed by a line for each [`Entry`].

mod journal;
mod state;

pub use self::journal::Journal;
pub(crate) use self::state::DrawnBox;
pub use self::state::{Bounds, Edits, Entry, Mark};
