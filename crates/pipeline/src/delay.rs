//! Holding frames back from a sink, so that a face can be hidden in those from before it was found.

use std::collections::VecDeque;

use anyhow::Result;
use faceswarm_core::covers::{self, Faint, LookBack};
use faceswarm_core::{Face, Model, Settings};
use faceswarm_sinks::{Findings, Processed, ProcessedCopy, Sink};

/// For a video that may be watched as it is written, and for one that is not. The latter spans two full searches.
const LIVE_SECONDS: f64 = 0.5;
const OFFLINE_SECONDS: f64 = 1.0;
/// A shot's last frame is searched only for whoever has just come.
const LAST_FRAME_EFFORT: f32 = 0.5;

pub struct Delay<S> {
    sink: S,
    /// Of an offline pass's search.
    search: Option<(Model, Settings)>,
    /// Frames of one shot, oldest first.
    held: VecDeque<ProcessedCopy>,
    spare: Option<ProcessedCopy>,
    look_back: LookBack,
    /// The ids that it gives count down, away from the tracker's.
    last_id: u64,
}

impl<S: Sink> Delay<S> {
    pub fn live(sink: S) -> Self {
        let (search, held, spare, look_back) = Default::default();
        Self { sink, search, held, spare, look_back, last_id: u64::MAX }
    }

    /// It also searches each shot's last frame, and makes a track of its own of the moments before a split.
    pub fn offline(sink: S, model: &Model, settings: &Settings) -> Self {
        let mut settings = settings.clone();
        settings.effort *= LAST_FRAME_EFFORT;
        Self { search: Some((model.clone(), settings)), ..Self::live(sink) }
    }

    fn follow_back(&mut self, ProcessedCopy { frame, found, .. }: &mut ProcessedCopy, from: usize) {
        let earlier = self
            .held
            .iter_mut()
            .rev()
            .map(|held| (held.frame.view(), held.frame.time, &mut held.found.places));
        found.timing(|found| {
            self.look_back.follow((frame.view(), frame.time), &found.places[from..], earlier)
        });
    }

    /// Either person may be in them, so sparing neither track must uncover them.
    fn set_apart_before_splits(&mut self, found: &Findings, time: f64) {
        for split in found.splits.iter().filter(|_| self.search.is_some()) {
            self.last_id -= 1;
            let doubtful = self.held.iter_mut().filter(|held| time - held.frame.time < split.seconds - 1e-6);
            let places = doubtful.flat_map(|held| &mut held.found.places);
            places.filter(|face| face.id == Some(split.old_id)).for_each(|face| face.id = Some(self.last_id));
        }
    }

    /// Whoever came into view since the last full search has no later one to be followed back from.
    fn end_shot(&mut self) -> Result<()> {
        if let Some((model, settings)) = &self.search
            && let Some(mut last) = self.held.pop_back()
        {
            let (ProcessedCopy { frame, found, .. }, known) = (&mut last, self.last_id);
            let Faint { faces, mut near_misses, evaluations } =
                covers::in_frame(model, settings, frame.view(), frame.number, &found.places);
            for mut face in faces {
                if !found.places.iter().any(|place: &Face| place.pose.is_same_place(&face.pose)) {
                    self.last_id -= 1;
                    face.id = Some(self.last_id);
                    found.places.push(face);
                }
            }
            found.near_misses.append(&mut near_misses);
            found.evaluations += evaluations;
            let first_new = found.places.len() - (known - self.last_id) as usize;
            self.follow_back(&mut last, first_new);
            self.held.push_back(last);
        }
        self.pass_on(|_| true)
    }

    fn pass_on(&mut self, is_due: impl Fn(&VecDeque<ProcessedCopy>) -> bool) -> Result<()> {
        while is_due(&self.held)
            && let Some(oldest) = self.held.pop_front()
        {
            self.sink.accept(oldest.processed())?;
            self.spare = Some(oldest);
        }
        Ok(())
    }
}

impl<S: Sink> Sink for Delay<S> {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let Processed { frame, found, .. } = processed;
        if found.is_new_shot {
            self.end_shot()?;
        }
        self.set_apart_before_splits(found, frame.time);
        let mut copy = self.spare.take().unwrap_or_default();
        copy.copy_from(processed);
        self.follow_back(&mut copy, 0);
        self.held.push_back(copy);
        let (seconds, most) = (
            if self.search.is_some() { OFFLINE_SECONDS } else { LIVE_SECONDS },
            LookBack::most_frames(frame.view()),
        );
        self.pass_on(|held| held.len() > most || frame.time - held[0].frame.time > seconds)
    }

    fn writes_video(&self) -> bool {
        self.sink.writes_video()
    }

    fn finish(&mut self) -> Result<()> {
        let passed = self.end_shot();
        passed.and(self.sink.finish())
    }
}
