//! A redaction that is open for checking: any frame as it will be, the doubts, and the corrections.

mod carry;
mod opening;
mod previews;
pub mod views;

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::covers::Cover;
use faceswarm_core::{CoverStyle, Pose};
use faceswarm_log::{FaceRecord, FrameRecord, Spool};
use image::DynamicImage;
use indicatif::ProgressBar;

use self::opening::Opened;
pub use self::opening::Opening;
use self::views::{AlikeView, BoxView, CoverView, DoubtView, FrameView, InputView, Overview};
use crate::covering::Covering;
use crate::edits::{Bounds, Edits, Entry, Journal, Mark};
use crate::redactor::Redactor;
use crate::region::Region;
use crate::survey::{Doubt, Kind, TrackSummary, place_in};
use crate::{digest, thumbnail};

/// Of the recogniser's threshold. The user judges each offer, so a weak likeness is worth showing.
const OFFERED_SHARE: f32 = 0.75;
const MOST_OFFERS: usize = 24;
/// In pixels.
const LEAST_BOX: f32 = 4.0;

/// Any thread may use it. Where both locks are held, the journal's is taken first.
pub struct Session {
    opened: Opening,
    style: CoverStyle,
    regions: Vec<Region>,
    journal: Mutex<Journal>,
    records: Mutex<Spool>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    /// With the `redactor` that opened the inputs.
    pub fn new(opened: Opening, redactor: Redactor<'_>, journal: Journal) -> Result<Self> {
        let records = redactor.search.replay.context("there is no log to correct")?.frames.into();
        let (style, regions) = (redactor.options.style, redactor.options.regions.clone());
        Ok(Self { opened, style, regions, journal: journal.into(), records })
    }

    pub fn edits(&self) -> Edits {
        lock(&self.journal).edits.clone()
    }

    pub fn overview(&self) -> Overview {
        let (Journal { edits, name, .. }, records) = (&*lock(&self.journal), &mut *lock(&self.records));
        let (mut inputs, mut doubts, mut kinds) =
            (Vec::new(), Vec::<(u32, Doubt)>::new(), Vec::<(Kind, _, _)>::new());
        for (&input, opened @ Opened { name, is_video, survey, .. }) in &self.opened.inputs {
            let own = survey.doubts(&self.covering(input, opened, edits), |track, frame| {
                place_in(records, input, track, frame)
            });
            doubts.extend(own.into_iter().map(|doubt| (input, doubt)));
            let (shots, looked_at) =
                (survey.shots.clone(), edits.looked_at.get(&input).cloned().unwrap_or_default());
            inputs.push(InputView {
                input,
                name: name.clone(),
                is_video: *is_video,
                frames: survey.times.len(),
                shots,
                looked_at,
            });
        }
        doubts.sort_by(|one, other| other.1.risk.total_cmp(&one.1.risk));
        let view = |(input, doubt @ Doubt { kind, frame, pose: Pose { cx, cy, size, .. }, track, .. }): (
            u32,
            Doubt,
        )| {
            if !kinds.iter().any(|&(known, ..)| known == kind) {
                kinds.push((kind, kind.title(), kind.question()));
            }
            let key = doubt.key(input);
            DoubtView {
                is_checked: edits.checked.contains(&key),
                key,
                kind,
                input,
                frame,
                place: [cx, cy, size],
                track,
            }
        };
        let doubts = doubts.into_iter().map(view).collect();
        let Edits { place, is_exported, .. } = *edits;
        let last_change = edits.last().and_then(|entry| match entry {
            Entry::Mark { tracks, .. } => {
                self.track(*tracks.first()?).ok().map(|(input, _, track)| (input, track.frames))
            }
            Entry::Place { id, .. } | Entry::Trim { id, .. } | Entry::Remove { id } => edits.placing(*id),
            _ => None,
        });
        Overview {
            edits_file: name.clone(),
            inputs,
            doubts,
            kinds,
            place,
            last_change,
            corrections: edits.count(),
            is_exported,
        }
    }

    /// Of each frame, in seconds.
    pub fn times(&self, input: u32) -> Result<Vec<f64>> {
        Ok(self.input(input, 0)?.survey.times.clone())
    }

