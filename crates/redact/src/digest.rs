//! What a log knows a file by.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

/// As `sha256sum` prints it. A long video takes a while, so it gives up once `stop` is set.
pub(crate) fn of_file(path: &Path, stop: &AtomicBool) -> Result<String> {
    let read = || {
        let (mut file, mut hasher) = (BufReader::with_capacity(1 << 18, File::open(path)?), Sha256::new());
        while !file.fill_buf()?.is_empty() {
            ensure!(!stop.load(Relaxed), "stopped");
            hasher.update(file.buffer());
            file.consume(file.buffer().len());
        }
        Ok(format!("{:x}", hasher.finalize()))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
