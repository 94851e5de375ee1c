//! The page's charts.

use maud::{Markup, html};

use super::angles::Angle;
use super::chart::Chart;
use super::format::count;
use super::rows::Row;
use super::statistics::MeanAndMax;
use super::summary::{HEAT_SIDE, LogSummary};
use super::timeline::Slice;

/// For lines that are not tracks.
pub(super) const SERIES_STYLES: [&str; 3] = ["color:#2f7ed8", "color:#e8871e", "color:#1fa67a"];
pub(super) const SOURCE_STYLE: &str = "color:#9aa4b4";
const THUMBNAIL_PIXELS: f64 = 28.0;

fn filled(summary: &LogSummary) -> impl Iterator<Item = (usize, &Slice)> {
    summary.timeline.slices.iter().enumerate().filter(|(_, slice)| slice.frames > 0)
}

fn greatest(values: impl Iterator<Item = (usize, f64)>) -> f64 {
    values.map(|(_, value)| value).fold(0.0, f64::max)
}

/// One row a person or track, filled where it was in view.
pub(super) fn presence(summary: &LogSummary, tracks: &[&Row<'_>]) -> Markup {
    let (timeline, rows) = (&summary.timeline, tracks.len() as f64);
    let (row_height, indent) = match tracks.iter().any(|listed| listed.thumbnail.is_some()) {
        true => (THUMBNAIL_PIXELS + 2.0, THUMBNAIL_PIXELS),
        false => (if rows > 12.0 { 15.0 } else { 26.0 }, 0.0),
    };
    let mut chart = Chart::new(summary, rows * row_height, [rows, 0.0]);
    for (listed, row) in tracks.iter().zip((0..).map(f64::from)) {
        let (Row { thumbnail, .. }, track) = (listed, &listed.who.total);
        chart.label(row + 0.5, &listed.short_name(), indent);
        if let Some(thumbnail) = thumbnail {
            chart.picture(row + 0.5, thumbnail, THUMBNAIL_PIXELS);
        }
        for slices in track.slices.chunk_by(|one, next| timeline.joins(one.slice, next.slice)) {
            let from = timeline.start_of(slices[0].slice).max(track.first);
            let to = timeline.start_of(slices[slices.len() - 1].slice + 1).min(track.last);
            let tip =
                format!("{}: {} to {}", listed.title(), summary.times.moment(from), summary.times.moment(to));
            chart.block("bar", Some(listed.style()), [from, to], [row + 0.22, row + 0.78], &tip);
        }
    }
    chart.finish("When each was in view", true)
}

pub(super) fn face_count(summary: &LogSummary) -> Markup {
    mean_and_most(summary, 80.0, |slice| slice.faces).finish("How many faces were in view", false)
}

/// `None` for a log that does not say, such as a replay's.
pub(super) fn places_scored(summary: &LogSummary) -> Option<Markup> {
    let chart =
        || mean_and_most(summary, 160.0, |slice| slice.evaluations).finish("Places scored per frame", false);
    filled(summary).any(|(_, slice)| slice.evaluations.most > 0.0).then(chart)
}

fn mean_and_most(summary: &LogSummary, height: f64, count: fn(&Slice) -> MeanAndMax) -> Chart<'_> {
    let most = || filled(summary).map(|(index, slice)| (index, f64::from(count(slice).most)));
    let mut chart = Chart::from_zero(summary, height, greatest(most()), 1.0);
    chart.columns("band", most().map(|(index, most)| (index, [0.0, most])));
    let means = filled(summary).filter_map(|(index, slice)| Some((index, count(slice).mean()?)));
    chart.line(SERIES_STYLES[0], means, f64::MAX);
    chart
}

/// `None` if no face has this angle.
pub(super) fn angle(summary: &LogSummary, angle: Angle, tracks: &[&Row<'_>]) -> Option<Markup> {
    let ranges = || {
        filled(summary)
            .flat_map(|(index, slice)| slice.angles[angle as usize].ranges().map(move |range| (index, range)))
    };
    let widest = ranges().map(|(_, [low, high])| high.max(-low)).reduce(f64::max)?;
    let limit = [30.0, 60.0, 90.0].into_iter().find(|&limit| widest <= limit).unwrap_or(180.0);
    let mut chart = Chart::new(summary, 160.0, [-limit, limit]);
    for value in [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| share * limit) {
        chart.rule(value, &format!("{value}°").replace('-', "−"));
    }
    chart.columns(if tracks.is_empty() { "marks" } else { "band" }, ranges());
    for listed in tracks {
        let means = listed
            .who
            .total
            .slices
            .iter()
            .filter_map(|seen| Some((seen.slice, seen.angles[angle as usize].degrees()?)));
        chart.line(&listed.style(), means, 180.0);
    }
    Some(chart.finish(&format!("{angle:?} of each face over time"), !tracks.is_empty()))
}

pub(super) fn frame_rate(summary: &LogSummary) -> Markup {
    let rates = |frames: fn(&Slice) -> f64| {
        let timed = filled(summary).filter(|(_, slice)| slice.seconds > 0.0);
        timed.map(move |(index, slice)| (index, frames(slice) / slice.seconds))
    };
    let offered = || rates(|slice| slice.source_frames);
    let mut chart = Chart::from_zero(summary, 110.0, 1.05 * greatest(offered()), 0.1);
    chart.line(SOURCE_STYLE, offered(), f64::MAX);
    chart.line(SERIES_STYLES[0], rates(|slice| slice.frames as f64), f64::MAX);
    chart.finish("Frames offered and processed each second", false)
}

pub(super) fn latency(summary: &LogSummary) -> Markup {
    let timings: [fn(&Slice) -> MeanAndMax; 3] =
        [|slice| slice.search, |slice| slice.latency, |slice| slice.window_latency];
    let means = |timing: fn(&Slice) -> MeanAndMax| {
        filled(summary).filter_map(move |(index, slice)| Some((index, timing(slice).mean()?)))
    };
    let mut chart = Chart::from_zero(summary, 160.0, greatest(timings.into_iter().flat_map(means)), 0.01);
    for (style, timing) in SERIES_STYLES.into_iter().zip(timings).rev() {
        chart.line(style, means(timing), f64::MAX);
    }
    chart.finish("Milliseconds per frame", false)
}

/// The frame, darker where face centres lay more often.
pub(super) fn heat_map(summary: &LogSummary) -> Markup {
    let most = summary.heat.iter().copied().max().unwrap_or(0) as f64;
    let (width, height) = summary.frame_size;
    let shape = if summary.of_pictures || height == 0 {
        4.0 / 3.0
    } else {
        (f64::from(width) / f64::from(height)).clamp(0.4, 4.0)
    };
    html! {
        svg.heat style=(format!("aspect-ratio:{shape:.3}")) viewBox=(format!("0 0 {HEAT_SIDE} {HEAT_SIDE}"))
            preserveAspectRatio="none" role="img" aria-label="Where in the frame faces were" {
            @for (index, &faces) in summary.heat.iter().enumerate().filter(|(_, faces)| **faces > 0) {
                // The square root keeps passers-by visible beside someone who sat still.
                @let opacity = 0.08 + 0.92 * (faces as f64 / most).sqrt();
                path d=(format!("M{} {}h1v1h-1z", index % HEAT_SIDE, index / HEAT_SIDE)) opacity=(format!("{opacity:.2}")) {
                    title { (count(faces)) }
                }
            }
        }
    }
}
