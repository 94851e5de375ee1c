//! What a log comes to: one self-contained HTML page, which has no scripts and asks for nothing from
//! outside, or a table of its people.

mod angles;
mod chart;
mod figures;
mod format;
mod order;
mod pace;
mod page;
mod people;
mod rows;
mod runs;
mod statistics;
mod summary;
mod table;
mod thumbnails;
mod timeline;
mod times;
mod track;
mod visits;

use std::path::Path;

use anyhow::{Result, ensure};

pub use self::page::OPENING;
use self::rows::Row;
use self::summary::{Counting, LogSummary};
pub use self::thumbnails::CropFolder;
use crate::LogReader;
use crate::error::Error;
use crate::note::Note;

pub struct ReportPage {
    pub html: String,
    /// Each had a note.
    pub unreadable_crops: usize,
}

/// The page about a log. `-` is standard input. An absence of `leave_after` seconds ends a visit.
pub fn render(
    log: &Path,
    crops: Option<&CropFolder>,
    leave_after: f64,
    tell: fn(Note),
) -> Result<ReportPage> {
    let summary = summarise(log, Counting { leave_after, is_complete: false }, tell)?;
    let everyone = people::gathered(&summary);
    let (mut listed, mut notices) = (rows::listed(&summary, &everyone), page::notices(&summary));
    let mut unreadable_crops = 0;
    if let Some(crops) = crops {
        // Where several runs count their ids from the start, a crop could be any run's.
        for row in listed.iter_mut().filter(|_| summary.runs.numberings <= 1) {
            row.thumbnail = crops.thumbnail(row.who, &summary).unwrap_or_else(|error| {
                tell(Note::UnreadableCrop(error));
                unreadable_crops += 1;
                None
            });
        }
        notices.extend(
            missing_faces(&summary, &listed).inspect(|notice| tell(Note::ReportNotice(notice.clone()))),
        );
    }
    let html = page::page(&name_of(log), &summary, &everyone, &listed, &notices).into_string();
    Ok(ReportPage { html, unreadable_crops })
}

/// CSV with one row for each person of a log, and for each track that has none.
pub fn people_table(log: &Path, leave_after: f64, tell: fn(Note)) -> Result<String> {
    let summary = summarise(log, Counting { leave_after, is_complete: true }, tell)?;
    ensure!(summary.faces == 0 || !summary.tracks.is_empty(), Error::NoTracks { log: name_of(log) });
    page::run_notices(&summary).into_iter().map(Note::ReportNotice).for_each(tell);
    table::table(&people::gathered(&summary), summary.has_names)
}

fn name_of(log: &Path) -> String {
    if log == Path::new("-") { "standard input".into() } else { log.display().to_string() }
}

/// Only a log that somebody has edited or sorted needs to be held in memory.
fn summarise(log: &Path, counting: Counting, tell: fn(Note)) -> Result<LogSummary> {
    match LogSummary::of(order::checked(LogReader::open(log, tell)?), counting) {
        Err(error) if error.is::<order::OutOfOrder>() && log != Path::new("-") && log.is_file() => {
            LogSummary::of(order::sorted(LogReader::open(log, tell)?)?.into_iter().map(Ok), counting)
        }
        summary => summary,
    }
}

fn missing_faces(summary: &LogSummary, listed: &[Row<'_>]) -> Option<String> {
    match listed.iter().filter(|row| row.thumbnail.is_none()).count() {
        _ if listed.is_empty() => Some("No crops are shown, since the log has no tracks.".into()),
        _ if summary.runs.numberings > 1 => {
            Some("No crops are shown, since they cannot be matched to one of several runs.".into())
        }
        0 => None,
        missing => {
            let kind = if summary.has_persons { "people" } else { "tracks" };
            Some(format!("The folder of crops has no face for {missing} of these {} {kind}.", listed.len()))
        }
    }
}
