//! The page's text and tables, in order.

use maud::{Markup, PreEscaped, html};

use super::angles::Angle;
use super::figures::{self, SERIES_STYLES, SOURCE_STYLE};
use super::format::{count, duration, milliseconds};
use super::pace::pace;
use super::people::Someone;
use super::rows::{self, Row};
use super::summary::LogSummary;
use super::visits;

/// How every page begins, in every release.
pub const OPENING: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"faceswarm\">\n";

pub(super) fn page(
    name: &str,
    summary: &LogSummary,
    everyone: &[Someone],
    listed: &[Row<'_>],
    notices: &[String],
) -> Markup {
    let source = summary.run.as_ref().map(|run| &*run.source).filter(|source| !source.is_empty());
    let title = source.unwrap_or(name);
    html! {
        (PreEscaped(OPENING))
        meta name="viewport" content="width=device-width, initial-scale=1";
        meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
        title { (title) " · faceswarm" }
        style { (PreEscaped(include_str!("style.css"))) }
        main.named[summary.has_names] {
            header { p { "faceswarm report" } h1 { (title) } p { (subtitle(summary, name)) } }
            @for notice in notices { p.notice { (notice) } }
            @if summary.frames > 0 {
                (tiles(summary, everyone))
                @if summary.faces > 0 { (about_faces(summary, everyone, listed)) }
                (about_speed(summary))
            }
        }
        (PreEscaped("\n</html>\n"))
    }
}

fn subtitle(summary: &LogSummary, name: &str) -> String {
    let mut parts = vec![format!("Log {name}")];
    if let (width @ 1.., height) = summary.frame_size
        && !summary.of_pictures
    {
        parts.push(format!("{width}×{height}"));
    }
    if let Some(run) = &summary.run {
        parts.extend(
            (!run.started.is_empty())
                .then(|| format!("started {}", run.started.replace('T', " ").replace('Z', " UTC"))),
        );
        parts.extend((!run.version.is_empty()).then(|| format!("version {}", run.version)));
        let settings = run.settings.iter().filter(|(_, value)| !value.is_null());
        parts.extend(settings.map(|(key, value)| {
            format!("{key} {}", value.as_str().map_or(value.to_string(), str::to_owned))
        }));
    }
    parts.join(" · ")
}

pub(super) fn notices(summary: &LogSummary) -> Vec<String> {
    let LogSummary { frames, faces, gap_count, omitted_tracks, has_persons, .. } = *summary;
    let runs = summary.runs.numberings;
    let mut notices = applying([
        (frames == 0, "The log holds no frames.".to_owned()),
        (frames > 0 && faces == 0, "No face was found.".to_owned()),
        (!summary.has_every_frame(), "The log has no header line. If it is CSV, it leaves out every frame without a face, and so do these figures.".to_owned()),
        (runs > 1, format!("The log joins {runs} runs, shown one after another. A track is named run/id.")),
        (gap_count > 0, format!("Times that no frames came: {}. The gaps are shaded red.", count(gap_count))),
        (has_persons && omitted_tracks > 0, format!("The {} briefest tracks are left out of the people's figures. A report that ends in .csv has them all.", count(omitted_tracks as u64))),
    ]);
    notices.extend(run_notices(summary));
    notices
}

/// What the run did not get to see.
pub(super) fn run_notices(summary: &LogSummary) -> Vec<String> {
    let LogSummary { ends, damaged, .. } = *summary;
    let runs = summary.runs.headers;
    applying([
        (
            ends < runs && runs == 1,
            "The log has no end line: the run was killed, or is still going.".to_owned(),
        ),
        (
            ends < runs && runs > 1,
            format!(
                "Runs with no end line, which were killed or are still going: {} of {runs}.",
                runs.saturating_sub(ends)
            ),
        ),
        (
            summary.error.is_some(),
            format!("The run failed: {}", summary.error.as_deref().unwrap_or_default()),
        ),
        (damaged > 0, format!("Frames or pictures that could not be decoded: {}.", count(damaged))),
    ])
}

fn applying(notices: impl IntoIterator<Item = (bool, String)>) -> Vec<String> {
    notices.into_iter().filter_map(|(applies, notice)| applies.then_some(notice)).collect()
}

fn tiles(summary: &LogSummary, everyone: &[Someone]) -> Markup {
    let per_second = |amount: f64| if summary.seconds > 0.0 { amount / summary.seconds } else { 0.0 };
    let occupied = format!("{:.0}%", 100.0 * per_second(summary.seconds_with_faces));
    let mut tiles = if summary.of_pictures {
        vec![("Pictures", count(summary.frames)), ("Faces", count(summary.faces)), ("With a face", occupied)]
    } else {
        vec![
            ("Length", duration(summary.timeline.end - summary.timeline.start)),
            ("Tracks", count(summary.track_count() as u64)),
            ("Someone in view", occupied),
            ("Frames", count(summary.frames)),
            ("Frame rate", format!("{:.1} fps", per_second(summary.frames as f64))),
        ]
    };
    if summary.has_persons && !summary.of_pictures {
        tiles.insert(
            1,
            (
                "People",
                count(
                    everyone
                        .iter()
                        .filter(|who| who.total.person.is_some() || who.total.name.is_some())
                        .count() as u64,
                ),
            ),
        );
    }
    tiles.extend(
        (summary.has_every_frame() && !summary.of_pictures).then(|| ("Dropped", count(summary.dropped))),
    );
    tiles.extend(pace(summary).map(|pace| ("Kept up", pace.verdict.to_owned())));
    html! { dl.tiles { @for (name, value) in tiles { div { dt { (name) } dd { (value) } } } } }
}

fn section(heading: &str, caption: &str, content: Markup) -> Markup {
    html! { section { h2 { (heading) } p { (caption) } (content) } }
}

fn about_faces(summary: &LogSummary, everyone: &[Someone], listed: &[Row<'_>]) -> Markup {
    let drawn = rows::drawn(listed);
    let selection = |shown: usize| match everyone.len() + summary.omitted_tracks {
        all if all > shown => format!(" These are the longest {shown} of {}.", count(all as u64)),
        _ => String::new(),
    };
    let (kind, rows) = match summary.has_persons {
        true => (
            "person",
            "One row a person, in their colour in the annotated video. A row marked # is a track that was too brief or unclear to be known.",
        ),
        false => (
            "track",
            "One row a track, in its colour in the annotated video. Someone who leaves and comes back gets a new track, unless the run has --people.",
        ),
    };
    let along = if summary.of_pictures { " The pictures run from left to right." } else { "" };
    let lines = if drawn.is_empty() {
        String::new()
    } else {
        format!(" A line is a {kind}'s mean, and the shading covers every face.")
    };
    html! {
        @if !drawn.is_empty() {
            (section("Who was present when", &format!("{rows}{}", selection(drawn.len())), figures::presence(summary, &drawn)))
            @let (caption, table) = visits::table(summary, everyone);
            (section("Visits", &caption, table))
        }
        (section("Faces in view", &format!("The line is the mean, and the shading the most at once.{along}"), figures::face_count(summary)))
        div.pair {
            @if !listed.is_empty() {
                (section(&format!("Time per {kind}"), &format!("Longest first.{}", selection(listed.len())), time_table(listed, summary)))
            }
            (section("Where faces were", "A heat map of face centres over the frame.", figures::heat_map(summary)))
        }
        @for angle in Angle::ALL {
            @let (heading, meaning) = match angle {
                Angle::Yaw => ("Head direction: yaw", "Above 0 the nose turns to the right of the picture."),
                Angle::Pitch => ("Head direction: pitch", "Above 0 the nose rises."),
                Angle::Roll => ("Roll", "Tilt, clockwise on screen."),
            };
            @if let Some(chart) = figures::angle(summary, angle, &drawn) {
                (section(heading, &format!("{meaning}{lines}"), chart))
            }
        }
    }
}

fn time_table(rows: &[Row<'_>], summary: &LogSummary) -> Markup {
    let LogSummary { has_persons, ref times, .. } = *summary;
    let longest = rows.first().map_or(0.0, |listed| listed.who.total.seconds).max(f64::MIN_POSITIVE);
    html! {
        div.scroll.tracks tabindex="0" {
            table {
                thead { tr {
                    th { @if has_persons { "Person" } @else { "Track" } }
                    th { "In view" } td.share {} th { "From" } th { "To" }
                    @if has_persons { th { "Visits" } th { "Tracks" } } @else { th { "Size" } th { "Score" } }
                } }
                tbody {
                    @for listed in rows {
                        @let (Row { name, thumbnail, who }, track) = (listed, &listed.who.total);
                        tr {
                            th {
                                @if let Some(thumbnail) = thumbnail { img src=(thumbnail) alt=(format!("The face of {}", listed.title())); }
                                i.key style=(listed.style()) {}
                                (name)
                            }
                            td { (duration(track.seconds)) }
                            td.share { i style=(format!("{};width:{:.0}%", listed.style(), 100.0 * track.seconds / longest)) {} }
                            td { (times.moment(track.first)) }
                            td { (times.moment(track.last)) }
                            @if has_persons {
                                td { (count(track.visits.len() as u64)) }
                                td { (count(who.ids.len() as u64)) }
                            } @else {
                                td { (format!("{:.0} px", track.size.mean().unwrap_or(0.0))) }
                                td { (format!("{:.2}", track.score.mean().unwrap_or(0.0))) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn about_speed(summary: &LogSummary) -> Markup {
    html! {
        @if let Some(pace) = pace(summary) {
            (section("Frame rate", "Frames per second of the source.", html! {
                p.verdict { (pace.reasons) }
                (figures::frame_rate(summary))
                p { i.key style=(SERIES_STYLES[0]) {} "Processed" i.key style=(SOURCE_STYLE) {} "Offered by the source" }
            }))
        }
        @if let Some(chart) = figures::places_scored(summary) {
            (section("Places scored", "A place is one position, size and tilt that the search looked at. The line is a frame's mean, and the shading its most. A new shot or a lost face costs many, and a followed face few.", chart))
        }
        (section("Latency", "Mean milliseconds per frame.", html! { (figures::latency(summary)) (latency_table(summary)) }))
    }
}

fn latency_table(summary: &LogSummary) -> Markup {
    let timings = [
        ("Search", &summary.search),
        ("Arrival to log", &summary.latency),
        ("Arrival to window", &summary.window_latency),
    ];
    html! {
        div.scroll {
            table {
                thead { tr { td {} @for heading in ["Mean", "Median", "95%", "99%", "Longest"] { th { (heading) } } } }
                tbody {
                    @for ((name, histogram), style) in timings.into_iter().zip(SERIES_STYLES) {
                        @if let Some(mean) = histogram.total.mean() {
                            tr {
                                th { i.key style=(style) {} (name) }
                                td { (milliseconds(mean)) }
                                @for percent in [50, 95, 99] { td { (milliseconds(histogram.percentile(percent))) } }
                                td { (milliseconds(histogram.total.most.into())) }
                            }
                        }
                    }
                }
            }
        }
    }
}
