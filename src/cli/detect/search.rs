//! Searching one file.

use std::time::Instant;

use anyhow::Result;
use faceswarm_core::Detector;
use faceswarm_log::{FaceRecord, FrameRecord, milliseconds};
use faceswarm_media::files::picture;

use super::jobs::Job;
use super::ordered_log::Outcome;
use super::pictures::PictureWriter;

pub(super) fn search(job: Result<Job>, detector: &mut Detector, writer: &PictureWriter<'_>) -> Outcome {
    let searched = job.and_then(|job| {
        let picture = picture::load(&job.path)?;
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
        let colour = writer.has_work(&faces).then(|| picture.into_rgb());
        Ok(match colour.map_or(Ok(()), |colour| writer.write(&job, &colour, &faces)) {
            Ok(()) => Outcome::Searched(record),
            Err(error) => Outcome::Failed(error),
        })
    });
    searched.unwrap_or_else(Outcome::Unreadable)
}
