//! Ways to search position, scale and roll.

pub(crate) mod exhaustive;
pub(crate) mod published;
pub(crate) mod space;
pub(crate) mod swarm;
