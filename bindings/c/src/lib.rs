//! faceswarm for C. Doc comments on what it exports become the header's.

#![allow(unsafe_code, reason = "the C boundary")]
#![allow(non_camel_case_types, reason = "C's names")]
#![allow(clippy::missing_safety_doc, reason = "the top of the header has the rules for every function")]

mod pointer;
mod status;

mod event;
mod face;
mod image;
mod model;
mod settings;

mod detector;
mod identity;
mod tracker;

mod covers;
mod framer;
mod framing_settings;
mod hide;
mod people;
mod visits;

#[cfg(test)]
mod header;
