//! Users' files: pictures, folders of them, text, and outputs that must not replace anything.

pub(crate) mod jpeg;
pub(crate) mod output;
pub(crate) mod picture;
pub(crate) mod table;
pub(crate) mod text;
pub(crate) mod walk;
