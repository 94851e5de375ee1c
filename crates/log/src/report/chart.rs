//! SVG charts that share one time axis.
//!
//! A chart is as wide as the page gives it. Its shapes lie in an inner picture that stretches, and its
//! labels outside that, placed by percentages, so that they stay readable at any width.

use maud::{Markup, html};

use super::summary::LogSummary;

/// The inner picture's units across. Down, a unit is a pixel.
const WIDTH: f64 = 1000.0;
const DAY: f64 = 86_400.0;

pub(super) struct Chart<'a> {
    summary: &'a LogSummary,
    height: f64,
    /// The values at the bottom and the top.
    range: [f64; 2],
    shapes: Vec<Markup>,
    labels: Vec<Markup>,
}

impl<'a> Chart<'a> {
    /// An empty plot with its time axis and the log's gaps.
    pub fn new(summary: &'a LogSummary, height: f64, range: [f64; 2]) -> Self {
        let mut chart = Self { summary, height, range, shapes: Vec::new(), labels: Vec::new() };
        chart.time_axis();
        for gap in &summary.gaps {
            let times = [gap.start, gap.end.unwrap_or(gap.start)];
            chart.block("gap", None, times, range, &format!("No frames: {}", gap.reason));
        }
        chart
    }

    /// A plot from 0 to a round number at or above `most`, ruled in steps of at least `least_step`.
    pub fn from_zero(summary: &'a LogSummary, height: f64, most: f64, least_step: f64) -> Self {
        let step = round_step(most.min(1e9) / 4.0).max(least_step);
        let steps = (most.min(1e9) / step - 0.01).ceil().max(1.0);
        let mut chart = Self::new(summary, height, [0.0, steps * step]);
        let places = (-step.log10().floor()).max(0.0) as usize;
        for value in (0..=steps as u32).map(|tick| f64::from(tick) * step) {
            chart.rule(value, &format!("{value:.places$}"));
        }
        chart
    }

    fn time_axis(&mut self) {
        let (start, span) = (self.summary.timeline.start, self.span());
        let (times, seconds) = (&self.summary.times, [0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 15.0, 30.0]);
        let minutes = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 180.0, 360.0, 720.0];
        let step = match seconds
            .into_iter()
            .chain(minutes.map(|minutes| 60.0 * minutes))
            .find(|step| span / step <= 10.0)
        {
            _ if self.summary.of_pictures => round_step(span / 10.0).max(1.0),
            Some(step) => step,
            None => DAY * round_step(span / DAY / 10.0).max(1.0),
        };
        let shift = times.since_midnight();
        for tick in 0..=10 {
            let time = (((start + shift) / step).ceil() + f64::from(tick)) * step - shift;
            if time > start + span {
                break;
            }
            let label = if self.summary.of_pictures { format!("{time}") } else { times.tick(time, step) };
            let (x, height) = (self.x(time), self.height);
            self.shapes.push(html! { path.grid d=(format!("M{x:.1} 0V{height}")) {} });
            // A narrow page has room for every other label, or every third if they are long.
            let every = if label.len() > 5 { 3 } else { 2 };
            self.labels.push(html! {
                text.time.minor[tick % every != 0] x=(format!("{:.2}%", 100.0 * x / WIDTH)) y=(height + 18.0) { (label) }
            });
        }
    }

    /// A labelled line across the plot.
    pub fn rule(&mut self, value: f64, label: &str) {
        self.shapes.push(html! { path.grid d=(format!("M0 {:.1}H{WIDTH}", self.y(value))) {} });
        self.label(value, label, 0.0);
    }

    /// Text that ends `indent` pixels further left than usual.
    pub fn label(&mut self, value: f64, label: &str, indent: f64) {
        self.labels.push(
            html! { text.value x=(-6.0 - indent) y=(format!("{:.1}", self.y(value) + 4.0)) { (label) } },
        );
    }

    /// A square picture just left of the plot.
    pub fn picture(&mut self, value: f64, address: &str, side: f64) {
        let top = format!("{:.1}", self.y(value) - side / 2.0);
        self.labels
            .push(html! { image href=(address) x=(-2.0 - side) y=(top) width=(side) height=(side) {} });
    }

    /// A rectangle that shows `tip` when pointed at.
    pub fn block(
        &mut self,
        class: &str,
        style: Option<String>,
        times: [f64; 2],
        values: [f64; 2],
        tip: &str,
    ) {
        self.shapes.push(
            html! { path class=(class) style=[style] d=(self.outline(times, values)) { title { (tip) } } },
        );
    }

    /// Many rectangles as one shape, each as wide as a slice's frames lasted, and between two values.
    pub fn columns(&mut self, class: &str, columns: impl Iterator<Item = (usize, [f64; 2])>) {
        let timeline = &self.summary.timeline;
        let times = |slice: usize| {
            let start = timeline.start_of(slice);
            [start, start + timeline.slices[slice].seconds.max(timeline.width)]
        };
        let outlines: String = columns.map(|(slice, values)| self.outline(times(slice), values)).collect();
        self.shapes.push(html! { path class=(class) d=(outlines) {} });
    }

    /// A line through a value for each slice, broken where slices are missing or it jumps by more than `leap`.
    pub fn line(&mut self, style: &str, points: impl Iterator<Item = (usize, f64)>, leap: f64) {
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
        self.shapes.push(html! { path.line style=(style) d=(path) {} });
    }

    /// Tracks have the colours of the annotated video, which need its dark background.
    pub fn finish(self, description: &str, has_tracks: bool) -> Markup {
        html! {
            div.chart {
                svg height=(self.height) role="img" aria-label=(description) {
                    svg.dark[has_tracks] viewBox=(format!("0 0 {WIDTH} {}", self.height)) preserveAspectRatio="none" {
                        @if has_tracks { rect width="100%" height="100%" {} }
                        @for shape in self.shapes { (shape) }
                    }
                    @for label in self.labels { (label) }
                }
            }
        }
    }

    fn outline(&self, [from, to]: [f64; 2], [low, high]: [f64; 2]) -> String {
        let (left, right) = (self.x(from), self.x(to).max(self.x(from) + 1.0));
        format!("M{left:.1} {:.1}H{right:.1}V{:.1}H{left:.1}z", self.y(low), self.y(high))
    }

    fn span(&self) -> f64 {
        (self.summary.timeline.end - self.summary.timeline.start).max(self.summary.timeline.width)
    }

    fn x(&self, time: f64) -> f64 {
        WIDTH * ((time - self.summary.timeline.start) / self.span()).clamp(0.0, 1.0)
    }

    fn y(&self, value: f64) -> f64 {
        let [bottom, top] = self.range;
        self.height * ((top - value) / (top - bottom)).clamp(0.0, 1.0)
    }
}

/// The least of 1, 2 and 5 times a power of ten that is `rough` or more.
fn round_step(rough: f64) -> f64 {
    let unit = 10f64.powf(rough.max(1e-6).log10().floor());
    unit * [1.0, 2.0, 5.0].into_iter().find(|times| unit * times >= rough).unwrap_or(10.0)
}
