//! Ways to search position, scale and roll.

pub(crate) mod exhaustive;
pub(crate) mod guided;
pub(crate) mod plan;
mod polish;
pub(crate) mod published;
pub(crate) mod seeds;
pub(crate) mod space;
pub(crate) mod swarm;
