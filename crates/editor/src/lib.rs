//! `faceswarm redact --edit`: the page on which a redaction is checked and corrected. See docs/editor.md.
//!
//! ```text
//! page ──▶ routes ──▶ session          quick questions and corrections, on the server's threads
//!             └─────▶ jobs             carrying a box, and exporting, one at a time on the caller's
//! ```
//!
//! No request is ever turned into a file name. It is a part of the `faceswarm` program, with no stable interface.

mod jobs;
mod routes;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use anyhow::{Result, anyhow};
use faceswarm_redact::Session;
use faceswarm_server::Server;
use indicatif::ProgressBar;

pub use self::jobs::Report;
use self::jobs::{Job, Jobs};
use self::routes::{Shared, routes};

/// The longest that a request to stop goes unnoticed.
const POLL_TIMEOUT: Duration = Duration::from_millis(100);

macro_rules! page_files {
    ($($name:literal),*) => { [("", include_str!("page/page.html")), $(($name, include_str!(concat!("page/", $name)))),*] };
}

/// Serves until `stop` is set or the page ends it. `describe` puts a failure into words for the page.
pub fn serve(
    server: Server,
    session: &Arc<Session>,
    stop: &AtomicBool,
    describe: fn(&anyhow::Error) -> String,
    mut export: impl FnMut(&ProgressBar) -> Result<Report>,
) -> Result<()> {
    let (jobs, waiting) = Jobs::new();
    let shared = Arc::new(Shared { session: Arc::clone(session), jobs, describe });
    let files = page_files![
        "page.css",
        "page.js",
        "state.js",
        "player.js",
        "pointing.js",
        "corrections.js",
        "doubts.js",
        "timeline.js"
    ];
    let routes = routes(Arc::clone(&shared));
    let serving = std::thread::spawn(move || server.serve(routes, &files));
    while !stop.load(Relaxed) {
        if serving.is_finished() {
            return serving.join().map_err(|_| anyhow!("the server failed"))?;
        }
        let Jobs { progress, is_enough, .. } = &shared.jobs;
        let outcome = match waiting.recv_timeout(POLL_TIMEOUT) {
            Ok(Job::Place { id, input, frame, bounds }) => session
                .place(id, (input, frame), bounds, progress, || is_enough.load(Relaxed) || stop.load(Relaxed))
                .map(|()| None),
            Ok(Job::Export) => export(progress).map(Some),
            Ok(Job::Quit) => {
                // For the answer to get out.
                std::thread::sleep(POLL_TIMEOUT);
                break;
            }
            Err(_) => continue,
        };
        shared.jobs.finish(outcome.map_err(|error| describe(&error)));
    }
    Ok(())
}
