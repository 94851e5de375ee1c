//! `follow`: the framer's crop, in place of each frame.

use std::sync::Arc;

use anyhow::Result;
use faceswarm_core::{Crop, Embedding, Framer, FramingSettings, Who};
use faceswarm_pictures::pixels::{Cropper, Size};
use faceswarm_sources::Frame;

use crate::note::Note;
use crate::search::Search;

/// Whom [`Who::Chosen`] means.
pub enum Wanted {
    Photo(Box<Embedding>),
    /// Of one of the people that the search knows.
    Name(Arc<str>),
}

pub struct Framing {
    framer: Framer,
    who: Who,
    size: Size,
    /// For [`Who::Chosen`], and the track that is taken for that person.
    pub wanted: Option<Wanted>,
    chosen: Option<u64>,
    /// A camera has none: what looks like one is a hand over the lens, or the light going on.
    pub source_has_cuts: bool,
    has_shown: bool,
    cropper: Cropper,
    cropped: Frame,
}

impl Framing {
    /// For frames of `size`.
    pub fn new(mut settings: FramingSettings, size: Size) -> Result<Self> {
        settings.aspect = Some(size.width as f32 / size.height as f32);
        let (framer, (wanted, chosen, cropper, cropped)) = (Framer::new(&settings)?, Default::default());
        Ok(Self {
            framer,
            who: settings.who,
            size,
            wanted,
            chosen,
            source_has_cuts: true,
            has_shown: false,
            cropper,
            cropped,
        })
    }

    pub(crate) fn aim(&mut self, frame: &Frame, Search { found, people, .. }: &Search<'_>) -> Crop {
        if let Some((wanted, (people, _))) = self.wanted.as_ref().zip(people.as_ref()) {
            self.chosen = match wanted {
                Wanted::Photo(photo) => people.find(photo, self.chosen),
                // A track that passes to someone else gets a new id, so the last one is still theirs.
                Wanted::Name(wanted) => {
                    found.names.iter().find(|(_, name)| name == wanted).map(|(id, _)| *id).or(self.chosen)
                }
            };
            self.framer.choose(self.chosen);
        }
        if frame.follows_gap {
            self.framer.note_gap();
        }
        // Someone else in the place of whoever is shown is a cut that the picture did not give away.
        let is_cut =
            found.is_new_shot || found.splits.iter().any(|split| self.framer.shown() == Some(split.old_id));
        let crop = self.framer.aim(
            found.faces(),
            [frame.width(), frame.height()],
            frame.time,
            is_cut && self.source_has_cuts,
        );
        self.has_shown |= self.framer.shown().is_some();
        crop
    }

    pub(crate) fn cut_out(&mut self, frame: &Frame, crop: Crop) -> Result<&Frame> {
        self.cropped.copy_times_from(frame);
        self.cropper.crop(&frame.picture, crop, self.size, &mut self.cropped.picture)?;
        Ok(&self.cropped)
    }

    pub(crate) fn last_note(&self) -> Option<Note> {
        match self.who {
            Who::Chosen if !self.has_shown => Some(Note::NeverRecognised(match &self.wanted {
                Some(Wanted::Name(name)) => name.to_string(),
                _ => "the person in the photo".into(),
            })),
            Who::At { .. } if !self.has_shown => Some(Note::NobodyThere),
            _ => None,
        }
    }
}
