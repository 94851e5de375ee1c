//! Every number by which tracks are followed, matched, started and ended.

/// Distances are in face sizes, and scores in log odds. `make fit-tracks` chooses all but the first seven and the last three.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub(crate) struct TrackSettings {
    /// Every track then has an id from its first frame on, and is followed onto what may be a wall.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub is_hiding: bool,

    /// Video gives a look-alike many chances to pass, so only what a detection has beyond this margin over the
    /// threshold is evidence of a face.
    pub clear_margin: f32,
    /// The evidence that confirms a track. One frame can give two thirds of it.
    pub confirming_evidence: f32,
    /// How long a track lasts without a sure detection until it is confirmed, if that is more than two frames.
    pub unconfirmed_seconds: f32,
    /// How long a hidden face keeps its id.
    pub hidden_seconds: f32,
    /// The longest that a head is followed without a sure detection. It earns this many seconds by each with them.
    pub follow_seconds: f32,
    pub follow_ratio: f32,

    /// From the middle of a head to its face.
    pub head_radius: f32,
    /// The yaw from which a face says nothing of its head's size and colours.
    pub profile_yaw: f32,
    /// The share of each surprise that goes into the velocity, into the size and into the palette.
    pub response: f32,
    pub size_rate: f32,
    pub palette_rate: f32,
    /// The time in which an unseen head loses most of its speed.
    pub coast_seconds: f32,
    /// The time in which a look gives way to newer ones.
    pub look_seconds: f32,

    /// How far from its path a face may turn up: at once, and for each second unseen.
    pub reach: f32,
    pub reach_per_second: f32,
    /// The share of that reach that a face loses by not looking like the track's.
    pub look_weight: f32,
    /// How far below the threshold a detection may be and still hold a track, if it is this near and has its look.
    pub faint_margin: f32,
    pub faint_reach: f32,

    /// The correlation with its look, and the contrast by its palette, from which a head is in sight.
    pub least_correlation: f32,
    pub least_contrast: f32,
    /// A head is not followed this near another track, which it would slip onto.
    pub clearance: f32,
    /// Nor where the picture has stood still for this long, since that is a wall.
    pub still_seconds: f32,

    /// What chroma counts for in a look beside luma, and contrast in the swarm's score beside correlation.
    pub colour_weight: f32,
    pub contrast_weight: f32,
    /// The score that a pose loses by lying one size from the expected one, and by differing as much in size or roll.
    pub shift_cost: f32,
    pub shape_cost: f32,
    /// How far around the expected pose the swarm starts, and its longest step.
    pub scatter: f32,
    pub inertia: f32,
    pub cognitive: f32,
    pub social: f32,
}

impl TrackSettings {
    /// A faint face is followed until the next search of the whole frame can find it again.
    pub fn for_hiding() -> Self {
        Self { is_hiding: true, unconfirmed_seconds: 1.1, ..Self::default() }
    }
}

impl Default for TrackSettings {
    fn default() -> Self {
        Self {
            is_hiding: false,
            clear_margin: 0.7,
            confirming_evidence: 3.0,
            unconfirmed_seconds: 0.0,
            hidden_seconds: 1.6,
            follow_seconds: 10.0,
            follow_ratio: 3.0,
            head_radius: 0.42,
            profile_yaw: 70.0,
            response: 0.19,
            size_rate: 0.54,
            palette_rate: 0.1,
            coast_seconds: 0.9,
            look_seconds: 0.12,
            reach: 1.9,
            reach_per_second: 2.7,
            look_weight: 0.64,
            faint_margin: 2.8,
            faint_reach: 0.14,
            least_correlation: 0.51,
            least_contrast: 0.3,
            clearance: 0.91,
            still_seconds: 0.32,
            colour_weight: 1.3,
            contrast_weight: 0.93,
            shift_cost: 0.16,
            shape_cost: 1.9,
            scatter: 0.56,
            inertia: 0.4,
            cognitive: 1.0,
            social: 1.6,
        }
    }
}
