//! Users' files: folders, text, CSV and JSON lines as people save them, and outputs that must not replace anything.
//!
//! It knows nothing of pixels. It is a part of the `faceswarm` program, with no stable interface.

pub mod json;
pub mod listed;
pub mod output;
pub mod table;
pub mod text;
pub mod walk;
