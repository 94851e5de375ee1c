//! The first pass's loop: each frame of a file, with its faces from a search or from a log.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use faceswarm_core::{Detector, Face, Model, Settings};
use faceswarm_ffmpeg::rewrite::Plan;
use faceswarm_log::milliseconds;
use faceswarm_pictures::picture::Pages;
use faceswarm_sinks::hiding;
use faceswarm_sources::{Frame, Source, SourceOptions, SourceSpec};
use image::DynamicImage;
use image::imageops::Triangle;
use indicatif::ProgressBar;

use crate::find::{Finder, Searched};
use crate::first_pass::FirstPass;
use crate::photo::Photo;
use crate::replay::{Playback, Replay};
use crate::{still, transparency};

pub(crate) struct Search<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub replay: Option<Replay>,
    pub last_id: u64,
    /// That the latest search looked for.
    pub smallest_face: Option<f32>,
    pub stop: Arc<AtomicBool>,
    pub progress: ProgressBar,
}

impl Search<'_> {
    pub fn video(&mut self, path: &Path, plan: &Plan, pass: &mut FirstPass<'_>) -> Result<()> {
        let playback = self.playback(path, pass)?;
        // Always through ffmpeg, so that both passes see the same frames.
        let mut source = Source::open(&SourceSpec::Video(path.into()), SourceOptions::default(), drop)?;
        self.progress.reset();
        self.progress.set_length(source.info().frames.unwrap_or(0));
        self.progress.set_message("finding");
        if let Some(mut playback) = playback {
            let mut searched = Searched::default();
            while let Some(frame) = self.next_frame(&mut source)? {
                searched.frame.copy_from(frame);
                playback.fill_in(&mut searched)?;
                pass.take(&searched)?;
            }
            return playback.finish();
        }
        let extent = [source.current().width(), source.current().height()];
        let mut in_alpha = self.in_alpha(plan, extent)?;
        let mut take = |searched: &mut Searched| {
            searched.faces.extend(in_alpha.remove(&searched.frame.number).unwrap_or_default());
            pass.take(searched)
        };
        let mut finder = Finder::new(self.model, self.settings, extent, self.last_id)?;
        self.smallest_face = hiding::frame_settings(self.settings, extent).min_face;
        while let Some(frame) = self.next_frame(&mut source)? {
            finder.search(frame, &mut take)?;
            self.last_id = finder.last_id;
        }
        let mut rest = finder.finish()?;
        self.last_id = finder.last_id;
        rest.try_for_each(|mut searched| take(&mut searched))
    }

    /// The faces in a video's alpha, as light ink and as dark, by the numbers of their frames.
    fn in_alpha(&mut self, plan: &Plan, extent: [usize; 2]) -> Result<BTreeMap<u64, Vec<Face>>> {
        let mut faces = BTreeMap::<_, Vec<_>>::new();
        let mut take = |searched: &Searched| {
            searched
                .faces
                .iter()
                .for_each(|&face| faces.entry(searched.frame.number).or_default().push(face));
        };
        for is_dark in [false, true] {
            let (mut finder, mut frame) =
                (Finder::new(self.model, self.settings, extent, self.last_id)?, Frame::default());
            plan.read_alpha(|alpha, time| {
                ensure!(!self.stop.load(Relaxed), "stopped");
                let mut picture =
                    DynamicImage::from(alpha).resize_exact(extent[0] as u32, extent[1] as u32, Triangle);
                if is_dark {
                    picture.invert();
                }
                (frame.picture, frame.time) = (picture.into_rgb8().into(), time);
                finder.search(&frame, |searched| {
                    take(searched);
                    Ok(())
                })?;
                frame.number += 1;
                Ok(())
            })?;
            finder.finish()?.for_each(|searched| take(&searched));
            self.last_id = finder.last_id;
        }
        Ok(faces)
    }

    pub fn pages(&mut self, path: &Path, photo: &Photo, pass: &mut FirstPass<'_>) -> Result<()> {
        let mut playback = self.playback(path, pass)?;
        let mut as_detect_reads = Pages::open(path)?;
        for (number, page) in (0..).zip(&photo.pages) {
            let (started, mut searched) =
                (Instant::now(), Searched { is_new_shot: true, ..Searched::default() });
            (searched.frame.number, searched.frame.picture) = (number, transparency::on_grey(page).into());
            if let Some(playback) = &mut playback {
                playback.fill_in(&mut searched)?;
            } else {
                let settings = hiding::picture_settings(
                    self.settings,
                    [searched.frame.width(), searched.frame.height()],
                );
                (searched.faces, searched.evaluations) =
                    still::search(page, photo.wraps(page), self.model, self.settings, &mut self.last_id)?;
                // Whatever `detect` reports is hidden, though another search of the same place may not agree.
                if let Some(picture) = as_detect_reads.next().transpose()? {
                    let mut plain = Detector::new(self.model, self.settings)?;
                    plain.detect_image(picture.view()).clone_into(&mut searched.glimpses);
                    searched.settle(&mut self.last_id).evaluations += plain.evaluations();
                }
                (searched.search_ms, self.smallest_face) =
                    (milliseconds(started.elapsed()), settings.min_face);
            }
            pass.take(&searched)?;
        }
        playback.map_or(Ok(()), Playback::finish)
    }

    /// Counts a frame, and fails if the user has asked to stop.
    pub fn step(&self) -> Result<()> {
        self.progress.inc(1);
        ensure!(!self.stop.load(Relaxed), "stopped");
        Ok(())
    }

    fn playback(&mut self, path: &Path, pass: &FirstPass<'_>) -> Result<Option<Playback>> {
        let digest = pass.digest.as_deref().unwrap_or_default();
        self.replay.as_mut().map(|replay| replay.play(path, digest)).transpose()
    }

    fn next_frame<'s>(&self, source: &'s mut Source) -> Result<Option<&'s Frame>> {
        let frame = source.next_frame();
        self.step()?;
        // A source says of a damaged video that its other frames were used, which here they are not.
        frame.map_err(|error| match error.downcast_ref() {
            Some(faceswarm_sources::Error::DamagedVideo { name, cause, .. }) => {
                anyhow!("{name} is damaged ({cause}); repair it, or cut out the part that plays")
            }
            _ => error,
        })
    }
}
