//! Numbers as people read them.

/// A moment in the recording: `4:05`, `2:04:05`, or with `tenths`, `4:05.3`.
pub(super) fn clock(seconds: f64, tenths: bool) -> String {
    let in_tenths = if tenths { (seconds * 10.0).round() } else { seconds.round() * 10.0 } as u64;
    let (hours, minutes, seconds) = (in_tenths / 36000, in_tenths / 600 % 60, in_tenths / 10 % 60);
    let whole = if hours > 0 {
        format!("{hours}:{minutes:02}:{seconds:02}")
    } else {
        format!("{minutes}:{seconds:02}")
    };
    if tenths { format!("{whole}.{}", in_tenths % 10) } else { whole }
}

/// A length of time: `9.5 s`, `4 min 5 s` or `2 h 4 min`.
pub(super) fn duration(seconds: f64) -> String {
    let (whole, minutes) = (seconds.round() as u64, (seconds / 60.0).round() as u64);
    match whole {
        ..60 => format!("{seconds:.1} s"),
        60..3600 => format!("{} min {} s", whole / 60, whole % 60),
        _ => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}

/// Milliseconds to about three figures.
pub(super) fn milliseconds(ms: f64) -> String {
    let places = if ms < 10.0 { 2 } else { usize::from(ms < 100.0) };
    format!("{ms:.places$} ms")
}

/// A count with its thousands apart.
pub(super) fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_minutes_and_hours() {
        assert_eq!(
            [clock(59.97, true), clock(3599.6, false), clock(245.31, true)],
            ["1:00.0", "1:00:00", "4:05.3"]
        );
        assert_eq!([9.54, 59.99, 28799.97].map(duration), ["9.5 s", "1 min 0 s", "8 h 0 min"]);
    }
}
