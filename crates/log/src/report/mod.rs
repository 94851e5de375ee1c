//! One self-contained HTML page about a log. It has no scripts, and asks for nothing from outside.

mod chart;
mod figures;
mod spread;
mod summary;
mod timeline;
mod words;

use std::cmp::Reverse;

use anyhow::Result;
use html_escape::encode_text;

use self::figures::Shown;
use self::summary::Summary;
use self::words::{clock, count, duration, milliseconds};
use crate::Record;

/// How every page begins.
pub const OPENING: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"faceswarm\">\n";
/// The most tracks that are drawn, and that are listed. The longest are chosen.
const MAX_DRAWN: usize = 40;
const MAX_LISTED: usize = 500;
/// The colours of style.css.
const COLOURS: usize = 8;

/// The page about a log that is called `name`.
pub fn page(name: &str, records: impl Iterator<Item = Result<Record>>) -> Result<String> {
    let summary = &Summary::of(records)?;
    let title = encode_text(
        summary.run.as_ref().map(|run| &*run.source).filter(|source| !source.is_empty()).unwrap_or(name),
    );
    let mut body = format!(
        "<header><p>faceswarm report</p><h1>{title}</h1><p>{}</p></header>\n",
        encode_text(&particulars(summary, name))
    );
    body.extend(
        notices(summary).iter().map(|notice| format!("<p class=\"notice\">{}</p>\n", encode_text(notice))),
    );
    if summary.frames > 0 {
        body += &tiles(summary);
        if summary.faces > 0 {
            body += &about_faces(summary);
        }
        body += &about_speed(summary);
    }
    Ok(format!(
        "{OPENING}<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title} · faceswarm</title>\n<style>\n{}</style>\n<main>\n{body}</main>\n</html>\n",
        include_str!("style.css")
    ))
}

