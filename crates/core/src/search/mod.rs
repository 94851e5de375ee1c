//! Ways to search position, scale and roll.

pub(crate) mod cascade;
pub(crate) mod context;
pub(crate) mod detection;
mod examine;
pub(crate) mod exhaustive;
pub(crate) mod grid;
mod polish;
pub(crate) mod published;
pub(crate) mod space;
pub(crate) mod swarm;
pub(crate) mod tuning;
mod verify;
