//! One file's part of the review page.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use faceswarm_core::Pose;
use faceswarm_sinks::crop::upright_crop;
use faceswarm_sources::{Source, SourceOptions, SourceSpec};
use image::imageops;
use maud::{Markup, html};

use crate::covering::Covering;
use crate::edits::Mark;
use crate::survey::{Doubt, Survey};
use crate::thumbnail::jpeg;

const MOST_DOUBTS: usize = 24;
const MOST_SCENES: usize = 6;
const SCENE_SIDE: u32 = 640;
/// A doubt's picture is this many of its sizes wide, and so many pixels.
const DOUBT_SIZES: f32 = 4.0;
const DOUBT_SIDE: u32 = 200;

pub(crate) struct Section<'a> {
    pub source: &'a Path,
    pub target: &'a Path,
    pub is_video: bool,
    pub summary: &'a str,
    pub remarks: &'a [String],
    pub covering: Covering<'a>,
    pub survey: &'a Survey,
    pub doubts: &'a [Doubt],
    pub portraits: &'a BTreeMap<u64, Vec<u8>>,
}

/// JPEGs of the copy: around each doubt, and of some whole frames, by their numbers.
#[derive(Default)]
struct Pictures {
    doubts: BTreeMap<usize, Vec<u8>>,
    scenes: Vec<(u64, Vec<u8>)>,
}

impl Section<'_> {
    pub(super) fn markup(&self) -> Markup {
        let (mut pictures, when) = (Pictures::default(), |frame| self.clock(frame));
        let outcome = self.read_copy(&mut pictures);
        html! {
            section {
                h2 { (self.source.display()) " → " (self.target.display()) }
                ul {
                    li { (self.summary) }
                    @for remark in self.remarks { li { (remark) } }
                    @for region in self.covering.regions { li { "also covered: " (region) } }
                }
                @if let Err(error) = outcome { p.warning { "The copy cannot be shown: " (error) } }
                h3 { "Doubts (" (self.doubts.len()) ")" }
                @if self.doubts.len() > MOST_DOUBTS { p { "These are the likeliest leaks. The editor leads through them all." } }
                div.doubts {
                    @for (&number, picture) in &pictures.doubts {
                        @let Doubt { kind, frame, .. } = self.doubts[number];
                        figure { div { img src=(address(picture)) alt=""; } figcaption { strong { (kind.title()) } " " (when(frame)) br; (kind.question()) } }
                    }
                }
                h3 { "The result" }
                div.scenes {
                    @for (frame, picture) in &pictures.scenes {
                        figure { img src=(address(picture)) alt="A frame of the copy"; figcaption { (when(*frame)) } }
                    }
                }
                details {
                    summary { "Track numbers of the clear faces (" (self.portraits.len()) ")" }
                    div.tracks { @for (&id, portrait) in self.portraits { (self.track(id, portrait)) } }
                }
            }
        }
    }

    fn read_copy(&self, Pictures { doubts, scenes }: &mut Pictures) -> Result<()> {
        let spec = if self.is_video { SourceSpec::Video } else { SourceSpec::Pictures };
        let mut copy = Source::open(&spec(self.target.into()), SourceOptions::default(), drop)?;
        let every = self.survey.times.len().div_ceil(MOST_SCENES) as u64;
        while let Some(frame) = copy.next_frame()? {
            let rgb = std::cell::LazyCell::new(|| frame.to_rgb());
            for (number, doubt) in
                self.doubts.iter().enumerate().take(MOST_DOUBTS).filter(|(_, it)| it.frame == frame.number)
            {
                let around = Pose { size: DOUBT_SIZES * doubt.pose.size, roll: 0.0, ..doubt.pose };
                doubts.insert(number, jpeg(&upright_crop(&rgb, around, DOUBT_SIDE)));
            }
            if frame.number % every == every / 2 {
                let longer = rgb.width().max(rgb.height()).max(SCENE_SIDE);
                let [width, height] =
                    [rgb.width(), rgb.height()].map(|side| (side * SCENE_SIDE / longer).max(1));
                scenes.push((frame.number, jpeg(&imageops::thumbnail(&*rgb, width, height))));
            }
        }
        Ok(())
    }

    fn track(&self, id: u64, portrait: &[u8]) -> Markup {
        let [first, last] = self.survey.tracks.get(&id).map_or([0; 2], |track| track.frames);
        let shown = (first..=last)
            .filter(|&frame| self.covering.mark(Some(id), frame) != Mark::Hidden)
            .count() as u64;
        let likeness = self.covering.decisions.0.get(&id).and_then(|decision| decision.likeness.as_ref());
        html! {
            figure.track.spared[shown > 0] {
                img src=(address(portrait)) alt=(format!("Track {id}"));
                figcaption {
                    strong { "Track " (id) } ": "
                    @if shown == 0 { "hidden" } @else if shown > last - first { "spared" } @else { "spared in part" }
                    @if let Some((who, similarity)) = likeness { (format!("; similarity {similarity:.2} to {who}")) }
                    @if self.is_video { br; (self.clock(first)) "–" (self.clock(last)) }
                }
            }
        }
    }

    /// Nothing for a photo.
    fn clock(&self, frame: u64) -> String {
        let hundredths = (100.0 * self.survey.shown(frame)[0]).round() as u64;
        let time = format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
        if self.is_video { time } else { String::new() }
    }
}

fn address(jpeg: &[u8]) -> String {
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}
