//! `mqtt://USER:PASSWORD@HOST:PORT/TOPIC`, of which only the host is needed.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;

const PORT: u16 = 1883;
const TOPIC: &str = "faceswarm";
const MAX_TOPIC_BYTES: usize = 200;
/// The protocol's limit on a string.
const MAX_BYTES: usize = 65_535;

/// It has no `Debug`, and shows only its host and port, so that the password reaches no message.
#[derive(Clone)]
pub struct Address {
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) user: Option<String>,
    pub(crate) password: Option<String>,
    /// What every topic starts with.
    pub(crate) topic: String,
}

/// None repeats any of the address, since any part of a mistyped one may be the password.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadAddress {
    #[error(
        "the address must be of the form mqtt://USER:PASSWORD@HOST:PORT/TOPIC, in which only HOST is needed"
    )]
    Form,
    #[error(
        "only plain mqtt:// is spoken; for TLS or WebSockets, go through a broker on this machine that bridges"
    )]
    Scheme,
    #[error("the port must be a number from 1 to 65535")]
    Port,
    #[error("the topic may have up to {MAX_TOPIC_BYTES} bytes, and no +, #, $, ? or control character")]
    Topic,
    #[error("a password needs a user, as in mqtt://USER@HOST")]
    NoUser,
}

impl Address {
    /// One that the address itself holds comes first.
    pub fn or_password(self, password: Option<String>) -> Result<Self, BadAddress> {
        match (&self.user, self.password.clone().or(password)) {
            (None, Some(_)) => Err(BadAddress::NoUser),
            (_, password) => Ok(Self { password, ..self }),
        }
    }
}

impl FromStr for Address {
    type Err = BadAddress;

    fn from_str(text: &str) -> Result<Self, BadAddress> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("mqtt", text.trim()));
        if !["mqtt", "tcp"].contains(&&*scheme.to_lowercase()) {
            return Err(BadAddress::Scheme);
        }
        // At the last `@`, since people paste passwords without escaping them.
        let (login, place) =
            rest.rsplit_once('@').map_or((None, rest), |(login, place)| (Some(login), place));
        let (server, topic) = place.split_once('/').unwrap_or((place, ""));
        let (host, port) = match server.rsplit_once(':').filter(|_| !server.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|&port| port > 0).ok_or(BadAddress::Port)?),
            None => (server, PORT),
        };
        let is_name =
            |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
        let is_bracketed = host.starts_with('[') && host.ends_with(']');
        if host.is_empty() || !(is_name(host) || is_bracketed) || text.len() > MAX_BYTES {
            return Err(BadAddress::Form);
        }
        let decoded =
            |part: &str| percent_decode_str(part).decode_utf8().map_or_else(|_| part.into(), String::from);
        let topic =
            Some(decoded(topic.trim_matches('/'))).filter(|topic| !topic.is_empty()).unwrap_or(TOPIC.into());
        if topic.len() > MAX_TOPIC_BYTES
            || topic.contains(|letter: char| "+#$?".contains(letter) || letter.is_control())
        {
            return Err(BadAddress::Topic);
        }
        let mut login = login.into_iter().flat_map(|login| login.splitn(2, ':')).map(decoded);
        let (user, password) = (login.next().filter(|user| !user.is_empty()), login.next());
        Ok(Self { host: host.into(), port, user, password, topic })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> Result<String, BadAddress> {
        let address = text.parse::<Address>()?.or_password(None)?;
        let login = [&address.user, &address.password].map(|part| part.as_deref().unwrap_or("-"));
        Ok(format!("{address} {} {}", address.topic, login.join(" ")))
    }

    #[test]
    fn an_address_is_read_as_people_type_it() {
        for (text, expected) in [
            ("localhost", "localhost:1883 faceswarm - -"),
            (" MQTT://127.0.0.1:1884/ ", "127.0.0.1:1884 faceswarm - -"),
            ("mqtt://me@[::1]/home/front%20door/", "[::1]:1883 home/front door me -"),
            ("tcp://me:p@s/s:w#d?@[::1]:7", "[::1]:7 faceswarm me p@s/s:w#d?"),
            ("mqtt://m%40e:100%25%zz@hub", "hub:1883 faceswarm m@e 100%%zz"),
        ] {
            assert_eq!(parts(text).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_bad_one_is_refused_by_its_cause() {
        use BadAddress::*;
        for (text, cause) in [
            ("mqtt://", Form),
            ("mqtt://a b", Form),
            ("mqtts://hub", Scheme),
            ("mqtt://me:secret", Port),
            ("hub:0", Port),
            ("hub/door/#", Topic),
            ("hub/a%00", Topic),
            ("mqtt://:secret@hub", NoUser),
        ] {
            assert_eq!(parts(text), Err(cause), "{text}");
        }
    }
}
