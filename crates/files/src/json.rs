//! One line of JSON Lines, as people type it.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Keys, and the value of a `type`, may be in any letter case and padded with spaces. A whole number may be written `1.0`.
pub fn parse_line<T: DeserializeOwned>(line: &str) -> serde_json::Result<T> {
    let is_plain = !line.bytes().any(|byte| byte.is_ascii_uppercase() || byte == b' ');
    if is_plain && let Ok(parsed) = serde_json::from_str(line) {
        return Ok(parsed);
    }
    serde_json::from_value(tidied(serde_json::from_str(line)?))
}

/// The parser sees one line at a time, so its own line number is always 1.
pub fn cause(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column", " at column")
}

fn tidied(value: Value) -> Value {
    let field = |(key, value): (String, Value)| match (key.trim().to_lowercase(), value) {
        (key, Value::String(name)) if key == "type" => (key, name.trim().to_lowercase().into()),
        // These are only ever shown, as they were given.
        (key, value) if key == "settings" => (key, value),
        (key, value) => (key, tidied(value)),
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Number(number) => match number.as_f64() {
            Some(whole) if number.is_f64() && whole.fract() == 0.0 && (0.0..1e15).contains(&whole) => {
                (whole as u64).into()
            }
            _ => number.into(),
        },
        plain => plain,
    }
}
