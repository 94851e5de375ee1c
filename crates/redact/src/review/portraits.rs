//! A picture of each sure track, taken during the first pass.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use anyhow::Result;
use faceswarm_core::Face;
use faceswarm_sinks::best_frames::BestFrames;
use faceswarm_sources::Frame;

use crate::first_pass::Watcher;
use crate::thumbnail;

#[derive(Default)]
pub(crate) struct Portraits {
    open: BestFrames<(u64, Vec<u8>)>,
    done: BTreeMap<u64, Vec<u8>>,
}

impl Watcher for Portraits {
    fn watch(&mut self, frame: &Frame, faces: &[Face]) -> Result<()> {
        let (rgb, sure) =
            (LazyCell::new(|| frame.to_rgb()), Vec::from_iter(faces.iter().copied().filter(Face::is_sure)));
        self.done.extend(
            self.open
                .update(frame, &sure, |face| (face.id.unwrap_or(0), thumbnail::portrait(&rgb, &face.pose))),
        );
        Ok(())
    }
}

impl Portraits {
    /// As JPEGs, by track.
    pub fn finish(mut self) -> BTreeMap<u64, Vec<u8>> {
        self.done.extend(self.open.finish());
        self.done
    }
}
