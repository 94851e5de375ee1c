//! The gallery's SQLite file: opening it, and one module for each kind of thing in it.

mod classes;
mod decisions;
mod encoding;
mod faces;
mod file;
mod forget;
mod grouping;
mod heirs;
mod listing;
mod migration;
mod model;
mod moves;
mod nearest;
mod opening;
mod people;
mod places;
mod regions;
mod source_key;
mod sources;

pub use self::faces::FaceSource;
pub(crate) use self::faces::NewFace;
pub use self::file::Store;
pub use self::forget::ForgetList;
pub use self::listing::{ClassEntry, FaceEntry, SourceEntry};
pub use self::model::ModelChoice;
pub(crate) use self::moves::Recognition;
pub(crate) use self::nearest::{Neighbour, Ranking};
pub use self::people::{Appearance, Person};
pub(crate) use self::places::Forgotten;
pub(crate) use self::regions::{Square, Unread};
pub(crate) use self::source_key::SourceKey;
