//! Where a face was, in terms that outlast its file's name and metadata, and that show nothing of the face.

use faceswarm_core::{GrayView, Pose};

pub(crate) type Digest = [u8; blake3::OUT_LEN];

/// What a photo or a frame is known by: the sums of its columns and rows of luma. They are quick to take,
/// and turning the picture only reorders them.
#[derive(Clone)]
pub(crate) struct PictureKey {
    pub size: [u32; 2],
    /// Of the sums, in each of the eight orientations that a tag can give. The first is as it is shown.
    digests: [Digest; 8],
}

#[derive(Clone)]
pub(crate) struct Place {
    pub picture: PictureKey,
    /// Seconds into a video.
    pub time: Option<f64>,
    pub pose: Pose,
}

impl PictureKey {
    pub fn of(luma: GrayView<'_>) -> Self {
        let (mut columns, mut rows) = (vec![0u32; luma.width()], Vec::new());
        for row in (0..luma.height()).map(|y| luma.row(y)) {
            // They cannot overflow. Saying so lets them vectorise in a build that checks.
            columns.iter_mut().zip(row).for_each(|(sum, &level)| *sum = sum.wrapping_add(level.into()));
            rows.push(row.iter().fold(0u32, |sum, &level| sum.wrapping_add(level.into())));
        }
        let both_ways = |sums: Vec<u32>| {
            let mut bytes: Vec<_> = sums.into_iter().map(u32::to_le_bytes).collect();
            let forwards = blake3::hash(bytes.as_flattened());
            bytes.reverse();
            [forwards, blake3::hash(bytes.as_flattened())].map(Digest::from)
        };
        let axes = [both_ways(columns), both_ways(rows)];
        let digests = std::array::from_fn(|way| blake3::hash(oriented(axes, way).as_flattened()).into());
        Self { size: [luma.width() as u32, luma.height() as u32], digests }
    }

    pub fn digest(&self) -> Digest {
        self.digests[0]
    }
}

impl Place {
    /// Whether it is this square, in the picture with this digest, however that has been turned or mirrored since.
    pub fn is_at(&self, picture: &Digest, square: &Pose) -> bool {
        let both_ways = |at: f32, side: u32| [at, side as f32 - 1.0 - at];
        let [width, height] = self.picture.size;
        let axes = [both_ways(self.pose.cx, width), both_ways(self.pose.cy, height)];
        (0..8).filter(|&way| self.picture.digests[way] == *picture).any(|way| {
            let [cx, cy] = oriented(axes, way);
            is_one_face(&Pose { cx, cy, ..self.pose }, square)
        })
    }
}

/// Whether two searches of one picture found the same face.
pub(crate) fn is_one_face(one: &Pose, other: &Pose) -> bool {
    one.distance(other) < one.size.max(other.size) / 4.0
}

/// From something of each axis, forwards and backwards, to what lies across and down in one of the eight orientations.
fn oriented<T: Copy>([across, down]: [[T; 2]; 2], way: usize) -> [T; 2] {
    let [across, down] = [across[way & 1], down[way >> 1 & 1]];
    if way < 4 { [across, down] } else { [down, across] }
}
