//! Frames and files, in and out: cameras, video, streams, pictures, text, drawing, and safe writing.
//!
//! It never searches for faces, and knows nothing of logs or galleries. It is a part of the
//! `faceswarm` program, with no stable interface.

pub mod controls;
pub mod ffmpeg;
pub mod files;
pub mod handoff;
pub mod messages;
pub mod pixels;
pub mod portrait;
pub mod signals;
pub mod sink;
pub mod source;
