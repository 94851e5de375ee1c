//! Keeping two programs from writing one file.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;

use anyhow::{Result, anyhow};

/// Opens `path` for writing, with its content untouched. Others may read it, but not lock it, until it is closed.
pub(super) fn open(path: &Path, options: &mut OpenOptions) -> Result<File> {
    open_alone(path, options.write(true)).map_err(|error| match error.kind() {
        io::ErrorKind::WouldBlock => {
            anyhow!("{} is being written by another program; wait, or choose another name", path.display())
        }
        _ => anyhow!("cannot write {}: {error}", path.display()),
    })
}

#[cfg(not(windows))]
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = options.open(path)?;
    match file.try_lock() {
        Err(std::fs::TryLockError::WouldBlock) => Err(io::ErrorKind::WouldBlock.into()),
        // Some network file systems have no locks, which is no reason to refuse them.
        _ => Ok(file),
    }
}

/// A lock on Windows would keep readers out too.
#[cfg(windows)]
fn open_alone(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    const FILE_SHARE_READ: u32 = 1;
    const SHARING_VIOLATION: i32 = 32;
    let opened = std::os::windows::fs::OpenOptionsExt::share_mode(options, FILE_SHARE_READ).open(path);
    opened.map_err(|error| match error.raw_os_error() {
        Some(SHARING_VIOLATION) => io::ErrorKind::WouldBlock.into(),
        _ => error,
    })
}
