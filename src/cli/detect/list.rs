//! `--files-from`: a list of paths, which may still be being written.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::Duration;

use anyhow::Result;
use faceswarm_files::listed;
use faceswarm_files::text::Text;

/// The longest that a request to stop goes unnoticed.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);
const READ_AHEAD: usize = 256;

/// The list is read on a thread of its own, so that `stop` ends a wait for its next line.
pub(super) fn paths(mut list: Text, stop: Arc<AtomicBool>) -> impl Iterator<Item = Result<PathBuf>> + Send {
    let (sender, receiver) = sync_channel(READ_AHEAD);
    std::thread::spawn(move || {
        while let Some(path) = list.next_bytes().map(|line| line.map(listed_path)).transpose() {
            let is_last = path.is_err();
            if sender.send(path).is_err() || is_last {
                break;
            }
        }
    });
    std::iter::from_fn(move || {
        while !stop.load(Relaxed) {
            match receiver.recv_timeout(POLL_TIMEOUT) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
        None
    })
}

/// The line as it stands, or failing that without the spaces and quotes that copying adds.
fn listed_path(line: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let path =
        |bytes: &[u8]| PathBuf::from(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes));
    #[cfg(not(unix))]
    let path = |bytes: &[u8]| PathBuf::from(String::from_utf8_lossy(bytes).into_owned());
    let bare = match line.trim_ascii() {
        [b'"', within @ .., b'"'] => within,
        trimmed => trimmed,
    };
    if bare == b"-" {
        // In a list it is a file, and not standard input.
        return "./-".into();
    }
    listed::as_stored(if bare == line || path(line).exists() { path(line) } else { path(bare) })
}
