//! A channel between two threads whose items come back to be used again.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, TrySendError, bounded};

/// The receiving thread has gone.
#[derive(Debug)]
pub(crate) struct Closed;

pub(crate) struct Outlet<T> {
    items: Sender<T>,
    /// For taking back an item that has gone stale. Only a newest-only channel has it.
    unsent: Option<Receiver<T>>,
    spares: Receiver<T>,
}

pub(crate) struct Inlet<T> {
    items: Receiver<T>,
    spares: Sender<T>,
}

/// A channel that makes its sender wait while `depth` items are queued.
pub(crate) fn queue<T>(depth: usize) -> (Outlet<T>, Inlet<T>) {
    let (send, receive) = bounded(depth);
    let (give_back, spares) = bounded(depth + 2);
    (Outlet { items: send, unsent: None, spares }, Inlet { items: receive, spares: give_back })
}

/// A channel that holds one item, which its sender may take back.
pub(crate) fn newest_only<T>() -> (Outlet<T>, Inlet<T>) {
    let (outlet, inlet) = queue(1);
    (Outlet { unsent: Some(inlet.items.clone()), ..outlet }, inlet)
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

    /// Empties a newest-only channel, so that the next send does not wait.
    pub fn take_back(&self) -> Option<T> {
        self.unsent.as_ref()?.try_recv().ok()
    }

    /// Waits for room.
    pub fn send(&self, mut item: T) -> Result<(), Closed> {
        if self.unsent.is_none() {
            return self.items.send(item).map_err(|_| Closed);
        }
        // Our own end keeps this channel open, so it is the spares that tell if the receiver has gone.
        while let Err(TrySendError::Full(refused)) = self.items.try_send(item) {
            item = refused;
            self.spare()?;
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }
}

impl<T> Inlet<T> {
    pub fn receive(&self, patience: Duration) -> Result<T, RecvTimeoutError> {
        self.items.recv_timeout(patience)
    }

    pub fn recycle(&self, item: T) {
        let _ = self.spares.try_send(item);
    }
}