fn particulars(summary: &Summary, name: &str) -> String {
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

fn notices(summary: &Summary) -> Vec<String> {
    let Summary { runs, ends, frames, faces, damaged, gap_count, .. } = *summary;
    let notices = [
        (frames == 0, "The log holds no frames.".to_owned()),
        (frames > 0 && faces == 0, "No face was found.".to_owned()),
        (runs == 0, "The log has no header line. If it is CSV, it leaves out every frame without a face, and so do these figures.".to_owned()),
        (runs > 1, format!("The log joins {runs} runs, shown one after another. A track is named run/id.")),
        (ends < runs, "The log has no end line: the run was killed, or is still going.".to_owned()),
        (summary.error.is_some(), format!("The run failed: {}", summary.error.as_deref().unwrap_or_default())),
        (gap_count > 0, format!("Times that the camera stopped delivering: {}. The gaps are shaded red.", count(gap_count))),
        (damaged > 0, format!("Frames or pictures that could not be decoded: {}.", count(damaged))),
    ];
    notices.into_iter().filter_map(|(applies, notice)| applies.then_some(notice)).collect()
}

fn tiles(summary: &Summary) -> String {
    let per_second = |amount: f64| if summary.seconds > 0.0 { amount / summary.seconds } else { 0.0 };
    let occupied = format!("{:.0}%", 100.0 * per_second(summary.seconds_with_faces));
    let mut tiles = if summary.of_pictures {
        vec![("Pictures", count(summary.frames)), ("Faces", count(summary.faces)), ("With a face", occupied)]
    } else {
        vec![
            ("Length", duration(summary.timeline.end - summary.timeline.start)),
            ("Tracks", count((summary.tracks.len() + summary.forgotten) as u64)),
            ("Someone in view", occupied),
            ("Frames", count(summary.frames)),
            ("Frame rate", format!("{:.1} fps", per_second(summary.frames as f64))),
        ]
    };
    tiles.extend((summary.ends > 0 && !summary.of_pictures).then(|| ("Dropped", count(summary.dropped))));
    let tiles: String =
        tiles.iter().map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>")).collect();
    format!("<dl class=\"tiles\">{tiles}</dl>\n")
}

fn section(heading: &str, caption: &str, content: &str) -> String {
    format!("<section><h2>{heading}</h2><p>{caption}</p>\n{content}</section>\n")
}

fn about_faces(summary: &Summary) -> String {
    let mut ranked: Vec<_> = summary.tracks.iter().collect();
    ranked.sort_unstable_by_key(|&(key, track)| {
        (Reverse(((track.seconds * 1e3).round() as u64, track.frames)), key)
    });
    let mut listed: Vec<_> = (ranked.into_iter().take(MAX_LISTED).enumerate())
        .map(|(rank, (&(run, id), track))| Shown {
            name: if summary.runs > 1 { format!("{run}/{id}") } else { id.to_string() },
            colour: format!("c{}", rank % COLOURS),
            track,
        })
        .collect();
    let all = summary.tracks.len() + summary.forgotten;
    let selection = |most: usize| {
        if all > most {
            format!(" These are the longest {most} of {}.", count(all as u64))
        } else {
            String::new()
        }
    };
    let times =
        section("Time per track", &format!("Longest first.{}", selection(MAX_LISTED)), &track_table(&listed));
    let heat = section(
        "Where faces were",
        "A heat map of face centres over the frame.",
        &figures::heat_map(summary),
    );
    listed.truncate(MAX_DRAWN);
    listed.sort_by(|one, other| one.track.first.total_cmp(&other.track.first));

    let mut sections = String::new();
    if !listed.is_empty() {
        let caption = format!(
            "One row a track. Someone who leaves and comes back gets a new track.{}",
            selection(MAX_DRAWN)
        );
        sections += &section("Who was present when", &caption, &figures::presence(summary, &listed));
    }
    let along = if summary.of_pictures { " The pictures run from left to right." } else { "" };
    sections += &section(
        "Faces in view",
        &format!("The line is the mean, and the shading the most at once.{along}"),
        &figures::crowd(summary),
    );
    sections += &format!("<div class=\"pair\">{}{heat}</div>\n", if listed.is_empty() { "" } else { &times });
    let lines =
        if listed.is_empty() { "" } else { " A line is a track's mean, and the shading covers every face." };
    sections
        + &section("Roll", &format!("Tilt, clockwise on screen.{lines}"), &figures::roll(summary, &listed))
}

fn track_table(tracks: &[Shown<'_>]) -> String {
    let longest = tracks.first().map_or(0.0, |shown| shown.track.seconds).max(f64::MIN_POSITIVE);
    let row = |Shown { name, colour, track }: &Shown<'_>| {
        format!(
            "<tr><th>{name}<td>{}<td class=\"bar\"><i class=\"{colour}\" style=\"width:{:.0}%\"></i><td>{}<td>{}<td>{:.0} px<td>{:.2}\n",
            duration(track.seconds),
            100.0 * track.seconds / longest,
            clock(track.first, true),
            clock(track.last, true),
            track.size.mean().unwrap_or(0.0),
            track.score.mean().unwrap_or(0.0),
        )
    };
    format!(
        "<div class=\"scroll tracks\" tabindex=\"0\"><table><thead><tr><th>Track<th>In view<td><th>From<th>To<th>Size<th>Score<tbody>\n{}</table></div>",
        tracks.iter().map(row).collect::<String>()
    )
}

fn about_speed(summary: &Summary) -> String {
    let timings = [
        ("Search", &summary.search),
        ("Arrival to log", &summary.latency),
        ("Arrival to window", &summary.window_latency),
    ];
    let rows = timings.into_iter().enumerate().filter_map(|(colour, (name, spread))| {
        let values = [
            spread.total.mean()?,
            spread.percentile(50),
            spread.percentile(95),
            spread.percentile(99),
            spread.total.most.into(),
        ];
        Some(format!(
            "<tr><th><i class=\"key c{colour}\"></i>{name}<td>{}\n",
            values.map(milliseconds).join("<td>")
        ))
    });
    let table = format!(
        "<div class=\"scroll\"><table class=\"timings\"><thead><tr><td><th>Mean<th>Median<th>95%<th>99%<th>Longest<tbody>\n{}</table></div>",
        rows.collect::<String>()
    );
    let latency = section("Latency", "Mean milliseconds per frame.", &(figures::latency(summary) + &table));
    if summary.of_pictures {
        return latency;
    }
    section("Frame rate", "Frames processed per second of the source.", &figures::frame_rate(summary))
        + &latency
}
