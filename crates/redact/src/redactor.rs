//! The two passes over each file.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};
use faceswarm_core::{Model, Settings};
use faceswarm_ffmpeg::rewrite::Plan;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_log::LogWriter;
use faceswarm_pictures::picture::Pages;
use faceswarm_sinks::hiding::Cover;
use indicatif::ProgressBar;

use crate::digest;
use crate::error::Error;
use crate::first_pass::FirstPass;
use crate::found::Found;
use crate::keep::Keep;
use crate::photo::Photo;
use crate::region::Region;
use crate::replay::Replay;
use crate::review::{Notes, Review, Section};
use crate::search::Search;
use crate::spool::Spool;

pub struct Options {
    pub model: Model,
    /// What is left open in them gets the defaults for hiding.
    pub settings: Settings,
    pub cover: Cover,
    pub crf: f32,
    pub regions: Vec<Region>,
    pub is_one_input: bool,
}

/// What became of a file.
pub struct Redacted {
    /// How many faces were hidden and spared.
    pub summary: String,
    /// What the copy lacks of its source, or holds in another way.
    pub remarks: Vec<String>,
}

/// Track ids, the log and the review go on from one file to the next.
pub struct Redactor<'a> {
    options: &'a Options,
    outputs: &'a Outputs,
    search: Search<'a>,
    pub keep: Keep,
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
        let Options { model, settings, .. } = options;
        let search = Search { model, settings, replay, last_id: 0, smallest_face: None, stop, progress };
        Self { options, outputs, search, keep: Keep::default(), log: None, review: None, frames: 0 }
    }

    /// If it fails, `target` is as it was.
    pub fn redact(&mut self, source: &Path, target: &Path) -> Result<Redacted> {
        let about = source.metadata().with_context(|| format!("cannot open {}", source.display()))?;
        ensure!(
            about.is_file(),
            "{} is not a file, and cannot be read twice; save it first",
            source.display()
        );
        let is_video = match Pages::open(source) {
            Ok(pages) if !pages.is_animated() => return self.redact_photo(source, pages, target),
            Ok(_) => !walk::has_extension(source, &["webp"]),
            Err(error) if walk::is_picture(source) || walk::is_unreadable_picture(source) => {
                return Err(error);
            }
            Err(_) => true,
        };
        ensure!(is_video, "{} is an animated WebP; convert it to a video or a GIF", source.display());
        self.redact_video(source, target)
    }

    fn redact_video(&mut self, source: &Path, target: &Path) -> Result<Redacted> {
        let mut plan = Plan::new(source, target, self.options.crf, self.outputs)?;
        let mut found =
            self.first_pass(source, true, false, |search, pass| search.video(source, &plan, pass))?;
        let mut remarks = vec![self.summarise(&mut found, true)?];
        let (mut paintings, search) =
            (found.paintings(self.options.cover, &self.options.regions)?, &self.search);
        search.progress.reset();
        search.progress.set_message("hiding");
        let changed = || format!("{} has changed, or does not decode the same way twice", source.display());
        let (draft, _) = plan.rewrite(self.outputs, |frame| {
            search.step()?;
            paintings.next().with_context(changed)??.onto_frame(frame);
            Ok(())
        })?;
        // Ctrl-C also reaches ffmpeg, which then ends early as if all were well.
        ensure!(!search.stop.load(Relaxed), "stopped");
        ensure!(paintings.next().is_none(), changed());
        drop(paintings);
        self.outputs.commit(draft)?;
        remarks.append(&mut plan.notes);
        Ok(self.report(source, target, true, remarks, found))
    }

    fn redact_photo(&mut self, source: &Path, pages: Pages, target: &Path) -> Result<Redacted> {
        let mut photo = Photo::read(source, pages, target)?;
        let has_pages = photo.pages.len() > 1;
        let mut found =
            self.first_pass(source, false, has_pages, |search, pass| search.pages(source, &photo, pass))?;
        let mut remarks = vec![self.summarise(&mut found, false)?];
        for (page, painting) in
            photo.pages.iter_mut().zip(found.paintings(self.options.cover, &self.options.regions)?)
        {
            painting?.onto_picture(page);
        }
        photo.write(target, self.outputs)?;
        remarks.append(&mut photo.notes);
        Ok(self.report(source, target, false, remarks, found))
    }

    fn first_pass(
        &mut self,
        source: &Path,
        is_video: bool,
        has_pages: bool,
        search: impl FnOnce(&mut Search<'a>, &mut FirstPass<'_>) -> Result<()>,
    ) -> Result<Found> {
        let needs_digest = self.log.is_some() || self.search.replay.is_some();
        let mut pass = FirstPass {
            file: (!(is_video && self.options.is_one_input)).then(|| source.to_string_lossy().into_owned()),
            digest: needs_digest.then(|| digest::of_file(source, &self.search.stop)).transpose()?,
            has_pages,
            log: self.log.as_mut(),
            lines: &mut self.frames,
            keep: &mut self.keep,
            notes: self.review.as_ref().map(|_| Notes::default()),
            spool: Spool::new()?,
        };
        let searched = search(&mut self.search, &mut pass);
        let FirstPass { spool, notes, .. } = pass;
        let fates = self.keep.decide();
        searched.map(|()| Found { spool, fates, notes })
    }

    /// A correction that does nothing is an error, since its user believes that it did something.
    fn summarise(&self, found: &mut Found, is_video: bool) -> Result<String> {
        if let Some(id) = self.keep.unseen_id().filter(|_| self.options.is_one_input) {
            bail!(Error::UnknownTrack(id));
        }
        let [hidden, spared] = found.count_tracks(&self.options.regions)?;
        let noun = ["face", "track"][usize::from(is_video)].to_owned() + if hidden == 1 { "" } else { "s" };
        let spared = if spared > 0 { format!(", {spared} spared") } else { String::new() };
        let looked_for = self
            .search
            .smallest_face
            .map(|size| format!("; faces under {size:.0} pixels were not looked for"));
        Ok(format!("{hidden} {noun} hidden{spared}{}", looked_for.unwrap_or_default()))
    }

    fn report(
        &mut self,
        source: &Path,
        target: &Path,
        is_video: bool,
        mut remarks: Vec<String>,
        found: Found,
    ) -> Redacted {
        self.keep.add_to_summary(source, &found.fates);
        if let (Some(review), Some(notes)) = (&mut self.review, found.notes) {
            let (regions, fates) = (&self.options.regions, &found.fates);
            review.add(Section { source, target, is_video, remarks: &remarks, regions, fates, notes });
        }
        Redacted { summary: remarks.remove(0), remarks }
    }
}
