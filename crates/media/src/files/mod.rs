//! Users' files: pictures, folders of them, text, and outputs that must not replace anything.

pub mod json;
pub mod listed;
pub mod output;
pub mod picture;
pub mod table;
pub mod text;
pub mod walk;
