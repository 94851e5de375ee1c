//! Who is who among many faces. It works on a [`Roster`] in memory, which the store fills and applies.

mod grouping;
mod linkage;
mod name;
mod neighbours;
mod roster;
mod suggestions;

pub(crate) use self::grouping::{Group, doubles, group, threshold};
pub(crate) use self::name::Name;
pub(crate) use self::roster::{Entry, Roster};
pub(crate) use self::suggestions::{stragglers, suggestions};
