//! What is published where, and how Home Assistant learns of it. No name is ever part of a topic.

use serde_json::{Value, json};

use crate::outbox::Message;

/// Where Home Assistant looks unless it is told otherwise.
const DISCOVERY: &str = "homeassistant";

pub(crate) struct Topics(pub String);

impl Topics {
    /// For the broker and for Home Assistant, which take only some letters. No two topics give the same.
    pub fn device_id(&self) -> String {
        let spelled = |byte: u8| match byte {
            b'/' => "-".into(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("_{byte:02x}"),
        };
        self.0.bytes().map(spelled).collect()
    }

    pub fn event(&self, line: &str) -> Message {
        Message { topic: self.topic("event"), payload: line.into(), is_retained: false }
    }

    pub fn availability(&self, is_available: bool) -> Message {
        retained(self.topic("availability"), if is_available { "online" } else { "offline" })
    }

    /// `visitors` has an entry for each, with their name if they have one.
    pub fn presence(&self, visitors: &[Option<&str>]) -> [Message; 2] {
        let mut names: Vec<_> = visitors.iter().flatten().collect();
        let unnamed = visitors.len() - names.len();
        names.sort();
        names.dedup();
        let summary = json!({"count": names.len() + unnamed, "names": names, "unnamed": unnamed});
        [
            retained(self.topic("visitors"), summary),
            retained(self.topic("occupancy"), if visitors.is_empty() { "OFF" } else { "ON" }),
        ]
    }

    pub fn discovery(&self, event_types: &[&str]) -> [Message; 3] {
        let occupancy = json!({"name": "Occupancy", "device_class": "occupancy"});
        let visitors = json!({
            "name": "Visitors",
            "value_template": "{{ value_json.count }}",
            "json_attributes_topic": self.topic("visitors"),
            "state_class": "measurement",
        });
        let event = json!({
            "name": "Visit",
            "event_types": event_types,
            "value_template": "{{ dict(value_json, event_type=value_json.type) | to_json }}",
        });
        [
            ("binary_sensor", "occupancy", occupancy),
            ("sensor", "visitors", visitors),
            ("event", "event", event),
        ]
        .map(|(kind, topic, entity)| self.announce(kind, topic, entity))
    }

    fn announce(&self, kind: &str, topic: &str, mut entity: Value) -> Message {
        let (id, version) = (self.device_id(), env!("CARGO_PKG_VERSION"));
        entity["unique_id"] = format!("faceswarm_{id}_{topic}").into();
        entity["state_topic"] = self.topic(topic).into();
        entity["availability_topic"] = self.topic("availability").into();
        entity["qos"] = 1.into();
        entity["device"] = json!({"identifiers": [format!("faceswarm_{id}")], "name": self.0, "model": "faceswarm", "sw_version": version});
        retained(format!("{DISCOVERY}/{kind}/{id}/{topic}/config"), entity)
    }

    fn topic(&self, last_part: &str) -> String {
        format!("{}/{last_part}", self.0)
    }
}

fn retained(topic: String, payload: impl ToString) -> Message {
    Message { topic, payload: payload.to_string(), is_retained: true }
}
