//! Requests to stop from outside: Ctrl-C, a polite kill, or a closed terminal.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};

/// A flag that any of them sets, in place of ending the program.
pub(crate) fn stop_flag() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        signal_hook::flag::register(signal, flag.clone()).context("cannot catch Ctrl-C")?;
    }
    Ok(flag)
}

/// SIGHUP, unless `nohup` has asked us to outlive the terminal.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only the C library can say whether a signal is ignored")]
fn hang_up() -> Option<libc::c_int> {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills in the present one.
    let present = unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present);
        present
    };
    (present.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<std::ffi::c_int> {
    None
}
