//! What the rest of the program holds.

use std::sync::{Arc, PoisonError};
use std::time::Duration;

use crate::address::Address;
use crate::link::Link;
use crate::note::Note;
use crate::outbox::Message;

/// At the end, a broker that is silent for this long is given up.
const PATIENCE: Duration = Duration::from_secs(3);

/// Its clones share one connection and one queue.
#[derive(Clone)]
pub struct Publisher(Arc<Link>);

impl Publisher {
    /// Starts to connect, and announces an empty scene.
    pub fn start(address: Address, event_types: &[&str], tell: fn(Note)) -> Self {
        let publisher = Self(Arc::new(Link::new(address, tell)));
        publisher.push(publisher.0.topics.discovery(event_types));
        publisher.set_visitors(&[]);
        publisher.set_available(true);
        let link = publisher.0.clone();
        std::thread::spawn(move || link.keep_connected());
        publisher
    }

    /// One line of JSON.
    pub fn publish_event(&self, line: &str) {
        self.push([self.0.topics.event(line)]);
    }

    /// Everyone who has arrived and not left, with their name if they have one.
    pub fn set_visitors(&self, visitors: &[Option<&str>]) {
        self.push(self.0.topics.presence(visitors));
    }

    pub fn set_available(&self, is_available: bool) {
        self.push([self.0.topics.availability(is_available)]);
    }

    /// Sends what is left for as long as the broker answers. Gives whether it has had everything.
    pub fn finish(self) -> bool {
        self.set_available(false);
        let Link { progress, address, tell, .. } = &*self.0;
        let mut state = self.0.state();
        state.is_closing = true;
        state.send_next();
        while !state.is_closed {
            let waited;
            (state, waited) = progress.wait_timeout(state, PATIENCE).unwrap_or_else(PoisonError::into_inner);
            state.is_closed |= waited.timed_out();
        }
        let (broker, events) = (address.to_string(), state.outbox.dropped + state.outbox.waiting_events());
        match (events, state.has_connected) {
            (0, true) => return true,
            (0, false) => tell(Note::NeverReached { broker }),
            _ => tell(Note::Undelivered { broker, events }),
        }
        false
    }

    fn push(&self, messages: impl IntoIterator<Item = Message>) {
        let mut state = self.0.state();
        let had_room = state.outbox.dropped == state.told_dropped;
        messages.into_iter().for_each(|message| state.outbox.push(message));
        state.send_next();
        if had_room && state.outbox.dropped > state.told_dropped {
            (self.0.tell)(Note::Full);
        }
    }
}
