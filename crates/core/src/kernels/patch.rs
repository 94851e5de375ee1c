//! Where a patch's samples lie, and the fixed-point conventions that the back ends share.

/// Fractional bits of a sample. They keep detail in dark faces.
pub const SAMPLE_BITS: u32 = 2;
/// Fractional bits of a 16-bit activation, which so lies within ±64.
pub const ACTIVATION_BITS: u32 = 9;
/// Fractional bits of a position.
pub(super) const POSITION_BITS: i32 = 14;
/// Fractional bits of an interpolation weight; 6 is the most that fits a signed byte.
pub(super) const BLEND_BITS: i32 = 6;
/// Bits of a histogram bin that count samples; the rest sum their weights.
pub(super) const COUNT_BITS: i32 = 9;

/// 128 and a half, with 3 fractional bits.
const BYTE_MIDDLE: i16 = 1028;

/// The samples of a square patch.
#[derive(Debug, Clone)]
pub struct Grid {
    /// Half steps from the centre to each column, and to each row.
    ticks: Vec<i16>,
    is_even: bool,
    /// `[right, down]` of each run of 16 samples: the 8 even ones, then the 8 odd ones.
    pub(super) runs: Vec<[[[i16; 2]; 8]; 2]>,
}

impl Grid {
    pub const MAX_SIDE: usize = 64;
    /// Above this, the sum of a whole patch's squares would overflow.
    pub const MAX_NORMALISED_SIDE: usize = 44;
    const MAX_TICK: i32 = 512;

    /// A grid of `side` by `side` samples, one step apart.
    pub fn new(side: usize) -> Self {
        let ticks: Vec<_> = (0..side as i32).map(|cell| 2 * cell + 1 - side as i32).collect();
        Self::with_ticks(&ticks).expect("the side is within the limit")
    }

    /// One whose samples lie these half steps from the centre. They must rise, and mirror one another.
    pub fn with_ticks(ticks: &[i32]) -> Option<Self> {
        let is_sound = (1..=Self::MAX_SIDE).contains(&ticks.len())
            && ticks.iter().all(|tick| (-Self::MAX_TICK..=Self::MAX_TICK).contains(tick))
            && ticks.is_sorted_by(|a, b| a < b)
            && ticks.iter().zip(ticks.iter().rev()).all(|(tick, mirrored)| tick + mirrored == 0);
        is_sound.then(|| {
            let is_even = ticks.windows(2).all(|pair| pair[1] - pair[0] == 2);
            let mut grid =
                Self { ticks: ticks.iter().map(|&tick| tick as i16).collect(), is_even, runs: Vec::new() };
            let run = |first: usize| {
                [0, 1].map(|odd| std::array::from_fn(|i| grid.half_steps(first + 2 * i + odd)))
            };
            grid.runs = (0..ticks.len().pow(2)).step_by(16).map(run).collect();
            grid
        })
    }

    /// Samples along one side.
    pub fn side(&self) -> usize {
        self.ticks.len()
    }

    /// Half steps from the centre to each column, and to each row.
    pub fn ticks(&self) -> &[i16] {
        &self.ticks
    }

    /// Whether all its samples are one step apart.
    pub fn is_even(&self) -> bool {
        self.is_even
    }

    /// Steps from one edge to the other.
    pub fn extent(&self) -> usize {
        usize::from(self.ticks[0].unsigned_abs()) + 1
    }

    /// The number of samples, rounded up to whole vectors.
    pub fn padded_len(&self) -> usize {
        16 * self.runs.len()
    }

    pub(super) fn half_steps(&self, index: usize) -> [i16; 2] {
        [index, index / self.side()].map(|cell| self.ticks[cell % self.side()])
    }
}

/// Where a grid lies on a picture.
#[derive(Debug, Clone, Copy)]
pub struct Placement {
    pub(super) centre: [i32; 2],
    /// Half a step to the patch's right, as `[x, y]`.
    pub(super) half_step: [i16; 2],
}

impl Placement {
    /// `step` is the `[x, y]` from one sample to the next on its right, and under 4 pixels long.
    pub fn new(centre: [f32; 2], step: [f32; 2]) -> Self {
        let one = (1 << POSITION_BITS) as f32;
        Self {
            // Beyond any picture, yet far enough from overflow to add a patch's reach.
            centre: centre.map(|c| (c.clamp(-1e5, 1e5) * one) as i32),
            half_step: step.map(|s| (s.clamp(-3.99, 3.99) * one / 2.0) as i16),
        }
    }

    /// Whether `grid` is 16 by 16 and upright, with each 8 samples and their right-hand neighbours within 16 bytes.
    #[allow(dead_code, reason = "a target may have no vector back end")]
    pub(super) fn is_upright_tile(self, grid: &Grid, width: usize) -> bool {
        let [a, b] = self.half_step;
        b == 0 && (0..1 << POSITION_BITS).contains(&a) && grid.side() == 16 && grid.is_even && width >= 16
    }

