//! A comparison as one self-contained page, each panel in the shape of a slide.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::chart::{self, Bar};
use super::results::Comparison;
use super::row::Row;
use super::verdict::{HEADINGS, two_figures};

/// `facts` say where and how it ran, each under its name.
pub fn page(comparison: &Comparison, facts: &[(&str, String)]) -> String {
    let (ours, published) = (comparison.ascent.as_ref(), comparison.published.as_ref());
    let ascents = [
        (ours, "swarm", "Best score against places scored"),
        (
            published.and_then(|it| it.ascent.as_ref()),
            "published",
            "The same for the published swarm and its SVM",
        ),
    ];
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { "Swarm against scan · faceswarm" }
            link rel="icon" href="data:,";
            style { (PreEscaped(include_str!("page.css"))) }
            section { h1 { "A particle swarm against an exhaustive scan" } (table(comparison)) }
            section { h2 { "Time for a frame" } (speed(comparison)) p { "Shorter is faster. Each step of the scale is tenfold." } }
            @if comparison.scan_faces > 0 {
                section {
                    h2 { "Agreement with the full scan" }
                    (agreement(comparison))
                    p { "Of the faces that it found in " (comparison.scan_frames_with_faces) " frames." }
                }
            }
            @for (ascent, kind, title) in ascents {
                @if let Some(ascent) = ascent {
                    section {
                        h2 { (title) }
                        (chart::lines(title, ascent, kind))
                        p { "From cold, with one classifier; the median over the scanned frames. A swarm's line is level once it has stopped." }
                        @if kind == "swarm" && published.is_some() {
                            p { "Ours does not seek the highest score. Any above 0 sends a face to be verified, and its places go to finding every face, however small." }
                        }
                    }
                }
            }
            section.notes {
                h2 { "What it comes to" }
                @for words in comparison.findings() { p { (words) } }
                dl { @for (name, words) in facts { dt { (name) } dd { (words) } } }
            }
        }
    };
    page.into_string()
}

fn table(comparison: &Comparison) -> Markup {
    html! {
        div.wide {
            table {
                tr { @for heading in HEADINGS { th { (heading) } } }
                @for cells in comparison.cells() { tr { @for cell in cells { td { (cell) } } } }
            }
        }
    }
}

/// `measure` gives a row's length and words.
fn bars(comparison: &Comparison, measure: impl Fn(&Row) -> (f64, String)) -> Vec<Bar> {
    let bar = |(row, [name, _]): (&Row, [&'static str; 2])| {
        let kind =
            ["swarm", "published"].into_iter().find(|kind| row.search.starts_with(kind)).unwrap_or("scan");
        let (length, words) = measure(row);
        Bar { name, length, words, kind }
    };
    comparison.shown().map(bar).collect()
}

fn speed(comparison: &Comparison) -> Markup {
    let exponent = |row: &Row| (1e3 / row.fps).log10().clamp(-4.0, 8.0);
    let exponents = || comparison.shown().map(|(row, _)| exponent(row));
    let (low, high) =
        ((exponents().fold(0.0, f64::min) - 0.1).floor(), exponents().fold(1.0, f64::max).ceil());
    let along = |exponent: f64| (exponent - low) / (high - low);
    let tick =
        |power: i32| (along(power.into()), format!("{:.*}", (-power).max(0) as usize, 10_f64.powi(power)));
    let bars = bars(comparison, |row| (along(exponent(row)), format!("{} ms", two_figures(1e3 / row.fps))));
    chart::bars(
        "Milliseconds a frame for each search",
        &bars,
        &Vec::from_iter((low as i32..=high as i32).map(tick)),
    )
}

fn agreement(comparison: &Comparison) -> Markup {
    let bars = bars(comparison, |row| (row.agreement.unwrap_or(0.0), comparison.found(row)));
    let ticks = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| (share, format!("{:.0}%", 100.0 * share)));
    chart::bars("The share of the full scan's faces that each search found", &bars, &ticks)
}
