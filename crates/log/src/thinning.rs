//! Which frames a thinned log keeps: one now and then, and those on either side of a change in who is in view.
//! So each frame that is left out has the same faces as the line before and the line after, and times stay exact.

use super::record::{FaceRecord, FrameRecord};

/// Allows for the rounding of the log's times.
const SLACK: f64 = 1e-5;

/// Whether so many seconds from one frame to the next are a gap that no line marks, as when a machine has slept.
pub(super) fn is_jump(seconds: f64, usual: f64) -> bool {
    usual > 0.0 && seconds > (10.0 * usual).max(2.0)
}

pub(super) struct Thinning {
    every: f64,
    /// The latest frame, and whether it is in the log.
    last: Option<(FrameRecord, bool)>,
    due: f64,
    /// Seconds between the last two frames.
    step: f64,
}

impl Thinning {
    pub fn new(every: f64) -> Self {
        Self { every, last: None, due: 0.0, step: 0.0 }
    }

    /// The lines to write now.
    pub fn pass(&mut self, frame: &FrameRecord) -> impl Iterator<Item = FrameRecord> + use<> {
        let step = self.last.as_ref().map_or(0.0, |(last, _)| frame.time - last.time);
        let is_break = is_jump(step, std::mem::replace(&mut self.step, step)) || frame.cut;
        let is_change = is_break || self.last.as_ref().is_none_or(|(last, _)| !has_same_faces(last, frame));
        let before = if is_change { self.flush() } else { None };
        let left_out = self.last.as_ref().filter(|(_, is_logged)| !is_logged);
        let frame =
            FrameRecord { unlogged: left_out.map_or(0, |(last, _)| last.unlogged + 1), ..frame.clone() };
        let line = (is_change || frame.time >= self.due).then(|| frame.clone());
        if line.is_some() {
            self.due = frame.time + self.every - SLACK;
        }
        self.last = Some((frame, line.is_some()));
        before.into_iter().chain(line)
    }

    /// The latest frame, if it was left out. The next will be written, whatever it shows.
    pub fn flush(&mut self) -> Option<FrameRecord> {
        self.last.take().and_then(|(last, is_logged)| (!is_logged).then_some(last))
    }
}

fn has_same_faces(one: &FrameRecord, other: &FrameRecord) -> bool {
    let is_in_other = |face: &FaceRecord| {
        other.faces.iter().any(|it| (it.id, it.person, &it.name) == (face.id, face.person, &face.name))
    };
    one.faces.len() == other.faces.len() && one.faces.iter().all(is_in_other)
}
