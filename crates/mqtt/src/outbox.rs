//! The messages that the broker has yet to acknowledge. The client forgets its own when the broker restarts.

use std::collections::VecDeque;

/// About 3,000 visits of one person at a time, in a few megabytes.
pub(crate) const CAPACITY: usize = 25_000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Message {
    pub topic: String,
    pub payload: String,
    /// A state, of which only the latest matters. Any other message is an event.
    pub is_retained: bool,
}

/// One message is under way at a time, which keeps them in order.
#[derive(Default)]
pub(crate) struct Outbox {
    queue: VecDeque<Message>,
    /// Each state as of the front of the queue, and whether this connection has had it.
    states: Vec<(Message, bool)>,
    under_way: Option<Message>,
    /// Events that were pushed out of the queue.
    pub dropped: u64,
}

impl Outbox {
    pub fn push(&mut self, message: Message) {
        if self.queue.len() >= CAPACITY && self.advance().is_some() {
            self.dropped += 1;
        }
        self.queue.push_back(message);
    }

    /// What to send now, unless the last message is still under way.
    pub fn take_next(&mut self) -> Option<&Message> {
        if self.under_way.is_some() {
            return None;
        }
        while self.under_way.is_none() {
            self.under_way = match self.states.iter_mut().find(|(_, is_sent)| !is_sent) {
                Some((state, is_sent)) => {
                    *is_sent = true;
                    Some(state.clone())
                }
                None if self.queue.is_empty() => break,
                None => self.advance(),
            };
        }
        self.under_way.as_ref()
    }

    pub fn note_acknowledged(&mut self) {
        self.under_way = None;
    }

    /// The next connection may be to a broker that remembers nothing.
    pub fn note_disconnected(&mut self) {
        self.states.iter_mut().for_each(|(_, is_sent)| *is_sent = false);
        if let Some(event) = self.under_way.take().filter(|message| !message.is_retained) {
            self.queue.push_front(event);
        }
    }

    pub fn is_idle(&self) -> bool {
        self.under_way.is_none()
    }

    pub fn waiting_events(&self) -> u64 {
        self.queue.iter().chain(&self.under_way).filter(|message| !message.is_retained).count() as u64
    }

    /// Takes the oldest message. A state is noted, and an event returned.
    fn advance(&mut self) -> Option<Message> {
        let message = self.queue.pop_front()?;
        match self.states.iter_mut().find(|(state, _)| state.topic == message.topic) {
            _ if !message.is_retained => return Some(message),
            Some((state, _)) if *state == message => {}
            Some(state) => *state = (message, false),
            None => self.states.push((message, false)),
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Capitals are states of one topic.
    fn outbox(payloads: impl IntoIterator<Item = impl ToString>) -> Outbox {
        let mut outbox = Outbox::default();
        for payload in payloads.into_iter().map(|payload| payload.to_string()) {
            let is_retained = payload.starts_with(char::is_uppercase);
            outbox.push(Message { topic: is_retained.to_string(), payload, is_retained });
        }
        outbox
    }

    fn deliver(outbox: &mut Outbox, most: usize) -> Vec<String> {
        let next = || {
            let payload = outbox.take_next()?.payload.clone();
            assert_eq!(outbox.take_next(), None, "two are under way");
            outbox.note_acknowledged();
            Some(payload)
        };
        std::iter::from_fn(next).take(most).collect()
    }

    #[test]
    fn a_new_connection_gets_the_state_again_and_then_what_was_not_acknowledged() {
        let mut outbox = outbox(["OFF", "ON", "a", "ON", "b", "OFF"]);
        assert_eq!(deliver(&mut outbox, 3), ["OFF", "ON", "a"]);
        assert_eq!(outbox.take_next().unwrap().payload, "b");
        outbox.note_disconnected();
        assert_eq!((outbox.waiting_events(), deliver(&mut outbox, 9).join(" ")), (1, "ON b OFF".into()));
    }

    #[test]
    fn a_full_queue_drops_and_counts_its_oldest_events_and_loses_no_state() {
        let mut outbox =
            outbox(["ON".to_string()].into_iter().chain((0..CAPACITY + 7).map(|n| n.to_string())));
        assert_eq!((outbox.dropped, outbox.waiting_events()), (7, CAPACITY as u64));
        assert_eq!(deliver(&mut outbox, 3), ["ON", "7", "8"]);
    }
}
