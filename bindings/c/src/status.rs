//! Failures as codes and messages, and the guard that keeps panics on this side.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use faceswarm_core::Error;

/// How a call ended. Later releases may add failures.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum faceswarm_status {
    FACESWARM_OK = 0,
    /// A NULL pointer, a buffer that is too small, a face without the id that it needs, or a reserved field that is not zero.
    FACESWARM_BAD_ARGUMENT = 1,
    /// An unknown format, planes that do not hold the picture, or one past 400 megapixels or 65535 a side.
    FACESWARM_BAD_IMAGE = 2,
    /// A number out of its range.
    FACESWARM_BAD_SETTING = 3,
    /// Bytes that are not a model of the right kind.
    FACESWARM_BAD_MODEL = 4,
    /// A fault in the library. Free the object that was in use.
    FACESWARM_INTERNAL_ERROR = 5,
}
use faceswarm_status::*;

pub struct Failure(pub faceswarm_status, pub String);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Layout { .. } | Error::TooLarge { .. } | Error::ChromaPlanes { .. } => FACESWARM_BAD_IMAGE,
            Error::Setting { .. } => FACESWARM_BAD_SETTING,
            Error::Model(_) => FACESWARM_BAD_MODEL,
            _ => FACESWARM_BAD_ARGUMENT,
        };
        Self(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of an exported function.
pub fn guard(body: impl FnOnce() -> Result<(), Failure>) -> faceswarm_status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return FACESWARM_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            Failure(FACESWARM_INTERNAL_ERROR, format!("a fault in faceswarm: {}", text.unwrap_or("unknown")))
        }
    };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // The slot is gone if the thread is ending.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    status
}

pub fn finite<T: Copy + Into<f64>>(name: &str, value: T) -> Result<T, Failure> {
    match value.into() {
        number if number.is_finite() => Ok(value),
        number => Err(Failure(FACESWARM_BAD_SETTING, format!("{name} is {number}, but must be finite"))),
    }
}

/// A program that was built with a later header may have set a field that this release would ignore.
pub fn check_reserved(reserved: &[u32], name: &str) -> Result<(), Failure> {
    if reserved.iter().all(|&word| word == 0) {
        return Ok(());
    }
    Err(Failure(
        FACESWARM_BAD_ARGUMENT,
        format!("{name}.reserved is not zero; clear it, or use a later library"),
    ))
}

/// Why this thread's last failed call failed, in UTF-8. Never NULL, and valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's release, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message_for_its_own_thread() {
        let last = || LAST_ERROR.with_borrow(|last| last.to_str().unwrap().to_owned());
        assert_eq!(guard(|| panic!("fixed\0text")), FACESWARM_INTERNAL_ERROR);
        assert_eq!(last(), "a fault in faceswarm: fixed text");
        assert_eq!(guard(|| panic!("{}", last().len())), FACESWARM_INTERNAL_ERROR);
        assert_eq!(last(), "a fault in faceswarm: 32");
        assert_eq!(std::thread::spawn(last).join().unwrap(), "");
    }
}
