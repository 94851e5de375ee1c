//! What is covered in one file, once the search's faces have met the user's wishes.

use faceswarm_core::{CoverStyle, Face};
use faceswarm_log::{FaceRecord, FrameRecord};

use crate::edits::{Bounds, DrawnBox, Edits, Mark};
use crate::keep::Decisions;
use crate::paint::Painting;
use crate::region::Region;

#[derive(Clone, Copy)]
pub(crate) struct Covering<'a> {
    pub style: CoverStyle,
    pub regions: &'a [Region],
    pub decisions: &'a Decisions,
    pub edits: &'a Edits,
    /// The file's number in the edits.
    pub input: u32,
}

impl Covering<'_> {
    pub fn mark(&self, track: Option<u64>, frame: u64) -> Mark {
        let Some(track) = track else { return Mark::Hidden };
        match (self.edits.marks.get(&track), self.decisions.0.get(&track)) {
            (Some(&mark), _) => mark,
            // What is spared by its number alone may be no face.
            (None, Some(decision)) if decision.spared.iter().any(|frames| frames.contains(&frame)) => {
                if decision.likeness.is_some() {
                    Mark::Spared
                } else {
                    Mark::NotAFace
                }
            }
            _ => Mark::Hidden,
        }
    }

    pub fn boxes(&self) -> impl Iterator<Item = (u64, &DrawnBox)> {
        self.edits.boxes.iter().map(|(&id, drawn)| (id, drawn)).filter(|(_, drawn)| drawn.input == self.input)
    }

    /// For a frame that is `shown` from one time until another.
    pub fn painting(
        &self,
        &FrameRecord { frame, width, height, ref faces, .. }: &FrameRecord,
        shown: [f64; 2],
    ) -> Painting {
        let marked =
            |mark| faces.iter().filter(move |face| self.mark(face.id, frame) == mark).map(FaceRecord::face);
        let typed = self.regions.iter().filter_map(|region| region.bounds_in([width, height], shown));
        let within =
            |bounds: &Bounds| std::array::from_fn(|n| bounds[n].clamp(-0.5, [width, height][n % 2] as f32));
        let drawn = self.boxes().filter_map(|(_, drawn)| drawn.bounds.get(&frame)).map(within);
        // A user has seen that it is a face, however faint. Where it was only followed it may be elsewhere.
        let is_there = |face: &Face| {
            face.is_sure() || !face.followed && face.id.is_some_and(|id| self.edits.marks.contains_key(&id))
        };
        Painting {
            style: self.style,
            size: [width, height],
            hidden: marked(Mark::Hidden).collect(),
            spared: marked(Mark::Spared).filter(is_there).collect(),
            regions: typed.chain(drawn).collect(),
        }
    }
}
