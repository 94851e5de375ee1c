//! A comparison in plain words, for the terminal and the page alike.

use super::results::Comparison;
use super::row::{Ratio, Row};
use super::scans::ENOUGH_FRAMES;

pub(super) const HEADINGS: [&str; 5] = ["Search", "ms a frame", "places scored", "µs a place", "faces found"];
/// Each row that is shown, with its name and what it does.
const SEARCHES: [[&str; 3]; 6] = [
    ["swarm-warm", "Tracking", "starts from the last frame"],
    ["swarm-cold", "Cold swarm", "starts afresh on each frame"],
    ["published-warm", "Published, warm", "one face, by an SVM"],
    ["published-cold", "Published, cold", "the same afresh"],
    ["coarse-grid", "Coarse grid", "scans in long steps"],
    ["exhaustive", "Full scan", "every place, size and tilt"],
];

/// A table of the searches, and what it comes to.
pub fn verdict(comparison: &Comparison) -> String {
    let line = |[name, time, places, each, found]: [String; 5]| {
        format!("{name:42}{time:>11}{places:>15}{each:>12}{found:>13}\n")
    };
    let table: String =
        [HEADINGS.map(String::from)].into_iter().chain(comparison.cells()).map(line).collect();
    let paragraphs: String =
        comparison.findings().iter().map(|words| format!("\n{}\n", textwrap::fill(words, 93))).collect();
    table + &paragraphs
}

impl Comparison {
    /// Each with its name and what it does.
    pub(super) fn shown(&self) -> impl Iterator<Item = (&Row, [&'static str; 2])> {
        SEARCHES.into_iter().filter_map(|[search, name, deed]| Some((self.row(search)?, [name, deed])))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = [String; 5]> {
        self.shown().map(|(row, [name, deed])| {
            let (ms, places) = (1e3 / row.fps, row.evaluations);
            [
                format!("{name}: {deed}"),
                format!("{ms:.2}"),
                format!("{places:.0}"),
                format!("{:.1}", micros_a_place(row)),
                self.found(row),
            ]
        })
    }

    pub(super) fn found(&self, row: &Row) -> String {
        let all = self.scan_faces;
        row.agreement.map_or("-".into(), |share| format!("{:.0} of {all}", share * all as f64))
    }

    /// A paragraph each.
    pub(super) fn findings(&self) -> Vec<String> {
        let mut said = Vec::from_iter(self.evidence());
        said.extend(self.against("exhaustive").map(|both| format!("Against the full scan, {both}.")));
        said.push(match self.against("coarse-grid").zip(self.row("coarse-grid").and_then(|grid| grid.coarseness)) {
            Some((both, coarseness)) => format!(
                "Against the coarse grid, {both}. That is the fairer rival: the coarsest scan that finds as many faces as \
                 the cold swarm. Its steps are {coarseness} times the full scan's."
            ),
            None => "No coarse grid was tried, since there was no face that both searches found.".into(),
        });
        if let (Some(published), Some(cold), Some(scan)) =
            (&self.published, self.row("swarm-cold"), self.row("coarse-grid").or(self.row("exhaustive")))
        {
            said.push(format!(
                "A place is one position, size and tilt that is scored, and places differ in cost. A grid cuts out each one and runs \
                 a network on it, in {:.1} µs. Most of the cold swarm's are cells of one small network's pass over the picture, \
                 which share their work, and its places average {:.1} µs. So a grid can score fewer places and still be slower.",
                micros_a_place(scan),
                micros_a_place(cold),
            ));
            said.push(format!(
                "The published swarm (Marami and Tefas) finds one face at a time, tilted by up to {}°. Its own full scan \
                 would score {} places a frame; `--model paper` runs that.",
                published.max_roll, published.scan_evaluations,
            ));
        }
        said
    }

    fn evidence(&self) -> Option<String> {
        let (scanned, all) = (self.row("exhaustive")?.frames, self.row("swarm-warm")?.frames);
        let (faces, frames) = (self.scan_faces, self.scan_frames_with_faces);
        let caution = if frames < ENOUGH_FRAMES { " That is too few frames to rely on." } else { "" };
        Some(format!(
            "The scans are slow, so they ran on {scanned} of {all} frames. Faces are counted there, against the full scan's: \
             {faces} in {frames} frames.{caution} The brackets give the range over the scanned frames."
        ))
    }

    fn against(&self, rival: &str) -> Option<String> {
        let speed_of =
            |search| self.ratios.iter().find(|it| (it.search, it.against) == (search, rival)).map(speed);
        Some(format!(
            "tracking is {}, and the cold swarm is {}",
            speed_of("swarm-warm")?,
            speed_of("swarm-cold")?
        ))
    }
}

fn micros_a_place(row: &Row) -> f64 {
    1e6 / row.fps / row.evaluations
}

/// Timings do not bear more than two figures.
pub(super) fn two_figures(value: f64) -> String {
    let exponent = value.log10().floor();
    let unit = 10_f64.powf(exponent - 1.0);
    format!("{:.*}", (1.0 - exponent).clamp(0.0, 6.0) as usize, (value / unit).round() * unit)
}

fn speed(&Ratio { times, spread: [least, most], .. }: &Ratio) -> String {
    let range = |least, most| format!("({} to {})", two_figures(least), two_figures(most));
    match times {
        1.1.. => format!("{} times as fast {}", two_figures(times), range(least, most)),
        0.9.. => format!("about as fast {}", range(least, most)),
        _ => format!(
            "slower, taking {} times as long {}",
            two_figures(1.0 / times),
            range(1.0 / most, 1.0 / least)
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_says_so_when_the_swarm_loses() {
        let words = |times, spread| speed(&Ratio { search: "", against: "", times, spread });
        assert_eq!(words(2468.0, [987.0, 3333.0]), "2500 times as fast (990 to 3300)");
        assert_eq!(words(1.0, [0.75, 1.26]), "about as fast (0.75 to 1.3)");
        assert_eq!(words(0.4, [0.25, 0.5]), "slower, taking 2.5 times as long (2.0 to 4.0)");
    }
}
