//! The two passes over each file.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::{CoverStyle, IdentityModel, Model, Settings};
use faceswarm_ffmpeg::rewrite::Plan;
use faceswarm_files::output::Outputs;
use faceswarm_log::{LogWriter, Replay, Spool};
use indicatif::ProgressBar;

use crate::covering::Covering;
use crate::digest;
use crate::edits::Edits;
use crate::error::Error;
use crate::first_pass::{FirstPass, Numbering, Watcher};
use crate::keep::{Decisions, Keep};
use crate::medium::Medium;
use crate::region::Region;
use crate::review::{Portraits, Review, Section};
use crate::search::Searcher;
use crate::searched::Searched;

pub struct Options {
    pub model: Model,
    /// What is left open in them gets the defaults for hiding.
    pub settings: Settings,
    pub identity: IdentityModel,
    pub style: CoverStyle,
    pub crf: f32,
    pub regions: Vec<Region>,
    pub is_one_input: bool,
}

/// What became of a file.
pub struct Redacted {
    /// How many people were hidden and spared, and how many doubts are left.
    pub summary: String,
    /// What the copy lacks of its source, or holds in another way.
    pub remarks: Vec<String>,
}

/// A file after its first pass.
pub(crate) struct Read {
    pub medium: Medium,
    pub searched: Searched,
    pub decisions: Decisions,
    /// Its number in the log that is replayed.
    pub input: u32,
}

/// Track ids, the log and the review go on from one file to the next.
pub struct Redactor<'a> {
    pub(crate) options: &'a Options,
    outputs: &'a Outputs,
    pub(crate) search: Searcher<'a>,
    progress: ProgressBar,
    last_id: u64,
    pub keep: Keep,
    /// They go with the log that is replayed.
    pub edits: Edits,
    pub log: Option<LogWriter>,
    pub review: Option<Review>,
    /// Frames and pictures so far.
    pub frames: u64,
}

impl<'a> Redactor<'a> {
    /// Once `stop` is set, the file in hand fails.
    pub fn new(
        options: &'a Options,
        outputs: &'a Outputs,
        replay: Option<Replay>,
        stop: Arc<AtomicBool>,
        progress: ProgressBar,
    ) -> Self {
        let Options { model, settings, identity, .. } = options;
        let search = Searcher { model, settings, identity, replay, smallest_face: None, stop };
        let (keep, edits, log, review) = Default::default();
        Self { options, outputs, search, progress, last_id: 0, keep, edits, log, review, frames: 0 }
    }

    /// The first pass alone, for the log. It checks that `target` can be written, and leaves it as it is.
    pub fn search(&mut self, source: &Path, target: &Path) -> Result<()> {
        self.read(source, target, None).map(drop)
    }

    /// If it fails, `target` is as it was.
    pub fn redact(&mut self, source: &Path, target: &Path) -> Result<Redacted> {
        let mut portraits = self.review.as_ref().map(|_| Portraits::default());
        let Read { mut medium, mut searched, decisions, input } =
            self.read(source, target, portraits.as_mut().map(|portraits| portraits as &mut dyn Watcher))?;
        let Options { style, ref regions, .. } = *self.options;
        let (covering, is_video) = (
            Covering { style, regions, decisions: &decisions, edits: &self.edits, input },
            medium.is_video(),
        );
        let mut doubts = searched.doubts(&covering);
        doubts.retain(|doubt| !self.edits.checked.contains(&doubt.key(input)));
        let summary = self.summarise(&mut searched, &covering, doubts.len(), is_video)?;
        let remarks = match &mut medium {
            Medium::Video(plan) => self.rewrite(source, plan, &mut searched, covering)?,
            Medium::Photo(photo) => {
                for (page, painting) in photo.pages.iter_mut().zip(searched.paintings(covering)) {
                    painting?.onto_picture(page);
                }
                photo.write(target, self.outputs)?;
                std::mem::take(&mut photo.notes)
            }
        };
        self.keep.add_to_summary(source, &decisions, |track| self.edits.marks.contains_key(&track));
        if let Some((review, portraits)) = self.review.as_mut().zip(portraits) {
            let (survey, portraits) = (&searched.survey, &portraits.finish());
            review.add(&Section {
                source,
                target,
                is_video,
                summary: &summary,
                remarks: &remarks,
                covering,
                survey,
                doubts: &doubts,
                portraits,
            });
        }
        Ok(Redacted { summary, remarks })
    }

