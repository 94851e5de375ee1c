//! Reading the inputs once, for all that the editor needs of their pixels.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use faceswarm_core::identity::measure;
use faceswarm_core::{Embedding, Face, IdentityModel, Recogniser};
use faceswarm_sinks::best_frames::BestFrames;
use faceswarm_sources::Frame;

use super::previews::Previews;
use crate::covering::Covering;
use crate::edits::Edits;
use crate::first_pass::Watcher;
use crate::keep::Decisions;
use crate::redactor::{Read, Redactor};
use crate::survey::Survey;

pub(super) struct Opened {
    pub name: String,
    pub is_video: bool,
    pub decisions: Decisions,
    pub survey: Survey,
    pub first_preview: usize,
}

/// The inputs so far, by their numbers in the log.
pub struct Opening {
    pub(super) inputs: BTreeMap<u32, Opened>,
    pub(super) previews: Previews,
    /// Of each sure track's best frame.
    pub(super) vectors: BTreeMap<u64, Embedding>,
    pub(super) recogniser: Recogniser,
    best: BestFrames<(u64, Embedding)>,
}

impl Opening {
    pub fn new(identity: &IdentityModel) -> Result<Self> {
        let (recogniser, (inputs, vectors, best)) = (Recogniser::new(identity), Default::default());
        Ok(Self { inputs, previews: Previews::new()?, vectors, recogniser, best })
    }

    /// `redactor` replays the log of the edits file.
    pub fn add(&mut self, redactor: &mut Redactor<'_>, source: &Path, target: &Path) -> Result<()> {
        let first_preview = self.previews.len();
        let read = redactor.read(source, target, Some(self));
        self.vectors.extend(self.best.finish());
        let Read { medium, mut searched, decisions, input } = read?;
        let (options, edits) = (redactor.options, &Edits::default());
        searched.count_people(&Covering {
            style: options.style,
            regions: &options.regions,
            decisions: &decisions,
            edits,
            input,
        })?;
        let (name, is_video) = (source.display().to_string(), medium.is_video());
        self.inputs.entry(input).or_insert(Opened {
            name,
            is_video,
            decisions,
            survey: searched.survey,
            first_preview,
        });
        Ok(())
    }
}

impl Watcher for Opening {
    fn watch(&mut self, frame: &Frame, faces: &[Face]) -> Result<()> {
        let sure: Vec<_> = faces.iter().copied().filter(Face::is_sure).collect();
        let vector =
            |face: &Face| (face.id.unwrap_or(0), measure(&mut self.recogniser, frame.view(), face).embedding);
        self.vectors.extend(self.best.update(frame, &sure, vector));
        self.previews.push(frame)
    }
}