    /// A JPEG of a frame as it is.
    pub fn original(&self, input: u32, frame: u64) -> Result<Vec<u8>> {
        self.opened.previews.jpeg(self.input(input, frame)?.first_preview + frame as usize)
    }

    /// The same as it will be, by the painter of the copy.
    pub fn result(&self, input: u32, frame: u64) -> Result<Vec<u8>> {
        let (opened, record) = (self.input(input, frame)?, self.record(input, frame)?);
        let painting = self
            .covering(input, opened, &lock(&self.journal).edits)
            .painting(&record, opened.survey.shown(frame));
        let mut picture = DynamicImage::from(
            self.opened.previews.picture(opened.first_preview + frame as usize)?.into_rgb(),
        );
        painting.onto_picture(&mut picture);
        Ok(thumbnail::jpeg(&picture.into_rgb8()))
    }

    pub fn frame(&self, input: u32, frame: u64) -> Result<FrameView> {
        let (opened, record, journal) =
            (self.input(input, frame)?, self.record(input, frame)?, lock(&self.journal));
        let covering = self.covering(input, opened, &journal.edits);
        let cover = |face: &FaceRecord| CoverView {
            track: face.id,
            circle: [face.cx, face.cy, Cover::of(&face.face()).radius()],
            mark: covering.mark(face.id, frame),
            is_sure: face
                .id
                .and_then(|id| opened.survey.tracks.get(&id))
                .is_some_and(|track| track.best.1.is_sure()),
        };
        let boxes = covering
            .boxes()
            .filter_map(|(id, drawn)| Some(BoxView { id, bounds: *drawn.bounds.get(&frame)? }));
        Ok(FrameView { covers: record.faces.iter().map(cover).collect(), boxes: boxes.collect() })
    }

    /// A JPEG of a track's best detection.
    pub fn portrait(&self, track: u64) -> Result<Vec<u8>> {
        let (_, opened, TrackSummary { best: (frame, face), .. }) = self.track(track)?;
        let picture = self.opened.previews.picture(opened.first_preview + *frame as usize)?;
        Ok(thumbnail::portrait(&picture.into_rgb(), &face.pose))
    }

    /// The hidden tracks that may show the same person as `track`, the most alike first.
    pub fn alike(&self, track: u64) -> Result<Vec<AlikeView>> {
        let ((own_input, ..), journal) = (self.track(track)?, lock(&self.journal));
        let Some(vector) = self.opened.vectors.get(&track) else { return Ok(Vec::new()) };
        let offer = |(&other, theirs): (&u64, _)| {
            let similarity = Some(vector.similarity(theirs))
                .filter(|&it| it >= OFFERED_SHARE * self.opened.recogniser.threshold())?;
            let (input, opened, &TrackSummary { best: (frame, _), .. }) = self.track(other).ok()?;
            // Nobody is in two places. A track's ends are only followed, and may well overlap their next one.
            let is_there = |record: FrameRecord| {
                record.faces.iter().any(|face| face.id == Some(track) && !face.followed)
            };
            let is_beside = input == own_input && self.record(input, frame).is_ok_and(is_there);
            let is_hidden =
                self.covering(input, opened, &journal.edits).mark(Some(other), frame) == Mark::Hidden;
            (is_hidden && !is_beside).then(|| AlikeView {
                track: other,
                input,
                time: opened.survey.shown(frame)[0],
                similarity,
            })
        };
        let mut offers: Vec<_> = self.opened.vectors.iter().filter_map(offer).collect();
        offers.sort_by(|one, other| other.similarity.total_cmp(&one.similarity));
        offers.truncate(MOST_OFFERS);
        Ok(offers)
    }

