//! The kinds of line in a file of events.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventType {
    Occupied,
    Arrive,
    /// Someone who has arrived is now known by name.
    Named,
    Leave,
    Vacant,
    /// One that a later release added.
    #[default]
    #[serde(other)]
    Unknown,
}

impl EventType {
    /// As they are written.
    pub const NAMES: [&str; 5] = ["occupied", "arrive", "named", "leave", "vacant"];
}
