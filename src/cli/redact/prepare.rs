//! From the flags to what the work needs, with every refusal made before it starts.

use std::path::{Path, PathBuf, is_separator};

use anyhow::{Result, ensure};
use faceswarm_core::IdentityModel;
use faceswarm_ffmpeg::rewrite::is_video_name;
use faceswarm_files::output::Outputs;
use faceswarm_files::walk;
use faceswarm_log::{LogWriter, Record, Replay, RunRecord};
use faceswarm_redact::{Edits, Keep, Options, Portrait, open_replay};
use serde_json::{Map, Value};

use super::flags::Redact;
use super::jobs::{self, Job};
use crate::cli::portrait::Portraits;
use crate::cli::usage::UsageError;
use crate::cli::{identity_flags, known};
use crate::messages::{say, tell};

/// The setting that marks a log as the start of an edits file.
pub(crate) const IS_EDITS: &str = "edits";

impl Redact {
    /// By default it is beside the output, and so is not published with a folder.
    pub(super) fn edits_file(&self) -> Option<PathBuf> {
        let beside = || {
            let output = if self.output.file_name().is_some() {
                self.output.clone()
            } else {
                self.output.canonicalize().ok()?
            };
            Some(output.with_file_name(output.file_name()?).with_added_extension("edits.jsonl"))
        };
        self.edits.clone().or_else(|| beside().filter(|_| self.edit))
    }

    fn is_one_input(&self) -> bool {
        matches!(&self.paths[..], [only] if !only.is_dir())
    }

    pub(super) fn options(&self) -> Result<Options> {
        let misuse = "--hide is a place in one picture or video; give just that one";
        ensure!(self.hide.is_empty() || self.is_one_input(), UsageError(misuse.into()));
        let misuse = "--keep-id needs --replay with the log that gave the number, since each search numbers its tracks anew; make one with --log";
        ensure!(
            self.keep_id.is_empty()
                || self.replay.is_some()
                || self.edits.as_deref().is_some_and(Path::exists),
            UsageError(misuse.into())
        );
        let misuse = "--edits takes a file, such as edits.jsonl";
        ensure!(
            !self.edits.as_deref().is_some_and(|path| path == Path::new("-") || is_media_name(path)),
            UsageError(misuse.into())
        );
        let (settings, model) = (self.search.settings()?, self.search.load_model()?);
        if self.search.model == Path::new("paper") && self.replay.is_none() {
            say!("the `paper` model finds one face in a frame at most, and any other will show");
        }
        let (style, regions) = (self.style.into(), self.hide.clone());
        let identity = self.identity.load()?;
        Ok(Options {
            model,
            settings,
            identity,
            style,
            crf: self.crf,
            regions,
            is_one_input: self.is_one_input(),
        })
    }

    pub(super) fn jobs(&self) -> Result<Vec<Result<Job>>> {
        let (output, is_stream) = (&self.output, |path: &std::path::PathBuf| path == Path::new("-"));
        let misuse =
            "`redact` reads its input twice and checks what it writes, so it takes files and not `-`";
        ensure!(!self.paths.iter().chain([output]).any(is_stream), UsageError(misuse.into()));
        let is_folder = output.is_dir()
            || output.to_string_lossy().ends_with(is_separator)
            || output.extension().is_none();
        if self.is_one_input() && !is_folder {
            return Ok(vec![Ok(Job { source: self.paths[0].clone(), target: output.clone() })]);
        }
        let misuse = format!("several inputs need a folder for --output, which {} is not", output.display());
        ensure!(output.is_dir() || !(output.exists() || is_media_name(output)), UsageError(misuse));
        Ok(jobs::into_folder(&self.paths, output))
    }

    /// Before any work, so that a refusal costs nothing. The copies that the `editor` has written may be replaced.
    pub(super) fn reserve(&self, jobs: &[Result<Job>], editor: Option<&Edits>) -> Result<Outputs> {
        let mut outputs = Outputs::new(self.overwrite);
        let sources = jobs.iter().flatten().map(|job| &job.source).chain(&self.keep).chain(&self.replay);
        let (photos, models) =
            (known::files(self.known.as_deref()), [self.search.model_file(), self.identity.file()]);
        sources
            .chain(&photos)
            .map(AsRef::as_ref)
            .chain(models.into_iter().flatten())
            .for_each(|input| outputs.protect(input));
        self.edits_file().map_or(Ok(()), |edits| outputs.reserve_kept(&edits))?;
        for Job { target, .. } in jobs.iter().flatten() {
            if !self.overwrite && editor.is_some_and(|edits| edits.has_written(target)) {
                outputs.allow_replacing(target);
            }
            if *target == self.output {
                outputs.reserve(target)?;
            } else {
                // Its folder is made when its turn comes.
                outputs.reserve_kept(target).and_then(|()| outputs.check(target))?;
            }
        }
        let log = self.log.iter().filter(|log| *log != Path::new("-")).map(|log| ("--log", log));
        for (flag, path) in log.chain(self.review.iter().map(|page| ("--review", page))) {
            let misuse = format!("{flag} would write over {}; give it a name of its own", path.display());
            ensure!(!is_media_name(path), UsageError(misuse));
            outputs.reserve(path)?;
        }
        Ok(outputs)
    }

