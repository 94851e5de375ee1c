//! Searching one file.

use std::time::Instant;

use anyhow::Result;
use faceswarm_core::{Detector, GrayView};
use faceswarm_log::{FaceRecord, FrameRecord, milliseconds};
use faceswarm_media::files::picture;

use super::jobs::Job;
use super::ordered_log::Outcome;
use super::pictures::PictureWriter;

pub(super) fn search(job: Result<Job>, detector: &mut Detector, writer: &PictureWriter<'_>) -> Outcome {
    let searched = job.and_then(|job| {
        let gray = picture::load_gray(&job.path)?;
        let started = Instant::now();
        let faces = detector.detect(GrayView::try_from(&gray)?).to_vec();
        let record = FrameRecord {
            search_ms: milliseconds(started.elapsed()),
            file: Some(job.path.to_string_lossy().into_owned()),
            width: gray.width(),
            height: gray.height(),
            faces: faces.iter().map(FaceRecord::from).collect(),
            evaluations: detector.evaluations(),
            ..FrameRecord::default()
        };
        drop(gray);
        let colour = writer.has_work(&faces).then(|| picture::load_rgb(&job.path)).transpose()?;
        Ok(match colour.map_or(Ok(()), |colour| writer.write(&job, &colour, &faces)) {
            Ok(()) => Outcome::Searched(record),
            Err(error) => Outcome::Failed(error),
        })
    });
    searched.unwrap_or_else(Outcome::Unreadable)
}
