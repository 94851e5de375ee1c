//! How the best score rises with the places scored: for the swarm, a grid and random search.

use serde::Serialize;

use super::scans::Scans;

/// The nominal time that the largest budget may take on one frame.
const MOST_SECONDS: f64 = 0.03;

/// Each score is the median over the frames, and is missing where most have none yet.
#[derive(Debug, Serialize)]
pub struct Ascent {
    pub places: Vec<u64>,
    pub swarm: Vec<Option<f32>>,
    pub grid: Vec<Option<f32>>,
    pub random: Vec<Option<f32>>,
}

pub(super) fn ascent(scans: &Scans<'_>, frames: &[usize]) -> Ascent {
    let mut scan = scans.at(1.0);
    let most = MOST_SECONDS / scan.nominal_seconds() * scan.windows() as f64;
    let places: Vec<u64> =
        (3..).map(|power| 1 << power).take_while(|&places| places as f64 <= most.max(64.0)).collect();
    let climb = |&frame: &usize| {
        // One seed for all would be one draw of the random search, and not several.
        let mut settings = scans.settings.clone();
        settings.seed = settings.seed.wrapping_add(frame as u64);
        let ascents = scan.ascents(scans.clip.frame(frame), &settings, &places);
        [ascents.swarm, ascents.grid, ascents.random]
    };
    let climbs: Vec<_> = frames.iter().map(climb).collect();
    let median = |search: usize, budget: usize| {
        let mut scores: Vec<_> = climbs.iter().map(|climb| climb[search][budget]).collect();
        scores.sort_by(|a, b| a.unwrap_or(f32::MIN).total_cmp(&b.unwrap_or(f32::MIN)));
        *scores.get(scores.len() / 2)?
    };
    let [swarm, grid, random] =
        [0, 1, 2].map(|search| (0..places.len()).map(|budget| median(search, budget)).collect());
    Ascent { places, swarm, grid, random }
}
