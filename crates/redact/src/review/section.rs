//! One file's part of the review page.

use std::path::Path;

use faceswarm_core::{Pose, Rect};
use maud::{Markup, html};

use super::notes::{Doubt, Notes, Scene, Track};
use crate::keep::{Fate, Fates};
use crate::region::Region;
use crate::sighting::cover_of;

/// Seconds after a loss that the suggested `--hide` goes on for.
const SUGGESTED_SECONDS: f64 = 2.0;

pub(crate) struct Section<'a> {
    pub source: &'a Path,
    pub target: &'a Path,
    pub is_video: bool,
    pub remarks: &'a [String],
    pub regions: &'a [Region],
    pub fates: &'a Fates,
    pub notes: Notes,
}

impl Section<'_> {
    pub(super) fn markup(&self) -> Markup {
        let Notes { tracks, doubts, unlisted_doubts, scenes, .. } = &self.notes;
        let is_whole = |id: u64| self.spared_share(id, &tracks[&id]) == 1.0;
        let mut doubts: Vec<_> = doubts.iter().filter(|doubt| !is_whole(doubt.id)).collect();
        doubts.sort_by_key(|doubt| !doubt.is_lost);
        let (named, hidden): (Vec<_>, Vec<_>) =
            tracks.iter().partition(|(id, _)| self.fates.0.contains_key(id));
        let (sure, faint): (Vec<_>, Vec<_>) = hidden.into_iter().partition(|(_, track)| track.sure > 0);
        html! {
            section {
                h2 { (self.source.display()) " → " (self.target.display()) }
                ul {
                    @for remark in self.remarks { li { (remark) } }
                    @for region in self.regions { li { "covered by " code { "--hide " (region) } } }
                }
                @if self.is_video {
                    h3 { "Doubtful spans (" (doubts.len() + unlisted_doubts) ")" }
                    @if doubts.is_empty() { p { "No face that was hidden went undetected for long." } }
                    div.scenes { @for doubt in doubts { (self.doubt(doubt)) } }
                    @if *unlisted_doubts > 0 { p.warning { (unlisted_doubts) " later ones are not shown. Review a shorter piece." } }
                }
                (self.tracks("Spared, or like someone who is", &named))
                (self.tracks("Hidden", &sure))
                (self.tracks("Hidden, though perhaps not faces", &faint))
                @if tracks.is_empty() { p.warning { "No face was found." } }
                h3 { "Was anyone missed?" }
                p { "Orange circles are hidden, and green ones spared. Any other face shows in the result." }
                div.scenes {
                    @for scene in scenes {
                        figure { (self.scene(scene, None)) @if self.is_video { figcaption { (clock(scene.time)) } } }
                    }
                }
            }
        }
    }

    fn doubt(&self, Doubt { id, times: [start, end], pose, is_lost, scene }: &Doubt) -> Markup {
        let (side, until) = (2.0 * pose.size, end + if *is_lost { SUGGESTED_SECONDS } else { 0.0 });
        let [left, top] = [pose.cx, pose.cy].map(|centre| (centre - side / 2.0).max(0.0));
        html! {
            figure.doubt {
                (self.scene(scene, Some(pose)))
                figcaption {
                    strong { (clock(*start)) "–" (clock(*end)) } " Track " (id)
                    @if *is_lost { " was lost, and its cover ends. Is the face still in view?" }
                    @else { " was not detected, and was followed by its looks. Does the cover stay on it?" }
                    br; code { (format!("--hide {left:.0},{top:.0},{side:.0},{side:.0}@{start:.2}-{until:.2}")) }
                }
            }
        }
    }

    fn scene(
        &self,
        Scene { frame, time, size: [width, height], picture, faces }: &Scene,
        doubted: Option<&Pose>,
    ) -> Markup {
        let regions =
            self.regions.iter().filter_map(|region| region.bounds_in([*width, *height], [*time; 2]));
        let around = |pose: &Pose| Pose { size: 2.0 * pose.size, roll: 0.0, ..*pose };
        let marker = doubted.and_then(|pose| around(pose).clipped_bounds(*width as usize, *height as usize));
        html! {
            svg viewBox=(format!("0 0 {width} {height}")) role="img" aria-label=(format!("The frame at {}", clock(*time))) {
                image href=(picture) width=(width) height=(height) preserveAspectRatio="none" {}
                @for face in faces {
                    @let Pose { cx, cy, .. } = face.pose;
                    circle.spared[self.fates.is_spared(face, *frame)] cx=(cx.round()) cy=(cy.round())
                        r=(cover_of(face).radius().round()) {
                        @if let Some(id) = face.id { title { "Track " (id) } }
                    }
                }
                @for [left, top, right, bottom] in regions { rect x=(left) y=(top) width=(right - left) height=(bottom - top) {} }
                @if let Some(Rect { x, y, width, height }) = marker {
                    rect.doubted x=(x) y=(y) width=(width) height=(height) {}
                }
            }
        }
    }

    fn tracks(&self, heading: &str, tracks: &[(&u64, &Track)]) -> Markup {
        html! {
            @if !tracks.is_empty() {
                h3 { (heading) " (" (tracks.len()) ")" }
                div.tracks {
                    @for &(&id, track) in tracks {
                        figure.track.spared[self.spared_share(id, track) > 0.0] {
                            @if let Some(portrait) = &track.portrait { img src=(portrait) alt=(format!("Track {id}")); }
                            figcaption {
                                strong { "Track " (id) } ": " (self.fate(id, track)) br;
                                @if self.is_video {
                                    (clock(track.times[0])) "–" (clock(track.times[1])) br;
                                    "Detected in " (track.detected) " of " (track.frames[1] - track.frames[0] + 1) " frames" br;
                                }
                                (format!("Best score {:.2}", track.best_score))
                            }
                        }
                    }
                }
            }
        }
    }

    fn fate(&self, id: u64, track: &Track) -> String {
        let share = self.spared_share(id, track);
        let what = match share {
            0.0 => "hidden".into(),
            1.0 => "spared".into(),
            _ => format!("spared in {:.0}% of its frames", (100.0 * share).clamp(1.0, 99.0)),
        };
        match self.fates.0.get(&id) {
            Some(Fate { likeness: Some((photo, similarity)), .. }) => {
                format!("{what}; similarity {similarity:.2} to {photo}")
            }
            Some(_) => format!("{what} by --keep-id"),
            None => what,
        }
    }

    fn spared_share(&self, id: u64, Track { frames: [first, last], .. }: &Track) -> f64 {
        let spans = self.fates.0.get(&id).into_iter().flat_map(|fate| &fate.spared);
        let spared = spans.map(|span| (span.end().min(last) + 1).saturating_sub(*span.start().max(first)));
        spared.sum::<u64>() as f64 / (last - first + 1) as f64
    }
}

/// As `--hide` takes it.
fn clock(seconds: f64) -> String {
    let hundredths = (100.0 * seconds).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}
