//! The searches that a user can go back to. They live in memory until the server stops.

use std::time::{SystemTime, UNIX_EPOCH};

use super::error::ApiError;

/// Enough for a few tabs and a few fresh starts. The one that was used longest ago gives way.
const MOST: usize = 8;

pub(super) struct Entry<T> {
    pub number: u64,
    /// In seconds since 1970.
    pub started: u64,
    pub search: T,
}

pub(super) struct Kept<T> {
    /// The last one used comes first.
    pub entries: Vec<Entry<T>>,
    started: u64,
}

impl<T> Kept<T> {
    pub fn new() -> Self {
        Self { entries: Vec::new(), started: 0 }
    }

    /// `start` is given the search's number.
    pub fn add(&mut self, start: impl FnOnce(u64) -> T) -> &Entry<T> {
        self.started += 1;
        let started = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        self.entries.insert(0, Entry { number: self.started, started, search: start(self.started) });
        self.entries.truncate(MOST);
        &self.entries[0]
    }

    pub fn visit(&mut self, number: u64) -> Result<&mut Entry<T>, ApiError> {
        let place = self.entries.iter().position(|entry| entry.number == number);
        let place = place.ok_or(ApiError::Gone(
            "That search has given way to newer ones, or was removed. Start a new one.",
        ))?;
        self.entries[..=place].rotate_right(1);
        Ok(&mut self.entries[0])
    }

    pub fn remove(&mut self, number: u64) {
        self.entries.retain(|entry| entry.number != number);
    }
}