    pub(super) fn keep(&self, identity: &IdentityModel, files: usize) -> Result<Keep> {
        let known =
            self.known.as_deref().map(|path| known::load(path, &self.identity, identity)).transpose()?;
        let mut portraits = std::cell::LazyCell::new(|| Portraits::new(identity));
        let portrait = |kept: &PathBuf| {
            if let Some(known) = &known {
                if let Some((name, face)) = known::find(known, kept) {
                    return Ok(Portrait::of_name(name, face.clone(), known));
                }
                let misuse = format!(
                    "--keep {} is no photo, and none of these names: {}",
                    kept.display(),
                    known::listed(known)
                );
                ensure!(kept.exists(), UsageError(misuse));
            }
            Ok(Portrait::of_photo(kept, portraits.embed(kept)?))
        };
        Ok(Keep::new(self.keep.iter().map(portrait).collect::<Result<_>>()?, identity, &self.keep_id, files))
    }

    /// The log of `edits`, or else the one to replay. A search flag may be given again as it was for the log. Any
    /// other would have no effect.
    pub(super) fn open_log(&self, edits: Option<&Path>, identity: &IdentityModel) -> Result<Option<Replay>> {
        let Some(log) = edits.or(self.replay.as_deref()) else { return Ok(None) };
        let (mut replay, name) = (open_replay(log, tell)?, log.display());
        let misuse = match (edits, replay.settings.remove(IS_EDITS), &self.replay) {
            (Some(_), None, _) => format!("{name} is a log, and not from --edit; give it to --replay"),
            (None, Some(_), _) => {
                format!("{name} holds corrections, which --replay would leave out; give it to --edits")
            }
            // Its track numbers may be another search's.
            (Some(_), _, Some(other))
                if replay.settings.get("replay") != Some(&other.to_string_lossy().into()) =>
            {
                format!(
                    "{name} was not begun from {}; leave out --replay, or name a new file with --edits",
                    other.display()
                )
            }
            _ => String::new(),
        };
        ensure!(misuse.is_empty(), UsageError(misuse));
        // Its tracks were split by one model, and who is spared must be judged by the same.
        let is_judging = self.edit || !self.keep.is_empty() || self.identity.file().is_some();
        let own = identity_flags::logged(identity).map(|(_, fingerprint)| fingerprint);
        let misuse = format!(
            "{name} was not made with {}; give the --identity-model of that search, or search afresh",
            identity.name()
        );
        ensure!(
            !is_judging || replay.settings.get(identity_flags::LOGGED_AS) == own.as_ref(),
            UsageError(misuse)
        );
        for (name, value) in self.search.describe().iter().filter(|(name, _)| self.typed.0.contains(name)) {
            let is_logged =
                |logged: &Value| logged == value || value.is_f64() && logged.as_f64() == value.as_f64();
            let (flag, log) = (name.replace('_', "-"), log.display());
            let misuse = format!(
                "{log} takes the place of a search, and was not made with --{flag} {value}; leave out one of the two"
            );
            ensure!(replay.settings.get(name).is_some_and(is_logged), UsageError(misuse));
        }
        Ok(Some(replay))
    }

    /// Of the search, which a replayed log has had already.
    pub(super) fn logged_settings(
        &self,
        replay: Option<&Replay>,
        identity: &IdentityModel,
    ) -> Map<String, Value> {
        let own = || self.search.describe().into_iter().chain(identity_flags::logged(identity)).collect();
        replay.map_or_else(own, |log| log.settings.clone())
    }

    pub(super) fn start_log(
        &self,
        path: &Path,
        mut settings: Map<String, Value>,
        is_edits: bool,
        outputs: &Outputs,
    ) -> Result<LogWriter> {
        let mut source = self.paths[0].display().to_string();
        settings.insert("command".into(), "redact".into());
        settings.extend(self.replay.iter().map(|log| ("replay".into(), log.to_string_lossy().into())));
        settings.extend(is_edits.then(|| (IS_EDITS.into(), true.into())));
        if self.paths.len() > 1 {
            source += &format!(" and {} more", self.paths.len() - 1);
        }
        let mut log =
            LogWriter::create(path, outputs, !self.is_one_input() || walk::is_picture(&self.paths[0]), tell)?;
        log.outlive_reader();
        log.write(&Record::Run(RunRecord::new(source, settings)))?;
        Ok(log)
    }
}

fn is_media_name(path: &Path) -> bool {
    walk::is_picture(path) || is_video_name(path)
}
