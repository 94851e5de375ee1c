//! A convolution's weights, checked and packed for a back end.
//!
//! The vector kernels take a window 16 bytes at a time: a group, of four 4-byte quads. x86 multiplies bytes
//! into 16-bit lanes, and widening those costs as much as the multiplying. So 8-bit weights are held small
//! enough for a lane to add up its eight products of a group first, whatever the input.

use std::fmt::Debug;

use super::windows::{BLOCK, LayerShape};

const GROUP_BYTES: usize = 16;
/// The most that the positive weights of one lane may add up to, and the negative ones: 255 × 128 fits.
const LANE_BUDGET: i32 = 128;

/// An activation: `u8`, which takes 8-bit weights, or `i16`, which takes 16-bit ones.
pub trait Value: Copy + Default + Debug + Into<i16> + Send + Sync + sealed::Sealed + 'static {
    /// The nearest value.
    fn saturated(value: i32) -> Self;
}

/// The kernels tell the two kinds apart by size, and write any bits to either.
mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for i16 {}
}

impl Value for u8 {
    fn saturated(value: i32) -> Self {
        value.clamp(0, 255) as u8
    }
}

impl Value for i16 {
    fn saturated(value: i32) -> Self {
        value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }
}

/// An order of weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// Each channel's together, as model files have them.
    ByChannel,
    /// A quad of each of 16 channels in one vector.
    Interleaved,
}

/// Computes `max(floor, (bias + weights · window) >> shift)` for each channel and window.
#[derive(Debug, Clone)]
pub struct Layer<V> {
    shape: LayerShape,
    packing: Packing,
    pub(super) floor: i16,
    pub(super) blocks: Vec<Block>,
    input: std::marker::PhantomData<V>,
}

/// What 16 output channels need. Only the weights of the layer's packing are there.
#[derive(Debug, Clone)]
pub struct Block {
    pub by_channel: Vec<i16>,
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub interleaved: Vec<GroupWeights>,
    pub biases: [i32; BLOCK],
    /// Each under 32.
    pub shifts: [i32; BLOCK],
}

/// By quad, channel and byte. Each quad's are one cache line.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub struct GroupWeights(pub [[[u8; 4]; BLOCK]; 4]);

impl<V: Value> Layer<V> {
    /// Values in a group.
    pub(super) const GROUP: usize = GROUP_BYTES / size_of::<V>();

    /// `weights` are ordered by output channel, kernel row, kernel column and input channel.
    pub fn new(
        shape: LayerShape,
        weights: &[i16],
        [biases, shifts]: [&[i32]; 2],
        relu: bool,
        packing: Packing,
    ) -> Result<Self, &'static str> {
        let LayerShape { kernel: [rows, columns], depth, stride, channels } = shape;
        if [rows, columns, depth, stride, channels].iter().any(|size| !(1..=4096).contains(size)) {
            return Err("a layer has a size outside 1 to 4096");
        }
        let fan_in = [rows, columns, depth].into_iter().fold(1, usize::saturating_mul);
        if !channels.is_multiple_of(BLOCK)
            || weights.len() != channels.saturating_mul(fan_in)
            || biases.len() != channels
        {
            return Err("a layer's weights do not fit its input");
        }
        if shifts.len() != channels || shifts.iter().any(|shift| !(0..32).contains(shift)) {
            return Err("a layer needs a shift of 0 to 31 for each channel");
        }
        let mut layer = Self {
            shape,
            packing,
            floor: if relu { 0 } else { i16::MIN },
            blocks: Vec::new(),
            input: std::marker::PhantomData,
        };
        let run_len = if layer.has_one_quad_a_row() { fan_in } else { shape.row_len() };
        let groups = || weights.chunks(run_len).flat_map(|run| run.chunks(Self::GROUP));
        if size_of::<V>() == 1 && !groups().all(is_within_budget) {
            return Err("an 8-bit layer has weights that could overflow");
        }
        for (index, weights) in weights.chunks(BLOCK * fan_in).enumerate() {
            let [biases, shifts] = [biases, shifts].map(|values| values.as_chunks().0[index]);
            let (by_channel, interleaved) = match packing {
                Packing::ByChannel => (weights.to_vec(), Vec::new()),
                Packing::Interleaved => (Vec::new(), Self::interleave(weights, run_len)),
            };
            layer.blocks.push(Block { by_channel, interleaved, biases, shifts });
        }
        Ok(layer)
    }

    pub fn shape(&self) -> LayerShape {
        self.shape
    }

    pub(super) fn packing(&self) -> Packing {
        self.packing
    }

    /// Whether four rows of a window make a group. Otherwise each row is filled out to whole groups with zero weights.
    pub(super) fn has_one_quad_a_row(&self) -> bool {
        self.shape.row_len() == Self::GROUP / 4 && self.shape.kernel[0].is_multiple_of(4)
    }

    /// One block's `weights`, whose groups start afresh every `run_len`.
    fn interleave(weights: &[i16], run_len: usize) -> Vec<GroupWeights> {
        let (fan_in, width) = (weights.len() / BLOCK, size_of::<V>());
        let mut packed =
            vec![GroupWeights([[[0; 4]; BLOCK]; 4]); fan_in / run_len * run_len.div_ceil(Self::GROUP)];
        for (channel, weights) in weights.chunks(fan_in).enumerate() {
            for (packed, group) in
                packed.iter_mut().zip(weights.chunks(run_len).flat_map(|run| run.chunks(Self::GROUP)))
            {
                for (place, weight) in (0..).step_by(width).zip(group) {
                    packed.0[place / 4][channel][place % 4..][..width]
                        .copy_from_slice(&weight.to_le_bytes()[..width]);
                }
            }
        }
        packed
    }

    pub(super) fn activate<O: Value>(&self, sum: i32, shift: i32) -> O {
        O::saturated((sum >> shift).max(self.floor.into()))
    }
}

/// The first two inputs of each quad share one lane, and the last two the other.
fn is_within_budget(group: &[i16]) -> bool {
    let mut loads = [[0; 2]; 2];
    for (place, &weight) in group.iter().enumerate() {
        loads[place / 2 % 2][usize::from(weight < 0)] += i32::from(weight).abs();
    }
    loads.as_flattened().iter().all(|&load| load <= LANE_BUDGET) && !group.contains(&128)
}
