//! What is known about one frame.

use std::sync::Arc;
use std::time::Instant;

use faceswarm_core::Face;
use faceswarm_core::people::Split;

#[derive(Debug, Default)]
pub struct Findings {
    /// The faces that are reported, and then the other places to hide.
    pub places: Vec<Face>,
    pub reported: usize,
    /// Places that were nearly hidden.
    pub near_misses: Vec<Face>,
    pub is_new_shot: bool,
    pub splits: Vec<Split>,
    /// Of those tracks that have one, by their ids.
    pub names: Vec<(u64, Arc<str>)>,
    pub evaluations: u64,
    pub search_ms: f32,
}

impl Findings {
    pub const NONE: &'static Self = &Self {
        places: Vec::new(),
        reported: 0,
        near_misses: Vec::new(),
        is_new_shot: false,
        splits: Vec::new(),
        names: Vec::new(),
        evaluations: 0,
        search_ms: 0.0,
    };

    pub fn faces(&self) -> &[Face] {
        &self.places[..self.reported]
    }

    pub fn unreported(&self) -> &[Face] {
        &self.places[self.reported..]
    }

    pub fn name_of(&self, face: &Face) -> Option<&str> {
        self.names.iter().find(|(id, _)| face.id == Some(*id)).map(|(_, name)| &**name)
    }

    pub fn report(&mut self, faces: impl IntoIterator<Item = Face>) {
        for face in faces {
            self.places.insert(self.reported, face);
            self.reported += 1;
        }
    }

    /// They are still hidden.
    pub fn unreport(&mut self, is_unwanted: impl Fn(&Face) -> bool) {
        let faces = &mut self.places[..self.reported];
        faces.sort_by_key(&is_unwanted);
        self.reported = faces.partition_point(|face| !is_unwanted(face));
    }

    /// Counts the time of `work` as search.
    pub fn timing(&mut self, work: impl FnOnce(&mut Self)) {
        let started = Instant::now();
        work(self);
        self.search_ms += started.elapsed().as_secs_f32() * 1e3;
    }

    /// Keeps the buffers.
    pub fn clear(&mut self) {
        self.copy_from(Self::NONE);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.places.clone_from(&other.places);
        self.near_misses.clone_from(&other.near_misses);
        self.splits.clone_from(&other.splits);
        self.names.clone_from(&other.names);
        (self.reported, self.is_new_shot) = (other.reported, other.is_new_shot);
        (self.evaluations, self.search_ms) = (other.evaluations, other.search_ms);
    }
}
