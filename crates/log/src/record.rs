//! The lines of a log.

use std::time::{Duration, SystemTime};

use faceswarm_core::{Crop, Face, Pose, wrap_degrees};
use serde::{Deserialize, Serialize};

/// The format that this release writes, and the newest that it reads.
pub(crate) const FORMAT: u32 = 1;

pub(crate) fn check_format(format: u32, place: impl FnOnce() -> String) -> anyhow::Result<()> {
    anyhow::ensure!(
        format <= FORMAT,
        "{}: the log is in format {format}, and this release reads format {FORMAT}; install a newer faceswarm",
        place()
    );
    Ok(())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Record {
    Run(RunRecord),
    Frame(FrameRecord),
    Gap(GapRecord),
    End(EndRecord),
    /// A line of a type that a later release added. The reader skips these.
    #[serde(other, skip_serializing)]
    Unknown,
}

/// The first line of a run, in each file that it writes.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub format: u32,
    pub version: String,
    pub source: String,
    /// RFC 3339, in UTC.
    pub started: String,
    /// The source is a camera or a stream, so a frame was taken at `started` plus its `time`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub live: bool,
    /// New tracks and persons are numbered on from these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Numbers>,
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// It is no line, but what a CSV log's rows say of their run.
    #[serde(skip)]
    pub is_from_rows: bool,
}

/// The highest track id and person so far.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Numbers {
    pub id: u64,
    pub person: u64,
}

impl Numbers {
    pub fn raise_to(&mut self, id: Option<u64>, person: Option<u64>) {
        *self = Self { id: self.id.max(id.unwrap_or(0)), person: self.person.max(person.unwrap_or(0)) };
    }

    pub(crate) fn cover(&mut self, frame: &FrameRecord) {
        frame.faces.iter().for_each(|face| self.raise_to(face.id, face.person));
    }
}

impl RunRecord {
    /// A run that starts now.
    pub fn new(source: String, settings: serde_json::Map<String, serde_json::Value>) -> Self {
        let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let version = env!("CARGO_PKG_VERSION").into();
        Self { format: FORMAT, version, source, started, settings, ..Self::default() }
    }
}

/// One processed frame or picture.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct FrameRecord {
    /// From `detect` and `redact`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// From 1, in a file of several pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// The SHA-256 of the file, in hexadecimal, on its first line. From `redact` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    pub frame: u64,
    /// Seconds into the source.
    #[serde(default)]
    pub time: f64,
    #[serde(default)]
    pub width: u32,
    #[serde(default)]
    pub height: u32,
    /// Whether a cut comes before this frame.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    /// In a thinned log: how many processed frames just before this one, all with its faces, were left out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unlogged: u64,
    pub faces: Vec<FaceRecord>,
    /// The other places that were hidden. From `run --blur` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreported: Option<Vec<FaceRecord>>,
    /// Places that were nearly hidden. From `redact` only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub near_misses: Vec<FaceRecord>,
    /// The part of the frame that was shown. From `follow` only.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub crop: Option<CropRecord>,
    #[serde(default)]
    pub evaluations: u64,
    #[serde(default)]
    pub search_ms: f32,
    /// From the frame's arrival to this line. From `run` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latency_ms: Option<f32>,
    /// From arrival to the screen, for the last frame that the window showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window_latency_ms: Option<f32>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct FaceRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// With `--people`, once it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<u64>,
    /// With `--known`, while the match is clear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub cx: f32,
    pub cy: f32,
    pub size: f32,
    #[serde(default)]
    pub roll: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaw: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pitch: Option<f32>,
    #[serde(default)]
    pub score: f32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub followed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landmarks: Option<[[f32; 2]; 5]>,
}

impl FaceRecord {
    pub fn pose(&self) -> Pose {
        Pose { cx: self.cx, cy: self.cy, size: self.size, roll: self.roll }
    }

    pub fn face(&self) -> Face {
        let mut face = Face::new(self.pose(), self.score);
        (face.landmarks, face.id, face.person, face.followed) =
            (self.landmarks, self.id, self.person, self.followed);
        (face.yaw, face.pitch) = (self.yaw, self.pitch);
        face
    }
}

impl From<&Face> for FaceRecord {
    fn from(face: &Face) -> Self {
        let [cx, cy, size] = [face.pose.cx, face.pose.cy, face.pose.size].map(fine);
        Self {
            id: face.id,
            person: face.person,
            name: None,
            followed: face.followed,
            cx,
            cy,
            size,
            roll: wrap_degrees(fine(face.pose.roll)),
            yaw: face.yaw.map(fine),
            pitch: face.pitch.map(fine),
            score: rounded(face.score, 1e4),
            landmarks: face.landmarks.map(|points| points.map(|point| point.map(fine))),
        }
    }
}

/// An upright rectangle, by its centre as a face is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct CropRecord {
    pub cx: f32,
    pub cy: f32,
    pub width: f32,
    pub height: f32,
}

impl From<Crop> for CropRecord {
    fn from(Crop { left, top, width, height }: Crop) -> Self {
        let [cx, cy, width, height] = [left + (width - 1.0) / 2.0, top + (height - 1.0) / 2.0, width, height]
            .map(|value| fine(value as f32));
        Self { cx, cy, width, height }
    }
}

/// The camera stopped delivering. The gap lasts until the next frame line.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GapRecord {
    pub time: f64,
    /// `unplugged` or `stalled`.
    pub reason: String,
}

/// The last line, which a killed run lacks.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EndRecord {
    pub frames: u64,
    /// Frames passed over because a newer one had arrived.
    pub dropped: u64,
    /// Frames or pictures that could not be decoded.
    #[serde(skip_serializing_if = "is_zero")]
    pub damaged: u64,
    /// Why the run failed, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// Seconds as the log gives them.
pub fn logged_time(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

/// A duration as the log gives it.
pub fn milliseconds(duration: Duration) -> f32 {
    logged_milliseconds(duration.as_secs_f32() * 1e3)
}

pub fn logged_milliseconds(milliseconds: f32) -> f32 {
    rounded(milliseconds, 1e4)
}

/// To a hundredth of a pixel or degree, which keeps lines short.
fn fine(value: f32) -> f32 {
    rounded(value, 100.0)
}

fn rounded(value: f32, steps: f64) -> f32 {
    // Adding zero turns -0 into 0.
    ((f64::from(value) * steps).round() / steps) as f32 + 0.0
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
