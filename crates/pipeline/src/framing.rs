//! `follow`: the framer's crop, in place of each frame.

use anyhow::Result;
use faceswarm_core::{Crop, Embedding, Framer, FramingSettings, Who};
use faceswarm_pictures::pixels::{Cropper, Size};
use faceswarm_sources::Frame;

use crate::note::Note;
use crate::search::Search;

pub struct Framing {
    framer: Framer,
    who: Who,
    size: Size,
    /// For [`Who::Chosen`], and the track that is taken for that person.
    pub photo: Option<Embedding>,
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
        let (framer, (photo, chosen, cropper, cropped)) = (Framer::new(&settings)?, Default::default());
        Ok(Self {
            framer,
            who: settings.who,
            size,
            photo,
            chosen,
            source_has_cuts: true,
            has_shown: false,
            cropper,
            cropped,
        })
    }

    pub(crate) fn aim(&mut self, frame: &Frame, Search { found, people, .. }: &Search<'_>) -> Crop {
        if let Some((photo, (people, _))) = self.photo.as_ref().zip(people.as_ref()) {
            self.chosen = people.find(photo, self.chosen);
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
            Who::Chosen if !self.has_shown => Some(Note::NeverRecognised),
            Who::At { .. } if !self.has_shown => Some(Note::NobodyThere),
            _ => None,
        }
    }
}
