//! One line of JSON Lines, as people type it.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// Keys, and the value of a `type`, may be in any letter case.
pub fn parse_line<T: DeserializeOwned>(line: &str) -> serde_json::Result<T> {
    if line.bytes().any(|byte| byte.is_ascii_uppercase()) {
        serde_json::from_value(in_lower_case(serde_json::from_str(line)?))
    } else {
        serde_json::from_str(line)
    }
}

/// The parser sees one line at a time, so its own line number is always 1.
pub fn cause(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column", " at column")
}

fn in_lower_case(value: Value) -> Value {
    let field = |(key, value): (String, Value)| match (key.to_lowercase(), value) {
        (key, Value::String(name)) if key == "type" => (key, name.to_lowercase().into()),
        (key, value) => (key, in_lower_case(value)),
    };
    match value {
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        Value::Array(items) => items.into_iter().map(in_lower_case).collect(),
        plain => plain,
    }
}
