//! How the runs of one log follow one another: in time, and in their numbers.

use jiff::Timestamp;

use crate::{FrameRecord, Numbers, RunRecord};

/// A camera's run may seem to start this many seconds before the last one ended, as clocks drift and are set.
const OVERLAP: f64 = 60.0;

#[derive(Debug, Default)]
pub(super) struct Runs {
    /// Header lines so far. A CSV log has none.
    pub headers: u64,
    /// How often the tracks and persons have been numbered from the start. A run that was appended goes on counting.
    pub numberings: u64,
    /// The time of day at time 0, as long as every run is a camera's and they are in order.
    pub origin: Option<Timestamp>,
    /// Added to a frame's time.
    pub offset: f64,
    highest: Numbers,
    last_frame: Option<u64>,
    /// A run whose first frame is yet to come: its time of day, and whether it may be the last one's next file.
    beginning: Option<(Option<Timestamp>, bool)>,
}

impl Runs {
    pub fn begin(&mut self, run: &RunRecord) {
        let is_past_ours =
            |after: Numbers| after.id >= self.highest.id && after.person >= self.highest.person;
        let counts_on = self.numberings > 0 && (run.is_from_rows || run.after.is_some_and(is_past_ours));
        if !counts_on {
            (self.numberings, self.highest) = (self.numberings + 1, Numbers::default());
        }
        self.headers += u64::from(!run.is_from_rows);
        self.beginning =
            Some((run.started.parse().ok().filter(|_| run.live), counts_on && !run.is_from_rows));
    }

    /// `end` is when the frames so far ended. Gives whether the program was started again just before this one.
    pub fn enter(&mut self, frame: &FrameRecord, end: f64) -> bool {
        self.highest.cover(frame);
        let last_frame = self.last_frame.replace(frame.frame);
        let Some((started, may_go_on)) = self.beginning.take() else { return false };
        let Some(last_frame) = last_frame else {
            self.origin = started;
            return false;
        };
        let since =
            started.zip(self.origin).map(|(started, origin)| started.duration_since(origin).as_secs_f64());
        let since = since.filter(|since| since + frame.time >= end - OVERLAP);
        (self.origin, self.offset) =
            (since.and(self.origin), since.unwrap_or(f64::MIN).max(end - frame.time));
        !(may_go_on && frame.frame > last_frame)
    }
}
