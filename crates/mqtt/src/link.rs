//! The connection, made again whenever it breaks, on a thread of its own.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rumqttc::{
    Client, ConnectReturnCode, ConnectionError, Event, LastWill, MqttOptions, Outgoing, Packet, QoS,
    StateError,
};

use crate::address::Address;
use crate::note::Note;
use crate::outbox::{Message, Outbox};
use crate::topics::Topics;

const RETRY: Duration = Duration::from_secs(1);
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// The protocol's limit. The client's own is 10 kB, and a longer message would hold up the queue for good.
const MAX_PACKET_BYTES: usize = 268_435_455;

pub(crate) struct Link {
    state: Mutex<State>,
    /// Signalled at every answer of the broker.
    pub progress: Condvar,
    pub address: Address,
    pub topics: Topics,
    pub tell: fn(Note),
}

#[derive(Default)]
pub(crate) struct State {
    pub outbox: Outbox,
    /// While there is a connection.
    client: Option<Client>,
    pub has_connected: bool,
    /// The connection ends once the outbox is empty.
    pub is_closing: bool,
    pub is_closed: bool,
    /// How many of the dropped events have been told of.
    pub told_dropped: u64,
}

impl State {
    /// It only hands a message to the connection's thread, and so never waits.
    pub fn send_next(&mut self) {
        let Some(client) = &self.client else { return };
        // These fail only if the connection has just broken, which its thread then deals with.
        if let Some(Message { topic, payload, is_retained }) = self.outbox.take_next() {
            let _ = client.try_publish(topic, QoS::AtLeastOnce, *is_retained, payload.as_bytes());
        } else if self.is_closing && self.outbox.is_idle() {
            let _ = client.try_disconnect();
        }
    }
}

impl Link {
    pub fn new(address: Address, tell: fn(Note)) -> Self {
        let topics = Topics(address.topic.clone());
        Self { state: Mutex::default(), progress: Condvar::new(), address, topics, tell }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Until it is closed. A cause of failure is told once, however often it is met in a row.
    pub fn keep_connected(&self) {
        let mut told = None;
        while let Err(error) = self.converse(&mut told) {
            let mut state = self.state();
            state.client = None;
            state.outbox.note_disconnected();
            if state.is_closed {
                return;
            }
            drop(state);
            let cause = cause(&error);
            if told.replace(cause.clone()).as_ref() != Some(&cause) {
                (self.tell)(Note::Down { broker: self.address.to_string(), cause });
            }
            std::thread::sleep(RETRY);
        }
        self.state().is_closed = true;
        self.progress.notify_all();
    }

    /// One connection, from its start to its end.
    fn converse(&self, told: &mut Option<String>) -> Result<(), Box<ConnectionError>> {
        let (client, mut connection) = Client::new(self.options(), 2);
        for event in connection.iter() {
            match event? {
                Event::Incoming(Packet::ConnAck(_)) => {
                    *told = None;
                    (self.tell)(Note::Connected { broker: self.address.to_string() });
                    let mut state = self.state();
                    (state.client, state.has_connected) = (Some(client.clone()), true);
                }
                Event::Incoming(Packet::PubAck(_)) => self.state().outbox.note_acknowledged(),
                Event::Outgoing(Outgoing::Disconnect) => break,
                _ => continue,
            }
            let mut state = self.state();
            state.send_next();
            let dropped = state.outbox.dropped;
            let has_caught_up = state.outbox.is_idle();
            let untold =
                if has_caught_up { dropped - std::mem::replace(&mut state.told_dropped, dropped) } else { 0 };
            drop(state);
            self.progress.notify_all();
            if untold > 0 {
                (self.tell)(Note::Dropped(untold));
            }
        }
        Ok(())
    }

    fn options(&self) -> MqttOptions {
        let Address { host, port, user, password, .. } = &self.address;
        // The id is the same after a restart, so that the broker ends the old connection, and sends its will, first.
        let mut options = MqttOptions::new(format!("faceswarm-{}", self.topics.device_id()), host, *port);
        let Message { topic, payload, is_retained } = self.topics.availability(false);
        options.set_keep_alive(KEEP_ALIVE).set_last_will(LastWill::new(
            topic,
            payload,
            QoS::AtLeastOnce,
            is_retained,
        ));
        options.set_max_packet_size(options.max_packet_size(), MAX_PACKET_BYTES);
        if let Some(user) = user {
            options.set_credentials(user, password.as_deref().unwrap_or_default());
        }
        options
    }
}

/// In our own words, since the client's may repeat a packet, and a packet may hold the password.
fn cause(error: &ConnectionError) -> String {
    use ConnectReturnCode::{BadUserNamePassword, NotAuthorized};
    match error {
        ConnectionError::Io(error) => return error.to_string(),
        ConnectionError::ConnectionRefused(BadUserNamePassword | NotAuthorized) => {
            "it refuses this user or password"
        }
        ConnectionError::ConnectionRefused(_) => "it refuses the connection",
        ConnectionError::NotConnAck(_) => "what answers is no broker",
        ConnectionError::NetworkTimeout
        | ConnectionError::FlushTimeout
        | ConnectionError::MqttState(StateError::AwaitPingResp) => "it does not answer",
        _ => "it hung up, as it does when it stops or when another run has the same topic",
    }
    .into()
}
