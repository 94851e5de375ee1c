//! The first pass over a file: each frame, with its faces from a search or from a log.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow, ensure};
use faceswarm_core::{Covers, Face, IdentityModel, Model, People, Recogniser, Settings, Space};
use faceswarm_ffmpeg::rewrite::Plan;
use faceswarm_log::Replay;
use faceswarm_pictures::picture::Pages;
use faceswarm_pipeline::{Delay, Finder, Identity, Pipeline, Search};
use faceswarm_sinks::controls::Controls;
use faceswarm_sinks::{Findings, Processed, Sink};
use faceswarm_sources::{Frame, Source, SourceOptions, SourceSpec};
use image::DynamicImage;
use image::imageops::Triangle;

use crate::first_pass::FirstPass;
use crate::photo::Photo;
use crate::replay::Playback;
use crate::{still, transparency};

pub(crate) struct Searcher<'a> {
    pub model: &'a Model,
    pub settings: &'a Settings,
    pub identity: &'a IdentityModel,
    pub replay: Option<Replay>,
    /// That the latest search looked for.
    pub smallest_face: Option<f32>,
    pub stop: Arc<AtomicBool>,
}

impl Searcher<'_> {
    pub fn video(&mut self, path: &Path, plan: &Plan, pass: &mut FirstPass<'_>) -> Result<()> {
        // Always through ffmpeg, so that both passes see the same frames.
        let source = Source::open(&SourceSpec::Video(path.into()), SourceOptions::default(), drop)?;
        pass.progress.reset();
        pass.progress.set_length(source.info().frames.unwrap_or(0));
        pass.progress.set_message(if self.replay.is_some() { "reading" } else { "finding" });
        let (model, settings, controls) =
            (self.model, self.settings, Controls::stopped_by(self.stop.clone()));
        let (search, sink): (_, Box<dyn Sink>) = match &mut self.replay {
            Some(replay) => {
                let playback = Playback::new(replay, path, pass.digest.as_deref().unwrap_or_default())?;
                pass.input = playback.input;
                (Search::new(playback), Box::new(pass))
            }
            None => {
                let extent = [source.current().width(), source.current().height()];
                self.smallest_face = Space::of_covers(extent, settings, model).map(|space| space.size[0]);
                self.search_alpha(plan, extent, pass)?;
                let search = Search::new(Covers::new(model, settings)?)
                    .with_people(People::new(Recogniser::new(self.identity)), Identity::Checked);
                (search, Box::new(Delay::offline(pass, model, settings)))
            }
        };
        let mut pipeline = Pipeline::new(source, search);
        pipeline.sinks.push(sink);
        let ended = pipeline.run(&controls, None);
        ensure!(!controls.is_stopping(), "stopped");
        // A source says of a damaged video that its other frames were used, which here they are not.
        ended.map(drop).map_err(|error| match error.downcast_ref() {
            Some(faceswarm_sources::Error::DamagedVideo { name, cause, .. }) => {
                anyhow!("{name} is damaged ({cause}); repair it, or cut out the part that plays")
            }
            _ => error,
        })
    }

    /// As light ink and as dark.
    fn search_alpha(&self, plan: &Plan, [width, height]: [usize; 2], pass: &mut FirstPass<'_>) -> Result<()> {
        for is_dark in [false, true] {
            let (mut search, mut frame) =
                (Search::new(Covers::new(self.model, self.settings)?), Frame::default());
            let mut collected = Collected::default();
            let mut delay = Delay::offline(&mut collected, self.model, self.settings);
            plan.read_alpha(|alpha, time| {
                ensure!(!self.stop.load(Relaxed), "stopped");
                let mut picture =
                    DynamicImage::from(alpha).resize_exact(width as u32, height as u32, Triangle);
                if is_dark {
                    picture.invert();
                }
                (frame.picture, frame.time) = (picture.into_rgb8().into(), time);
                search.next(&frame)?;
                delay.accept(Processed::of(&frame, &search.found))?;
                frame.number += 1;
                Ok(())
            })?;
            delay.finish()?;
            let Some(numbering) = &mut pass.numbering else { continue };
            for (number, mut faces) in collected.0 {
                numbering.apply(&mut faces);
                pass.in_alpha.entry(number).or_default().append(&mut faces);
            }
            numbering.next_search();
        }
        Ok(())
    }

    pub fn pages(&mut self, path: &Path, photo: &Photo, mut pass: &mut FirstPass<'_>) -> Result<()> {
        let digest = pass.digest.as_deref().unwrap_or_default();
        let mut playback =
            self.replay.as_mut().map(|replay| Playback::new(replay, path, digest)).transpose()?;
        pass.input = playback.as_ref().map_or(0, |playback| playback.input);
        let mut as_detect_reads =
            playback.is_none().then(|| Pages::open(path)).transpose()?.into_iter().flatten();
        for (number, page) in (0..).zip(&photo.pages) {
            let (mut frame, mut found) =
                (Frame::default(), Findings { is_new_shot: true, ..Findings::default() });
            (frame.number, frame.picture) = (number, transparency::on_grey(page).into());
            if let Some(playback) = &mut playback {
                playback.find(&frame, &mut found)?;
            } else {
                let space =
                    Space::of_covers_in_picture([frame.width(), frame.height()], self.settings, self.model);
                self.smallest_face = space.map(|space| space.size[0]);
                let plain = as_detect_reads.next().transpose()?;
                found.timing(|found| {
                    still::search(page, photo.wraps(page), plain.as_ref(), self.model, self.settings, found)
                });
                pass.numbering.iter_mut().for_each(|numbering| numbering.next_search());
            }
            pass.accept(Processed::of(&frame, &found))?;
        }
        playback.map_or(Ok(()), |mut playback| playback.finish())
    }
}

/// The places to hide, by the numbers of the frames that have any.
#[derive(Default)]
struct Collected(BTreeMap<u64, Vec<Face>>);

impl Sink for &mut Collected {
    fn accept(&mut self, Processed { frame, found, .. }: Processed<'_>) -> Result<()> {
        self.0.extend((!found.places.is_empty()).then(|| (frame.number, found.places.clone())));
        Ok(())
    }
}