    pub(crate) fn read(
        &mut self,
        source: &Path,
        target: &Path,
        watcher: Option<&mut dyn Watcher>,
    ) -> Result<Read> {
        let medium = Medium::open(source, target, self.options.crf, self.outputs)?;
        let needs_digest = self.log.is_some() || self.search.replay.is_some();
        let mut pass = FirstPass {
            file: (!(medium.is_video() && self.options.is_one_input))
                .then(|| source.to_string_lossy().into_owned()),
            digest: needs_digest.then(|| digest::of_file(source, &self.search.stop)).transpose()?,
            input: 0,
            has_pages: matches!(&medium, Medium::Photo(photo) if photo.pages.len() > 1),
            log: self.log.as_mut(),
            lines: &mut self.frames,
            numbering: self.search.replay.is_none().then(|| Numbering::after(&mut self.last_id)),
            in_alpha: Default::default(),
            progress: self.progress.clone(),
            keep: &mut self.keep,
            watcher: watcher.map(|watcher| watcher as &mut dyn Watcher),
            spool: Spool::new()?,
        };
        let outcome = match &medium {
            Medium::Video(plan) => self.search.video(source, plan, &mut pass),
            Medium::Photo(photo) => self.search.pages(source, photo, &mut pass),
        };
        let FirstPass { spool, input, .. } = pass;
        let decisions = self.keep.decide();
        outcome?;
        // A correction that does nothing is an error, since its user believes that it did something.
        if let Some(id) = self.keep.unseen_id().filter(|_| self.options.is_one_input) {
            bail!(Error::UnknownTrack(id));
        }
        Ok(Read { medium, searched: Searched::new(spool)?, decisions, input })
    }

    /// Gives what the copy lacks.
    fn rewrite(
        &self,
        source: &Path,
        plan: &mut Plan,
        searched: &mut Searched,
        covering: Covering<'_>,
    ) -> Result<Vec<String>> {
        self.progress.reset();
        self.progress.set_length(searched.survey.times.len() as u64);
        self.progress.set_message("hiding");
        let (mut paintings, stop) = (searched.paintings(covering), &self.search.stop);
        let changed = || format!("{} has changed, or does not decode the same way twice", source.display());
        let (draft, _) = plan.rewrite(self.outputs, |frame| {
            self.progress.inc(1);
            ensure!(!stop.load(Relaxed), "stopped");
            paintings.next().with_context(changed)??.onto_frame(frame);
            Ok(())
        })?;
        // Ctrl-C also reaches ffmpeg, which then ends early as if all were well.
        ensure!(!stop.load(Relaxed), "stopped");
        ensure!(paintings.next().is_none(), changed());
        self.outputs.commit(draft)?;
        Ok(std::mem::take(&mut plan.notes))
    }

    fn summarise(
        &self,
        searched: &mut Searched,
        covering: &Covering<'_>,
        doubts: usize,
        is_video: bool,
    ) -> Result<String> {
        let [hidden, spared] = searched.count_people(covering)?;
        let counted =
            |count, [one, several]: [&str; 2]| format!("{count} {}", if count == 1 { one } else { several });
        let mut words = counted(hidden, ["person", "people"]) + " hidden";
        if is_video && hidden > 0 {
            words = format!("up to {words} at a time");
        }
        if searched.hides_more(covering) {
            words += ", and places that may be faces";
        }
        if spared > 0 {
            words += &format!("; {spared} spared");
        }
        if let boxes @ 1.. = covering.boxes().count() {
            words += &format!("; {} drawn", counted(boxes, ["box", "boxes"]));
        }
        words += &format!("; {} to check", counted(doubts, ["doubt", "doubts"]));
        if let Some(size) = self.search.smallest_face {
            words += &format!("; faces under {size:.0} pixels were not looked for");
        }
        Ok(words)
    }
}