    /// Saves what the user has done.
    pub fn add(&self, entry: Entry) -> Result<()> {
        let mut journal = lock(&self.journal);
        match &entry {
            Entry::Mark { tracks, .. } => {
                tracks.iter().try_for_each(|&track| self.track(track).map(|_| ()))?
            }
            Entry::Trim { id, .. } | Entry::Remove { id } => {
                ensure!(journal.edits.boxes.contains_key(id), "That box is gone.")
            }
            Entry::Look { input, frames: [first, last], at } => {
                self.input(*input, *first.max(last).max(at)).map(|_| ())?
            }
            Entry::Undo | Entry::Check { .. } => {}
            Entry::Place { .. } | Entry::Write { .. } | Entry::Export { .. } => {
                bail!("Only the editor itself can record that.")
            }
        }
        journal.add(entry)
    }

    /// Puts a new box down, or moves the one with that `id`, and carries it both ways until it `is_enough`.
    pub fn place(
        &self,
        id: Option<u64>,
        (input, frame): (u32, u64),
        bounds: Bounds,
        progress: &ProgressBar,
        is_enough: impl Fn() -> bool,
    ) -> Result<()> {
        let Opened { survey, first_preview, .. } = self.input(input, frame)?;
        let picture = |frame: u64| self.opened.previews.picture(first_preview + frame as usize);
        let start = picture(frame)?;
        let bounds: Bounds = std::array::from_fn(|n| {
            bounds[n].clamp(-0.5, [start.width(), start.height()][n % 2] as f32 - 0.5)
        });
        ensure!(
            (bounds[2] - bounds[0]).min(bounds[3] - bounds[1]) >= LEAST_BOX,
            "Draw a larger box, within the picture."
        );
        let (id, [first, last]) = {
            let boxes = &lock(&self.journal).edits.boxes;
            let drawn = id.map(|id| {
                boxes
                    .get(&id)
                    .filter(|drawn| drawn.bounds.contains_key(&frame) && drawn.input == input)
                    .context("That box is gone.")
            });
            (
                id.unwrap_or(boxes.keys().next_back().map_or(1, |last| last + 1)),
                carry::reach(drawn.transpose()?, frame, survey.shot_of(frame)),
            )
        };
        progress.set_length(last - first);
        let step = |to: u64, from: u64| {
            progress.inc(1);
            Ok((picture(to)?, (survey.shown(to)[0] - survey.shown(from)[0]).abs() as f32))
        };
        let goes_on = |_: &u64| !is_enough();
        let mut path = carry::carry(
            &start,
            bounds,
            (first..frame).rev().take_while(goes_on).map(|to| step(to, to + 1)),
        )?;
        let first = frame - path.len() as u64;
        path.reverse();
        path.push(bounds);
        path.append(&mut carry::carry(
            &start,
            bounds,
            (frame + 1..=last).take_while(goes_on).map(|to| step(to, to - 1)),
        )?);
        lock(&self.journal).add(Entry::Place { id, input, anchor: frame, first, bounds: path })
    }

    /// So that a later export may replace it, even after a restart.
    pub fn note_written(&self, copy: &Path) -> Result<()> {
        let digest = digest::of_file(copy, &AtomicBool::default())?;
        lock(&self.journal).add(Entry::Write { digest })
    }

    pub fn note_exported(&self) -> Result<()> {
        let mut journal = lock(&self.journal);
        let options = journal.options.clone();
        journal.add(Entry::Export { options })
    }

    fn covering<'a>(&'a self, input: u32, opened: &'a Opened, edits: &'a Edits) -> Covering<'a> {
        Covering { style: self.style, regions: &self.regions, decisions: &opened.decisions, edits, input }
    }

    /// Fails unless it has that frame.
    fn input(&self, input: u32, frame: u64) -> Result<&Opened> {
        self.opened
            .inputs
            .get(&input)
            .filter(|opened| frame < opened.survey.times.len() as u64)
            .context("There is no such frame.")
    }

    fn record(&self, input: u32, frame: u64) -> Result<FrameRecord> {
        lock(&self.records).get(input, frame)?.context("There is no such frame.")
    }

    fn track(&self, id: u64) -> Result<(u32, &Opened, &TrackSummary)> {
        let mut inputs = self.opened.inputs.iter();
        inputs
            .find_map(|(&input, opened)| Some((input, opened, opened.survey.tracks.get(&id)?)))
            .context("There is no such track.")
    }
}