    pub(super) fn position(self, [right, down]: [i16; 2]) -> [i32; 2] {
        let [a, b, right, down] = [self.half_step[0], self.half_step[1], right, down].map(i32::from);
        [self.centre[0] + right * a - down * b, self.centre[1] + right * b + down * a]
    }
}

/// The last position along a side that still has a pixel after it.
pub(super) fn last_position(side: usize) -> i32 {
    ((side as i32 - 1) << POSITION_BITS) - 1
}

/// The pixel at or before `position`, and how far it is to the next.
pub(super) fn split(position: i32, side: usize) -> (usize, i16) {
    let position = position.max(0).min(last_position(side));
    let fraction = (position >> (POSITION_BITS - BLEND_BITS)) & ((1 << BLEND_BITS) - 1);
    ((position >> POSITION_BITS) as usize, fraction as i16)
}

/// Bilinear interpolation of `[left, right]` pixel pairs.
pub(super) fn blend(top: [u8; 2], bottom: [u8; 2], across: i16, down: i16) -> i16 {
    let along = |[left, right]: [u8; 2]| i16::from(left) * (64 - across) + i16::from(right) * across;
    let (top, bottom) = (along(top), along(bottom));
    (top + rounded_product(bottom - top, down << 9)) >> (BLEND_BITS - SAMPLE_BITS as i32)
}

/// `a * b / 2^15`, rounded: one instruction on both x86 and ARM.
#[inline(always)]
pub(super) fn rounded_product(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16
}

pub(super) fn grey_level(sample: i16) -> usize {
    usize::from(((sample + 2) >> SAMPLE_BITS) as u8)
}

/// How to normalise one patch.
#[derive(Clone, Copy)]
pub struct Contrast {
    /// With 7 fractional bits.
    mean: i16,
    /// Two over the deviation, with 15 fractional bits.
    gain: i16,
}

impl Contrast {
    /// [`Self::to_byte`] then only drops a sample's fractional bits.
    pub(super) const UNCHANGED: Self = Self { mean: 128 << 7, gain: 1 << 11 };

    /// Of at most [`Grid::MAX_NORMALISED_SIDE`] squared samples.
    #[inline(always)]
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a [i16]>) -> Self {
        let (mut len, mut sum, mut sum_of_squares) = (0, 0i32, 0i32);
        for row in rows {
            len += row.len() as i64;
            for value in row.iter().map(|&sample| i32::from(sample)) {
                (sum, sum_of_squares) =
                    (sum.wrapping_add(value), sum_of_squares.wrapping_add(value.wrapping_mul(value)));
            }
        }
        let sum = i64::from(sum);
        let variance = (len * i64::from(sum_of_squares) - sum * sum) as f32 / (16 * len * len) as f32;
        // The 9 keeps sensor noise on a flat wall from being stretched into a pattern.
        Self {
            mean: (32.0 * sum as f32 / len as f32) as i16,
            gain: (65536.0 / (variance + 9.0).sqrt()) as i16,
        }
    }

    /// `(sample − mean) / sqrt(variance + 9)`, with `ACTIVATION_BITS` fractional bits.
    pub fn apply(self, sample: i16) -> i16 {
        rounded_product((sample << 5) - self.mean, self.gain) << 1
    }

    /// In 32nds of the deviation, about 128.
    #[inline(always)]
    pub fn to_byte(self, sample: i16) -> u8 {
        let stretched = rounded_product((sample << 5).wrapping_sub(self.mean), self.gain);
        (stretched.wrapping_add(BYTE_MIDDLE) >> 3).clamp(0, 255) as u8
    }
}

/// Each grey level's count and total weight. Equal samples share a rank, so one pass over the patch
/// and one over the levels replace a histogram, a look-up and a dot product.
#[inline(always)]
pub(super) fn weighted_histogram(patch: &[i16], weights: &[i16]) -> [i32; 256] {
    let mut bins = [0i32; 256];
    let (mut levels, mut entries) = ([0u8; 512], [0i32; 512]);
    for (((level, entry), &sample), &weight) in levels.iter_mut().zip(&mut entries).zip(patch).zip(weights) {
        *level = grey_level(sample) as u8;
        *entry = (i32::from(weight) << COUNT_BITS) | 1;
    }
    for (&level, &entry) in levels.iter().zip(&entries).take(patch.len()) {
        bins[usize::from(level)] = bins[usize::from(level)].wrapping_add(entry);
    }
    bins
}

/// Histogram equalisation: each sample becomes the number of darker samples plus the number that
/// are no brighter. Divide by twice the patch's length for a value between 0 and 1.
pub fn equalise(patch: &[i16]) -> impl Iterator<Item = i32> + '_ {
    let mut ranks = [0; 256];
    for &sample in patch {
        ranks[grey_level(sample)] += 1;
    }
    let mut darker = 0;
    for rank in &mut ranks {
        let count = *rank;
        *rank = 2 * darker + count;
        darker += count;
    }
    patch.iter().map(move |&sample| ranks[grey_level(sample)])
}
