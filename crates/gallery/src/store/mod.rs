//! The gallery's SQLite file: opening it, and one module for each kind of thing in it.

mod classes;
mod encoding;
mod faces;
mod file;
mod forget;
mod listing;
mod migration;
mod moves;
mod nearest;
mod places;
mod source_key;
mod sources;

pub(crate) use self::faces::{FaceSource, NewFace};
pub use self::file::Store;
pub use self::forget::ForgetList;
pub use self::listing::{ClassEntry, FaceEntry, SourceEntry};
pub(crate) use self::moves::Recognition;
pub(crate) use self::nearest::{Neighbour, Ranking};
pub(crate) use self::places::Forgotten;
pub(crate) use self::source_key::SourceKey;
