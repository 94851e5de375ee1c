//! An engine that Python's threads may share.

use std::sync::{Mutex, PoisonError};

use pyo3::Python;

pub struct Shared<T>(Mutex<T>);

impl<T: Send> Shared<T> {
    pub fn new(engine: T) -> Self {
        Self(Mutex::new(engine))
    }

    /// Waits its turn and works without the GIL, so that other threads run and the two locks cannot deadlock.
    pub fn with<R: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut T) -> R + Send) -> R {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}
