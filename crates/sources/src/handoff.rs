//! A channel between two threads whose items come back to be used again.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};

/// The receiving thread has gone.
#[derive(Debug)]
pub struct Closed;

pub struct Outlet<T> {
    items: Sender<T>,
    unsent: Receiver<T>,
    spares: Receiver<T>,
}

pub struct Inlet<T> {
    items: Receiver<T>,
    /// Dropping this is what tells the outlet, whose own receiver keeps `items` open.
    spares: Option<Sender<T>>,
}

/// A channel that holds `depth` items.
pub fn channel<T>(depth: usize) -> (Outlet<T>, Inlet<T>) {
    let (send, receive) = bounded(depth);
    let (give_back, spares) = bounded(depth + 2);
    (
        Outlet { items: send, unsent: receive.clone(), spares },
        Inlet { items: receive, spares: Some(give_back) },
    )
}

impl<T> Outlet<T> {
    /// An item that the receiver is done with, if there is one.
    pub fn spare(&self) -> Result<Option<T>, Closed> {
        match self.spares.try_recv() {
            Ok(item) => Ok(Some(item)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Closed),
        }
    }

    /// The oldest item still waiting, for a sender that has a newer one.
    pub fn take_back(&self) -> Option<T> {
        self.unsent.try_recv().ok()
    }

    /// Waits for room.
    pub fn send(&self, item: T) {
        let _ = self.items.send(item);
    }
}

impl<T> Inlet<T> {
    pub fn receive(&self, patience: Duration) -> Result<T, RecvTimeoutError> {
        self.items.recv_timeout(patience)
    }

    pub fn recycle(&self, item: T) {
        if let Some(spares) = &self.spares {
            let _ = spares.try_send(item);
        }
    }
}

impl<T> Drop for Inlet<T> {
    /// Makes room, so that a waiting sender wakes and learns at its next `spare` that we have gone.
    fn drop(&mut self) {
        self.spares = None;
        self.items.try_iter().for_each(drop);
    }
}
