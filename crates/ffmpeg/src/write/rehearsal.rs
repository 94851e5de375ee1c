//! Finding a way to write each stream, before any work is spent on the frames.

use anyhow::{Result, anyhow};

use super::job::Job;
use super::track::Track;
use super::writer::Writer;
use crate::process::NotInstalled;

impl Job {
    /// Writes blank frames at `timestamps`, and keeps the first encoding and the first method for each track
    /// that work. A track with none is dropped, unless that leaves no sound. An error gives the bare cause.
    pub fn rehearse(&mut self, timestamps: &[i64]) -> Result<()> {
        if self.tracks().iter().all(|track| !track.methods.is_empty()) {
            match self.attempt(timestamps) {
                Err(error) if !error.is::<NotInstalled>() => {}
                outcome => return outcome,
            }
        }
        let tracks =
            self.carried.as_mut().map(|carried| std::mem::take(&mut carried.tracks)).unwrap_or_default();
        self.choose_encoding(timestamps)?;
        let mut lost_sound = None;
        for track in tracks {
            if let (Err(error), Some(carried)) =
                (self.add_track(track.clone(), timestamps), &mut self.carried)
            {
                let kind = if track.is_sound() { "sound" } else { "subtitles" };
                carried.drop_stream(&format!("{kind} that ffmpeg cannot carry"), &track.stream);
                lost_sound = lost_sound.or(track.is_sound().then_some(error));
            }
        }
        match lost_sound.filter(|_| !self.tracks().iter().any(Track::is_sound)) {
            Some(cause) => Err(anyhow!(
                "ffmpeg cannot carry the sound ({cause}); use a newer one, or take the sound out with `ffmpeg -i IN -an -c copy OUT`"
            )),
            None => Ok(()),
        }
    }

    fn choose_encoding(&mut self, timestamps: &[i64]) -> Result<()> {
        let Err(first_error) = self.attempt(timestamps) else { return Ok(()) };
        while self.encodings.len() > 1 {
            self.encodings.remove(0);
            if self.attempt(timestamps).is_ok() {
                return Ok(());
            }
        }
        Err(first_error)
    }

    fn add_track(&mut self, mut track: Track, timestamps: &[i64]) -> Result<()> {
        let mut error = anyhow!("it does not know the codec {}", track.stream.codec_tag_string);
        while !track.methods.is_empty() {
            let mut with_track = self.clone();
            with_track.carried.iter_mut().for_each(|carried| carried.tracks.push(track.clone()));
            match with_track.attempt(timestamps) {
                Ok(()) => {
                    *self = with_track;
                    return Ok(());
                }
                Err(cause) => error = cause,
            }
            track.methods.remove(0);
        }
        Err(error)
    }

    fn attempt(&self, timestamps: &[i64]) -> Result<()> {
        // A service may be allowed to write nowhere but beside its output.
        let folder =
            tempfile::tempdir().or_else(|_| tempfile::tempdir_in(self.target.with_file_name(".")))?;
        let path = folder.path().join(self.target.file_name().unwrap_or_default());
        let (mut writer, blank) = (Writer::start_as(self, &path, true)?, vec![0; self.feed.frame_length]);
        timestamps.iter().try_for_each(|&timestamp| writer.write(&blank, timestamp))?;
        writer.finish().map(drop)
    }
}
