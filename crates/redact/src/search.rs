//! The first pass's loop: each frame of a file, with its faces from a search or from a log.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use faceswarm_core::{Model, Settings};
use faceswarm_log::milliseconds;
use faceswarm_media::sink::hiding;
use faceswarm_media::source::{Frame, Source, SourceOptions, SourceSpec};
use image::DynamicImage;
use indicatif::ProgressBar;

use crate::find::{self, Finder, Searched};
use crate::first_pass::FirstPass;
use crate::replay::{Playback, Replay};

pub(crate) struct Search<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub replay: Option<Replay>,
    pub is_one_input: bool,
    pub last_id: u64,
    /// That the latest search looked for.
    pub smallest_face: Option<f32>,
    pub stop: Arc<AtomicBool>,
    pub progress: ProgressBar,
}

impl Search<'_> {
    pub fn video(&mut self, path: &Path, pass: &mut FirstPass<'_>) -> Result<()> {
        let playback = self.playback(path)?;
        // Always through ffmpeg, so that both passes see the same frames.
        let mut source = Source::open(&SourceSpec::Video(path.into()), SourceOptions::default())?;
        self.progress.reset();
        self.progress.set_length(source.info().frames.unwrap_or(0));
        self.progress.set_message("finding");
        if let Some(mut playback) = playback {
            let mut searched = Searched::default();
            while let Some(frame) = self.next_frame(&mut source)? {
                searched.faces = playback.faces_of(frame)?;
                searched.frame.copy_from(frame);
                pass.take(&searched)?;
            }
            return playback.finish();
        }
        let extent = [source.current().width(), source.current().height()];
        let mut finder = Finder::new(self.model, self.settings, extent, self.last_id)?;
        self.smallest_face = hiding::frame_settings(self.settings, extent).min_face;
        while let Some(frame) = self.next_frame(&mut source)? {
            finder.search(frame, |settled| pass.take(settled))?;
            self.last_id = finder.last_id;
        }
        let mut rest = finder.finish()?;
        self.last_id = finder.last_id;
        rest.try_for_each(|searched| pass.take(&searched))
    }

    pub fn pages(&mut self, path: &Path, pages: &[DynamicImage], pass: &mut FirstPass<'_>) -> Result<()> {
        let mut playback = self.playback(path)?;
        for (number, page) in (0..).zip(pages) {
            let (started, mut searched) =
                (Instant::now(), Searched { is_new_shot: true, ..Searched::default() });
            (searched.frame.number, searched.frame.picture) = (number, page.to_rgb8().into());
            if let Some(playback) = &mut playback {
                searched.faces = playback.faces_of(&searched.frame)?;
            } else {
                let settings = hiding::picture_settings(
                    self.settings,
                    [searched.frame.width(), searched.frame.height()],
                );
                find::in_picture(&mut searched, self.model, self.settings, &mut self.last_id)?;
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

    fn playback(&mut self, path: &Path) -> Result<Option<Playback>> {
        self.replay.as_mut().map(|replay| replay.play(path, self.is_one_input)).transpose()
    }

    fn next_frame<'s>(&self, source: &'s mut Source) -> Result<Option<&'s Frame>> {
        let frame = source.next_frame();
        self.step()?;
        // A source says of a damaged video that its other frames were used, which here they are not.
        frame.map_err(|error| match format!("{error:#}").rsplit_once("); the ") {
            Some((damage, _)) => anyhow!("{damage}); repair it, or cut out the part that plays"),
            None => error,
        })
    }
}
