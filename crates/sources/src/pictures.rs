//! Picture files played as video: a folder of frames, the pages of a file, or an animation.

use std::iter::Peekable;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use faceswarm_files::walk;
use faceswarm_pictures::picture::Pages;
use faceswarm_pictures::picture::animation::Animation;
use faceswarm_pictures::pixels::Picture;

use super::frame::Frame;
use super::reader::{Delivery, FrameReader, SourceInfo, Step};

/// A first frame that is held longer than this says nothing of the rate of the rest.
const LONGEST_STEADY_DELAY: Duration = Duration::from_millis(500);

/// `fps` is for all but an animation, which has times of its own.
pub(super) fn open(path: &Path, fps: f64) -> Result<Box<dyn FrameReader>> {
    let name = path.display().to_string();
    let info = |fps, frames| SourceInfo { name: name.clone(), fps, frames, delivery: Delivery::Recorded };
    if path.is_dir() {
        let files = walk::pictures_in(path)?;
        ensure!(!files.is_empty(), "{name} holds no pictures; name the folder that the frames are in");
        let info = info(fps, Some(files.len() as u64));
        let pictures = files.into_iter().flat_map(|file| match Pages::open(&file) {
            Ok(pages) => Box::new(pages) as Box<dyn Iterator<Item = _>>,
            Err(error) => Box::new(std::iter::once(Err(error))),
        });
        return Ok(Box::new(SequenceReader { info, pictures: Box::new(pictures) }));
    }
    let pages = Pages::open(path)?;
    if !pages.is_animated() {
        return Ok(Box::new(SequenceReader {
            info: info(fps, Some(pages.len() as u64)),
            pictures: Box::new(pages),
        }));
    }
    let mut frames = Animation::open(path).with_context(|| format!("cannot read {name}"))?.peekable();
    let fps = match frames.peek() {
        Some(Ok((_, delay))) if *delay <= LONGEST_STEADY_DELAY => 1.0 / delay.as_secs_f64(),
        _ => fps,
    };
    Ok(Box::new(AnimationReader { info: info(fps, None), frames, elapsed: Duration::ZERO }))
}

struct SequenceReader {
    info: SourceInfo,
    pictures: Box<dyn Iterator<Item = Result<Picture>>>,
}

impl FrameReader for SequenceReader {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        match self.pictures.next() {
            Some(Ok(picture)) => (frame.picture, frame.time) = (picture, number as f64 / self.info.fps),
            Some(Err(error)) if number == 0 && self.info.frames == Some(1) => return Err(error),
            Some(Err(error)) => return Ok(Step::Unreadable(error)),
            None => return Ok(Step::End),
        }
        Ok(Step::Filled)
    }
}

struct AnimationReader {
    info: SourceInfo,
    frames: Peekable<Animation<'static>>,
    elapsed: Duration,
}

impl FrameReader for AnimationReader {
    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn read(&mut self, number: u64, frame: &mut Frame) -> Result<Step> {
        let Some(next) = self.frames.next() else { return Ok(Step::End) };
        let (picture, delay) =
            next.with_context(|| format!("cannot read frame {number} of {}", self.info.name))?;
        (frame.picture, frame.time) = (picture, self.elapsed.as_secs_f64());
        self.elapsed += delay;
        Ok(Step::Filled)
    }
}
