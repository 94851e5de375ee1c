//! SVG charts that share one time axis.

use std::fmt::Write;

use super::summary::Summary;
use super::words::clock;

const WIDTH: f64 = 1000.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 24.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 26.0;

pub(super) struct Chart<'a> {
    summary: &'a Summary,
    height: f64,
    /// The values at the bottom and the top.
    range: [f64; 2],
    marks: String,
}

impl<'a> Chart<'a> {
    /// An empty plot with its time axis and the log's gaps.
    pub fn new(summary: &'a Summary, height: f64, range: [f64; 2]) -> Self {
        let mut chart = Self { summary, height, range, marks: String::new() };
        let (start, span) = (summary.timeline.start, chart.span());
        let clock_steps =
            [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0];
        let step = match clock_steps.into_iter().find(|step| span / step <= 10.0) {
            _ if summary.of_pictures => round_step(span / 10.0).max(1.0),
            Some(step) => step,
            None => 3600.0 * round_step(span / 36000.0).max(1.0),
        };
        for time in (0..=10)
            .map(|tick| ((start / step).ceil() + f64::from(tick)) * step)
            .filter(|&time| time <= start + span)
        {
            let label = if summary.of_pictures { format!("{time}") } else { clock(time, step < 1.0) };
            let (x, foot) = (chart.x(time), TOP + height);
            chart.draw(format_args!(
                r#"<path class="grid" d="M{x:.1} {TOP}V{foot}"/><text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#,
                foot + 18.0
            ));
        }
        for gap in &summary.gaps {
            let times = [gap.start, gap.end.unwrap_or(gap.start)];
            chart.block("gap", times, range, &format!("No frames: {}", gap.reason));
        }
        chart
    }

    /// A plot from 0 to a round number at or above `most`, ruled in steps of at least `least_step`.
    pub fn from_zero(summary: &'a Summary, height: f64, most: f64, least_step: f64) -> Self {
        let step = round_step(most.min(1e9) / 4.0).max(least_step);
        let steps = (most.min(1e9) / step - 0.01).ceil().max(1.0);
        let mut chart = Self::new(summary, height, [0.0, steps * step]);
        let places = (-step.log10().floor()).max(0.0) as usize;
        for value in (0..=steps as u32).map(|tick| f64::from(tick) * step) {
            chart.rule(value, &format!("{value:.places$}"));
        }
        chart
    }

    /// A labelled line across the plot.
    pub fn rule(&mut self, value: f64, label: &str) {
        let y = self.y(value);
        self.draw(format_args!(r#"<path class="grid" d="M{LEFT} {y:.1}H{}"/>"#, WIDTH - RIGHT));
        self.label(value, label);
    }

    pub fn label(&mut self, value: f64, label: &str) {
        let y = self.y(value) + 4.0;
        self.draw(format_args!(r#"<text x="{}" y="{y:.1}" text-anchor="end">{label}</text>"#, LEFT - 8.0));
    }

    /// A rectangle, never too thin to see, that shows `tip` when pointed at.
    pub fn block(&mut self, class: &str, times: [f64; 2], values: [f64; 2], tip: &str) {
        let (outline, tip) = (self.outline(times, values), html_escape::encode_text(tip));
        self.draw(format_args!(r#"<path class="{class}" d="{outline}"><title>{tip}</title></path>"#));
    }

    /// Many rectangles as one shape, each a slice wide and between two values.
    pub fn columns(&mut self, class: &str, columns: impl Iterator<Item = (usize, [f64; 2])>) {
        let times = |slice| [slice, slice + 1].map(|edge| self.summary.timeline.start_of(edge));
        let outlines: String = columns.map(|(slice, values)| self.outline(times(slice), values)).collect();
        self.draw(format_args!(r#"<path class="{class}" d="{outlines}"/>"#));
    }

    /// A line through a value for each slice, broken where slices are missing or it jumps by more than `leap`.
    pub fn line(&mut self, class: &str, points: impl Iterator<Item = (usize, f64)>, leap: f64) {
        let timeline = &self.summary.timeline;
        let (mut path, mut last) = (String::new(), None::<(usize, f64)>);
        for (slice, value) in points {
            let (x, y) = (self.x(timeline.start_of(slice) + timeline.width / 2.0), self.y(value));
            let joined = last
                .is_some_and(|(before, was)| timeline.joins(before, slice) && (value - was).abs() <= leap);
            // A stroke of no length shows a lone point as a dot.
            path += &if joined { format!("L{x:.1} {y:.1}") } else { format!("M{x:.1} {y:.1}h0") };
            last = Some((slice, value));
        }
        self.draw(format_args!(r#"<path class="line {class}" d="{path}"/>"#));
    }

    pub fn finish(self, description: &str) -> String {
        let height = TOP + self.height + BOTTOM;
        format!(
            r#"<div class="scroll"><svg class="chart" viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{description}">{}</svg></div>"#,
            self.marks
        )
    }

    fn outline(&self, [from, to]: [f64; 2], [low, high]: [f64; 2]) -> String {
        let (left, right) = (self.x(from), self.x(to).max(self.x(from) + 1.0));
        format!("M{left:.1} {:.1}H{right:.1}V{:.1}H{left:.1}z", self.y(low), self.y(high))
    }

    fn draw(&mut self, mark: std::fmt::Arguments<'_>) {
        self.marks.write_fmt(mark).expect("a String takes any text");
    }

    fn span(&self) -> f64 {
        (self.summary.timeline.end - self.summary.timeline.start).max(self.summary.timeline.width)
    }

    fn x(&self, time: f64) -> f64 {
        LEFT + (WIDTH - LEFT - RIGHT) * ((time - self.summary.timeline.start) / self.span()).clamp(0.0, 1.0)
    }

    fn y(&self, value: f64) -> f64 {
        let [bottom, top] = self.range;
        TOP + self.height * ((top - value) / (top - bottom)).clamp(0.0, 1.0)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is `rough` or more.
fn round_step(rough: f64) -> f64 {
    let unit = 10f64.powf(rough.max(1e-6).log10().floor());
    unit * [1.0, 2.0, 5.0].into_iter().find(|times| unit * times >= rough).unwrap_or(10.0)
}
