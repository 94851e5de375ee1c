//! Moments as the page gives them: times of day for a camera, and otherwise the time into the recording.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::format::clock;

#[derive(Debug, Default)]
pub(super) struct Times {
    /// When the recording's time was 0, in this machine's zone.
    origin: Option<ZonedDateTime>,
    spans_days: bool,
}

impl Times {
    pub fn new(origin: Option<Timestamp>, [start, end]: [f64; 2]) -> Self {
        let times = Self {
            origin: origin.map(|origin| origin.to_zoned_datetime(TimeZone::system())),
            spans_days: false,
        };
        let [first, last] = [start, end].map(|seconds| times.at(seconds).map(|moment| moment.date()));
        Self { spans_days: first != last, ..times }
    }

    pub fn moment(&self, seconds: f64) -> String {
        let form = if self.spans_days { "%b\u{a0}%-d %T" } else { "%T" };
        self.at(seconds).map_or_else(|| clock(seconds, true), |moment| moment.strftime(form).to_string())
    }

    /// For an axis that has one every `step` seconds.
    pub fn tick(&self, seconds: f64, step: f64) -> String {
        // Rounding must not make it fall just short.
        let Some(moment) = self.at(seconds + 1e-3) else { return clock(seconds, step < 1.0) };
        let form = match step {
            _ if step >= 86_400.0
                || self.spans_days && step >= 60.0 && (moment.hour(), moment.minute()) == (0, 0) =>
            {
                "%b %-d"
            }
            60.0.. => "%R",
            1.0.. => "%T",
            _ => "%T%.1f",
        };
        moment.strftime(form).to_string()
    }

    /// What to add to a time so that round times of day are round numbers.
    pub fn since_midnight(&self) -> f64 {
        self.origin
            .as_ref()
            .map_or(0.0, |origin| origin.time().duration_since(jiff::civil::Time::MIN).as_secs_f64())
    }

    /// The first day and the zone, if the times are of day.
    pub fn explanation(&self, start: f64) -> Option<String> {
        Some(self.at(start)?.strftime("Times are of day, in %Z, from %A %-d %B %Y.").to_string())
    }

    fn at(&self, seconds: f64) -> Option<ZonedDateTime> {
        self.origin.as_ref()?.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?).ok()
    }
}
