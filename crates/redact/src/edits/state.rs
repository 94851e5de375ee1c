//! The entries of an edits file, and what they come to.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use faceswarm_log::Replay;
use serde::{Deserialize, Serialize};

/// Left, top, right and bottom.
pub type Bounds = [f32; 4];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Hidden,
    /// It loses its cover, and other covers keep off it.
    Spared,
    /// It loses its cover, but a neighbour's face may lie under it, so other covers stay whole.
    NotAFace,
}

/// An `input` counts the log's files from 0. A span of `frames` includes both ends.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Entry {
    Mark {
        tracks: Vec<u64>,
        mark: Mark,
    },
    /// A box was put down at the frame `anchor`, and carried to the frames from `first` on.
    Place {
        id: u64,
        input: u32,
        anchor: u64,
        first: u64,
        bounds: Vec<Bounds>,
    },
    /// A box keeps only these frames.
    Trim {
        id: u64,
        frames: [u64; 2],
    },
    Remove {
        id: u64,
    },
    /// Takes back the last of the four above that still stands.
    Undo,
    /// These frames were looked at, and the user is now `at` one.
    Look {
        input: u32,
        frames: [u64; 2],
        at: u64,
    },
    Check {
        doubt: String,
    },
    /// A copy with this digest was written.
    Write {
        digest: String,
    },
    /// Every copy was, with these options.
    Export {
        options: String,
    },
}

#[derive(Debug, Clone)]
pub(crate) struct DrawnBox {
    pub input: u32,
    pub bounds: BTreeMap<u64, Bounds>,
    /// The frames in which the user placed it, and those that they have kept it within.
    pub anchors: BTreeSet<u64>,
    pub limits: [u64; 2],
}

impl DrawnBox {
    /// Its first and last frame.
    pub fn frames(&self) -> Option<[u64; 2]> {
        Some([*self.bounds.keys().next()?, *self.bounds.keys().next_back()?])
    }
}

/// What the entries come to.
#[derive(Debug, Clone, Default)]
pub struct Edits {
    standing: Vec<Entry>,
    pub(crate) marks: BTreeMap<u64, Mark>,
    pub(crate) boxes: BTreeMap<u64, DrawnBox>,
    /// For each input, spans that do not touch, in order.
    pub(crate) looked_at: BTreeMap<u32, Vec<[u64; 2]>>,
    /// The input and frame last looked at.
    pub(crate) place: Option<(u32, u64)>,
    pub(crate) checked: BTreeSet<String>,
    pub(crate) written: BTreeSet<String>,
    /// Whether the copies have every correction.
    pub is_exported: bool,
    pub(super) exported_with: String,
}

impl Edits {
    /// Those that have not been undone.
    pub fn count(&self) -> usize {
        self.standing.len()
    }

    /// A correction that does nothing is an error, since its user believes that it did something.
    pub fn check(&self, log: &mut Replay) -> Result<()> {
        if let Some(track) = self.marks.keys().find(|&&track| track > log.last_id) {
            bail!("{} marks track {track}, which it does not have", log.name);
        }
        for (id, drawn) in &self.boxes {
            let has_area =
                drawn.bounds.values().all(|[left, top, right, bottom]| left < right && top < bottom);
            let is_within = drawn.frames().map(|[_, last]| last) <= log.frames.last(drawn.input);
            ensure!(has_area && is_within, "box {id} in {} is on no frame, or has no area", log.name);
        }
        Ok(())
    }

    /// What the next undo takes back.
    pub(crate) fn last(&self) -> Option<&Entry> {
        self.standing.last()
    }

    /// The input and the frames in which a box was last put down, even if it has been removed since.
    pub(crate) fn placing(&self, wanted: u64) -> Option<(u32, [u64; 2])> {
        self.standing.iter().rev().find_map(|entry| match *entry {
            Entry::Place { id, input, first, ref bounds, .. } if id == wanted => {
                Some((input, [first, first.saturating_add(bounds.len().saturating_sub(1) as u64)]))
            }
            _ => None,
        })
    }

    pub(crate) fn take(&mut self, entry: Entry) {
        match entry {
            Entry::Look { input, frames, at } => {
                self.place = Some((input, at));
                join(self.looked_at.entry(input).or_default(), frames);
            }
            Entry::Check { doubt } => drop(self.checked.insert(doubt)),
            Entry::Write { digest } => drop(self.written.insert(digest)),
            Entry::Export { options } => (self.is_exported, self.exported_with) = (true, options),
            Entry::Undo => {
                self.is_exported &= self.standing.pop().is_none();
                (self.marks, self.boxes) = Default::default();
                self.standing.iter().for_each(|entry| apply(entry, &mut self.marks, &mut self.boxes));
            }
            correction => {
                apply(&correction, &mut self.marks, &mut self.boxes);
                self.standing.push(correction);
                self.is_exported = false;
            }
        }
    }
}

fn apply(entry: &Entry, marks: &mut BTreeMap<u64, Mark>, boxes: &mut BTreeMap<u64, DrawnBox>) {
    match *entry {
        Entry::Mark { ref tracks, mark } => marks.extend(tracks.iter().map(|&track| (track, mark))),
        Entry::Place { id, input, anchor, first, ref bounds } => {
            let new =
                DrawnBox { input, bounds: BTreeMap::new(), anchors: BTreeSet::new(), limits: [0, u64::MAX] };
            let drawn = boxes.entry(id).or_insert(new);
            drawn.bounds.extend((first..=u64::MAX).zip(bounds.iter().copied()));
            drawn.anchors.insert(anchor);
        }
        Entry::Trim { id, frames: [first, last] } => {
            let Some(drawn) = boxes.get_mut(&id) else { return };
            drawn.limits = [drawn.limits[0].max(first), drawn.limits[1].min(last)];
            drawn.bounds.retain(|frame, _| (first..=last).contains(frame));
            drawn.anchors.retain(|frame| (first..=last).contains(frame));
        }
        Entry::Remove { id } => drop(boxes.remove(&id)),
        _ => {}
    }
}

fn join(spans: &mut Vec<[u64; 2]>, [mut first, mut last]: [u64; 2]) {
    spans.retain(|&[from, to]| {
        let is_apart = from > last.saturating_add(1) || to.saturating_add(1) < first;
        if !is_apart {
            (first, last) = (first.min(from), last.max(to));
        }
        is_apart
    });
    spans.push([first, last]);
    spans.sort_unstable();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undo_takes_back_corrections_one_by_one_and_nothing_else() {
        let mut edits = Edits::default();
        let look = |frames| Entry::Look { input: 0, frames, at: 7 };
        for entry in [
            Entry::Mark { tracks: vec![4], mark: Mark::Spared },
            Entry::Place { id: 1, input: 0, anchor: 6, first: 5, bounds: vec![[0.0; 4]; 4] },
            look([0, 2]),
            look([6, 9]),
            Entry::Trim { id: 1, frames: [0, 6] },
            look([3, 4]),
            Entry::Export { options: String::new() },
        ] {
            edits.take(entry);
        }
        let state = |edits: &Edits| {
            (edits.marks.len(), edits.boxes.get(&1).and_then(DrawnBox::frames), edits.is_exported)
        };
        assert_eq!(state(&edits), (1, Some([5, 6]), true));
        for expected in [(1, Some([5, 8]), false), (1, None, false), (0, None, false), (0, None, false)] {
            edits.take(Entry::Undo);
            assert_eq!(state(&edits), expected);
        }
        assert_eq!(edits.looked_at[&0], [[0, 4], [6, 9]]);
    }
}
