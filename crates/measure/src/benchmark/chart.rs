//! The page's charts, as SVG that reads from the back of a room.

use maud::{Markup, html};

use super::ascent::Ascent;

const WIDTH: f32 = 960.0;
const HEIGHT: f32 = 440.0;

pub(super) struct Bar {
    pub name: &'static str,
    /// From 0 to 1.
    pub length: f64,
    pub words: String,
    /// The class that colours it.
    pub kind: &'static str,
}

fn chart(label: &str, content: Markup) -> Markup {
    html! { svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label=(label) { (content) } }
}

/// `ticks` are places from 0 to 1, with their words.
pub(super) fn bars(label: &str, bars: &[Bar], ticks: &[(f64, String)]) -> Markup {
    let (left, span, bottom) = (210.0, 600.0, HEIGHT - 40.0);
    let (x, pitch) = (|share: f64| left + span * share as f32, bottom / bars.len() as f32);
    let content = html! {
        @for (share, words) in ticks {
            line.rule x1=(x(*share)) x2=(x(*share)) y1="0" y2=(bottom) {}
            text.quiet x=(x(*share)) y=(bottom + 28.0) text-anchor="middle" { (words) }
        }
        @for (at, Bar { name, length, words, kind }) in bars.iter().enumerate() {
            @let middle = (at as f32 + 0.5) * pitch;
            text x=(left - 14.0) y=(middle + 8.0) text-anchor="end" { (name) }
            rect class=(kind) x=(left) y=(middle - 21.0) width=(x(*length) - left) height="42" rx="4" {}
            text.figure x=(x(*length) + 10.0) y=(middle + 8.0) { (words) }
        }
    };
    chart(label, content)
}

/// The best score against the places scored, which double from point to point.
pub(super) fn lines(
    label: &str,
    Ascent { places, swarm, grid, random }: &Ascent,
    swarm_kind: &str,
) -> Markup {
    let series = [("Random", "random", random), ("Grid", "scan", grid), ("Swarm", swarm_kind, swarm)];
    let scores = || series.iter().flat_map(|(_, _, scores)| scores.iter().flatten().copied());
    let (low, high) = (scores().fold(0.0, f32::min).floor(), scores().fold(1.0, f32::max).ceil());
    let (left, right, top, bottom) = (90.0, WIDTH - 50.0, 50.0, HEIGHT - 70.0);
    let x = |at: usize| left + (right - left) * at as f32 / (places.len() - 1) as f32;
    let y = |score: f32| bottom - (bottom - top) * (score - low) / (high - low);
    let step = ((high - low) / 6.0).ceil() as i32;
    let content = html! {
        @for score in (low as i32..=high as i32).filter(|score| score % step == 0) {
            line.rule x1=(left) x2=(right) y1=(y(score as f32)) y2=(y(score as f32)) {}
            text.quiet x=(left - 12.0) y=(y(score as f32) + 7.0) text-anchor="end" { (score) }
        }
        @for (at, count) in places.iter().enumerate() {
            text.quiet x=(x(at)) y=(bottom + 30.0) text-anchor="middle" {
                @if *count < 1024 { (count) } @else { (count / 1024) "K" }
            }
        }
        text.quiet x=(left.midpoint(right)) y=(HEIGHT - 8.0) text-anchor="middle" { "places scored" }
        text.quiet transform=(format!("translate(24 {}) rotate(-90)", top.midpoint(bottom))) text-anchor="middle" { "best score" }
        @for (at, (name, kind, scores)) in series.iter().enumerate() {
            @let points = Vec::from_iter(scores.iter().enumerate().filter_map(|(at, score)| Some((x(at), y((*score)?)))));
            @let key = left + 170.0 * (series.len() - 1 - at) as f32;
            g class=(kind) {
                polyline points=(points.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect::<String>()) {}
                @for (x, y) in &points { circle cx=(x) cy=(y) r="5" {} }
                polyline points=(format!("{key},16 {},16", key + 40.0)) {}
            }
            text x=(key + 50.0) y="24" { (name) }
        }
    };
    chart(label, content)
}
