//! Pictures: their [`pixels`] in memory, and reading and writing a [`picture`] file.
//!
//! It starts no other program. It is a part of the `faceswarm` program, with no stable interface.

pub mod picture;
pub mod pixels;
pub mod portrait;
