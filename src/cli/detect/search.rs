//! Searching one file.

use std::time::Instant;

use anyhow::Result;
use faceswarm_core::Detector;
use faceswarm_log::{FaceRecord, FrameRecord, milliseconds};
use faceswarm_pictures::picture::Pages;
use faceswarm_pictures::pixels::Picture;

use super::jobs::Job;
use super::ordered_log::Outcome;
use super::pictures::PictureWriter;
use crate::messages::say;

/// One outcome for each page.
pub(super) fn search(job: Result<Job>, detector: &mut Detector, writer: &PictureWriter<'_>) -> Vec<Outcome> {
    let (pages, job) = match job.and_then(|job| Ok((open(&job)?, job))) {
        Ok(opened) => opened,
        Err(error) => return vec![Outcome::Unreadable(error)],
    };
    let has_several = pages.len() > 1;
    let outcome = |(page, picture)| match picture {
        Ok(picture) => search_page(&job.of_page(page), picture, detector, writer)
            .map_or_else(Outcome::Failed, |record| {
                Outcome::Searched(FrameRecord { page: has_several.then_some(page), ..record })
            }),
        Err(error) => Outcome::Unreadable(error),
    };
    (1..).zip(pages).map(outcome).collect()
}

fn open(job: &Job) -> Result<Pages> {
    let pages = if job.is_stdin() { Pages::from_stdin() } else { Pages::open(&job.path) }?;
    if pages.is_animated() {
        say!(
            "{} is animated, and only its first frame is searched; `faceswarm run` plays it",
            job.path.display()
        );
    }
    Ok(pages)
}

fn search_page(
    job: &Job,
    picture: Picture,
    detector: &mut Detector,
    writer: &PictureWriter<'_>,
) -> Result<FrameRecord> {
    let started = Instant::now();
    let faces = detector.detect_image(picture.view()).to_vec();
    let record = FrameRecord {
        search_ms: milliseconds(started.elapsed()),
        file: Some(job.path.to_string_lossy().into_owned()),
        width: picture.width() as u32,
        height: picture.height() as u32,
        faces: faces.iter().map(FaceRecord::from).collect(),
        evaluations: detector.evaluations(),
        ..FrameRecord::default()
    };
    if writer.has_work(&faces) {
        writer.write(job, &picture.into_rgb(), &faces)?;
    }
    Ok(record)
}
