//! What a benchmark found.

use serde::Serialize;

use super::ascent::Ascent;
use super::row::{Ratio, Row};

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub backend: String,
    pub width: usize,
    pub height: usize,
    pub settings: SettingsUsed,
    /// How many faces the exhaustive scan found: what every `agreement` is a share of.
    pub scan_faces: usize,
    pub scan_frames_with_faces: usize,
    /// The cold swarm's speed on `backend` over its speed on the scalar reference, on the same frames.
    pub vector_speedup: f64,
    pub rows: Vec<Row>,
    pub ratios: Vec<Ratio>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ascent: Option<Ascent>,
    /// Unless the model is of that kind itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published: Option<Published>,
}

/// The settings with every default filled in.
#[derive(Debug, Serialize)]
pub struct SettingsUsed {
    pub min_face: f32,
    pub max_face: f32,
    pub max_roll: f32,
    pub threshold: f32,
    pub effort: f32,
    pub seed: u64,
    pub threads: usize,
}

/// The published swarm, on the same frames and sizes. Its agreement is with the same scan.
#[derive(Debug, Serialize)]
pub struct Published {
    pub max_roll: f32,
    /// The places of its own full scan, which is not run.
    pub scan_evaluations: u64,
    pub rows: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ascent: Option<Ascent>,
}

impl Comparison {
    pub(super) fn row(&self, search: &str) -> Option<&Row> {
        self.rows.iter().chain(self.published.iter().flat_map(|it| &it.rows)).find(|row| row.search == search)
    }
}
