//! The core's errors as JavaScript's.

use faceswarm_core::Error;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type RangeError;

    #[wasm_bindgen(constructor)]
    pub fn new(message: &str) -> RangeError;
}

impl From<Error> for RangeError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Setting { name, .. } => Self::new(&message.replacen(name, &camel_case(name), 1)),
            _ => Self::new(&message),
        }
    }
}

fn camel_case(name: &str) -> String {
    match name.split_once('_') {
        Some((first, rest)) => format!("{first}{}{}", rest[..1].to_ascii_uppercase(), camel_case(&rest[1..])),
        None => name.into(),
    }
}
