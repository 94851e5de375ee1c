//! The gallery's SQLite file: opening it, and one module for each kind of thing in it.

mod classes;
mod faces;
mod file;
mod forget;
mod sources;

pub(crate) use self::faces::{FaceSource, NewFace};
pub use self::file::Store;
pub use self::forget::ForgetList;
pub(crate) use self::sources::SourceKey;
