//! One self-contained HTML page about a log. It has no scripts, and asks for nothing from outside.

mod angles;
mod chart;
mod figures;
mod format;
mod order;
mod pace;
mod page;
mod statistics;
mod summary;
mod thumbnails;
mod timeline;
mod tracks;

use std::path::Path;

use anyhow::Result;
use faceswarm_media::say;

pub use self::page::OPENING;
use self::summary::LogSummary;
pub use self::thumbnails::CropFolder;
use self::tracks::ListedTrack;
use crate::LogReader;

pub struct ReportPage {
    pub html: String,
    /// Each was named on standard error.
    pub unreadable_crops: usize,
}

/// The page about a log. `-` is standard input.
pub fn render(log: &Path, crops: Option<&CropFolder>) -> Result<ReportPage> {
    let is_piped = log == Path::new("-");
    let name = &if is_piped { "standard input".into() } else { log.display().to_string() };
    // Only a log that somebody has edited or sorted needs to be held in memory.
    let summary = match LogSummary::of(order::checked(LogReader::open(log)?)) {
        Err(error) if error.is::<order::OutOfOrder>() && !is_piped && log.is_file() => {
            LogSummary::of(order::sorted(LogReader::open(log)?)?.into_iter().map(Ok))?
        }
        summary => summary?,
    };
    let (mut listed, mut notices) = (tracks::listed(&summary), page::notices(&summary));
    let mut unreadable_crops = 0;
    if let Some(crops) = crops {
        // Each run counts its ids and frames from the start, so a crop could be any run's.
        for track in listed.iter_mut().filter(|_| summary.runs <= 1) {
            track.thumbnail = crops.thumbnail(track).unwrap_or_else(|error| {
                say!("{error:#}");
                unreadable_crops += 1;
                None
            });
        }
        notices.extend(missing_faces(&summary, &listed).inspect(|notice| say!("{notice}")));
    }
    Ok(ReportPage { html: page::page(name, &summary, &listed, &notices).into_string(), unreadable_crops })
}

fn missing_faces(summary: &LogSummary, listed: &[ListedTrack<'_>]) -> Option<String> {
    match listed.iter().filter(|track| track.thumbnail.is_none()).count() {
        _ if listed.is_empty() => Some("No crops are shown, since the log has no tracks.".into()),
        _ if summary.runs > 1 => {
            Some("No crops are shown, since they cannot be matched to one of several runs.".into())
        }
        0 => None,
        missing => {
            Some(format!("The folder of crops has no face for {missing} of these {} tracks.", listed.len()))
        }
    }
}
