//! A comparison in plain words.

use std::fmt::{self, Write};

use super::row::Row;

/// A table of the searches, and what it comes to.
pub fn verdict(rows: &[Row], scan_faces: usize) -> Result<String, fmt::Error> {
    let row = |search: &str| rows.iter().find(|row| row.search == search);
    let mut out =
        format!("{:44}{:>13}{:>16}{:>13}\n", "Search", "ms a frame", "places scored", "faces found");
    for (search, label) in [
        ("swarm-warm", "Tracking: starts from the last frame"),
        ("swarm-cold", "Cold swarm: starts afresh on each frame"),
        ("coarse-grid", "Coarse grid: scans in long steps"),
        ("exhaustive", "Full scan: every place, size and tilt"),
    ] {
        let Some(Row { fps, evaluations, agreement, .. }) = row(search) else { continue };
        let found =
            agreement.map_or("-".into(), |share| format!("{:.0} of {scan_faces}", share * scan_faces as f64));
        writeln!(out, "{label:44}{:13.2}{evaluations:16.0}{found:>13}", 1e3 / fps)?;
    }
    let (Some(warm), Some(cold), Some(scan)) = (row("swarm-warm"), row("swarm-cold"), row("exhaustive"))
    else {
        return Ok(out);
    };
    let both = |rival: &Row| {
        format!("tracking is {}, and the cold swarm is {}", speed(warm, rival), speed(cold, rival))
    };
    let frames = if scan.frames == 1 { "1 frame".into() } else { format!("{} frames", scan.frames) };
    writeln!(
        out,
        "\nThe scans are slow, so they ran on {frames} of {}. Faces are counted there, against the full scan's.",
        warm.frames
    )?;
    writeln!(out, "\nAgainst the full scan, {}.", both(scan))?;
    match row("coarse-grid") {
        Some(grid @ Row { coarseness: Some(coarseness), .. }) => {
            writeln!(out, "Against the coarse grid, {}.", both(grid))?;
            writeln!(
                out,
                "That is the fairer rival: the coarsest scan that finds as many faces as the cold swarm."
            )?;
            writeln!(out, "Its steps are {coarseness} times the full scan's.")?;
        }
        _ => writeln!(out, "No coarse grid was tried, since there was no face that both searches found.")?,
    }
    Ok(out)
}

fn speed(own: &Row, rival: &Row) -> String {
    // Timings do not bear more than two figures.
    let figure = |times: f64| {
        let unit = 10_f64.powf(times.log10().floor() - 1.0);
        format!("{:.*}", usize::from(times < 9.95), (times / unit).round() * unit)
    };
    match own.fps / rival.fps {
        times @ 1.1.. => format!("{} times as fast", figure(times)),
        0.9.. => "about as fast".into(),
        times => format!("slower, taking {} times as long", figure(1.0 / times)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(search: &'static str, fps: f64, agreement: f64) -> Row {
        let (agreement, coarseness) = (Some(agreement), Some(3.0));
        Row {
            search,
            fps,
            p50_ms: 0.0,
            p90_ms: 0.0,
            p99_ms: 0.0,
            evaluations: 9.0,
            frames: 2,
            agreement,
            coarseness,
        }
    }

    #[test]
    fn it_says_so_when_the_swarm_loses() {
        let rows = [
            row("swarm-warm", 1234.0, 1.0),
            row("swarm-cold", 40.0, 0.8333),
            row("coarse-grid", 100.0, 1.0),
            row("exhaustive", 0.5, 1.0),
        ];
        let text = verdict(&rows, 6).unwrap();
        for words in [
            "5 of 6",
            "full scan, tracking is 2500 times as fast, and the cold swarm is 80 times as fast.",
            "coarse grid, tracking is 12 times as fast, and the cold swarm is slower, taking 2.5 times as long.",
        ] {
            assert!(text.contains(words), "{text}");
        }
    }
}
