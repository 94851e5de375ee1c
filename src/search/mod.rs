//! Ways to search position, scale and roll.

pub(crate) mod space;
pub(crate) mod swarm;
