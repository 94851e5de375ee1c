//! The page's charts.

use super::chart::Chart;
use super::spread::Mean;
use super::summary::{HEAT_SIDE, Summary, Track};
use super::timeline::{ROLL_STEP, Slice};
use super::words::{clock, count};

/// A track as the page shows it.
pub(super) struct Shown<'a> {
    pub name: String,
    /// A class of style.css.
    pub colour: String,
    pub track: &'a Track,
}

fn filled(summary: &Summary) -> impl Iterator<Item = (usize, &Slice)> {
    summary.timeline.slices.iter().enumerate().filter(|(_, slice)| slice.frames > 0)
}

fn greatest(values: impl Iterator<Item = (usize, f64)>) -> f64 {
    values.map(|(_, value)| value).fold(0.0, f64::max)
}

/// One lane a track, filled where it was in view.
pub(super) fn presence(summary: &Summary, tracks: &[Shown<'_>]) -> String {
    let (timeline, lanes) = (&summary.timeline, tracks.len() as f64);
    let mut chart = Chart::new(summary, lanes * if lanes > 12.0 { 15.0 } else { 26.0 }, [lanes, 0.0]);
    for (Shown { name, colour, track }, lane) in tracks.iter().zip((0..).map(f64::from)) {
        chart.label(lane + 0.5, name);
        for stays in track.stays.chunk_by(|one, next| timeline.joins(one.slice, next.slice)) {
            let from = timeline.start_of(stays[0].slice).max(track.first);
            let to = timeline.start_of(stays[stays.len() - 1].slice + 1).min(track.last);
            let tip = format!("Track {name}: {} to {}", clock(from, true), clock(to, true));
            chart.block(&format!("fill {colour}"), [from, to], [lane + 0.18, lane + 0.82], &tip);
        }
    }
    chart.finish("When each track was in view")
}

pub(super) fn crowd(summary: &Summary) -> String {
    let most = || filled(summary).map(|(index, slice)| (index, f64::from(slice.faces.most)));
    let mut chart = Chart::from_zero(summary, 80.0, greatest(most()), 1.0);
    chart.columns("band", most().map(|(index, most)| (index, [0.0, most])));
    chart.line(
        "c0",
        filled(summary).filter_map(|(index, slice)| Some((index, slice.faces.mean()?))),
        f64::MAX,
    );
    chart.finish("How many faces were in view")
}

pub(super) fn roll(summary: &Summary, tracks: &[Shown<'_>]) -> String {
    let angle = |bit: u32| f64::from(bit as f32 * ROLL_STEP - 180.0);
    let seen = filled(summary).fold(0, |seen, (_, slice)| seen | slice.rolls);
    let reach = angle(u128::BITS - seen.leading_zeros()).max(-angle(seen.trailing_zeros()));
    let reach = [30.0, 60.0, 90.0].into_iter().find(|&limit| reach <= limit).unwrap_or(180.0);
    let mut chart = Chart::new(summary, 200.0, [-reach, reach]);
    for value in [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| share * reach) {
        chart.rule(value, &format!("{value}°").replace('-', "−"));
    }
    let stretches = |(index, slice): (usize, &Slice)| {
        let mut rest = slice.rolls;
        std::iter::from_fn(move || {
            let low = (rest != 0).then(|| rest.trailing_zeros())?;
            let high = low + (rest >> low).trailing_ones();
            rest = rest >> high << high;
            Some((index, [angle(low), angle(high)]))
        })
    };
    chart.columns(if tracks.is_empty() { "fill c0" } else { "band" }, filled(summary).flat_map(stretches));
    for Shown { colour, track, .. } in tracks {
        let degrees = |[sin, cos]: [f32; 2]| f64::from(sin.atan2(cos).to_degrees());
        chart.line(colour, track.stays.iter().map(|stay| (stay.slice, degrees(stay.heading))), 180.0);
    }
    chart.finish("The tilt of each face over time")
}

pub(super) fn frame_rate(summary: &Summary) -> String {
    let timed = || filled(summary).filter(|(_, slice)| slice.seconds > 0.0);
    let rates = || timed().map(|(index, slice)| (index, slice.frames as f64 / slice.seconds));
    let mut chart = Chart::from_zero(summary, 110.0, 1.05 * greatest(rates()), 0.1);
    chart.line("c0", rates(), f64::MAX);
    chart.finish("Frames processed each second")
}

/// The timings that a log may hold, in the order of their colours.
pub(super) const TIMINGS: [fn(&Slice) -> Mean; 3] =
    [|slice| slice.search, |slice| slice.latency, |slice| slice.window_latency];

pub(super) fn latency(summary: &Summary) -> String {
    let means = |timing: fn(&Slice) -> Mean| {
        filled(summary).filter_map(move |(index, slice)| Some((index, timing(slice).mean()?)))
    };
    let mut chart = Chart::from_zero(summary, 160.0, greatest(TIMINGS.into_iter().flat_map(means)), 0.01);
    for (colour, timing) in TIMINGS.into_iter().enumerate().rev() {
        chart.line(&format!("c{colour}"), means(timing), f64::MAX);
    }
    chart.finish("Milliseconds per frame")
}

/// The frame, darker where face centres lay more often.
pub(super) fn heat_map(summary: &Summary) -> String {
    let most = summary.heat.iter().copied().max().unwrap_or(0) as f64;
    let cell = |(index, &faces): (usize, &u64)| {
        // The square root keeps passers-by visible beside someone who sat still.
        let (x, y, opacity) =
            (index % HEAT_SIDE, index / HEAT_SIDE, 0.08 + 0.92 * (faces as f64 / most).sqrt());
        format!(r#"<path d="M{x} {y}h1v1h-1z" opacity="{opacity:.2}"><title>{}</title></path>"#, count(faces))
    };
    let cells: String = summary.heat.iter().enumerate().filter(|(_, faces)| **faces > 0).map(cell).collect();
    let (width, height) = summary.frame_size;
    let shape = if summary.of_pictures || height == 0 {
        4.0 / 3.0
    } else {
        (f64::from(width) / f64::from(height)).clamp(0.4, 4.0)
    };
    format!(
        r#"<svg class="heat" style="aspect-ratio:{shape:.3}" viewBox="0 0 {HEAT_SIDE} {HEAT_SIDE}" preserveAspectRatio="none" role="img" aria-label="Where in the frame faces were">{cells}</svg>"#
    )
}
