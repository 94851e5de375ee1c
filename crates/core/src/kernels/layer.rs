//! A convolution's weights, checked and packed for a back end.
//!
//! Processors multiply bytes into 16-bit lanes, and widening those costs as much as the multiplying. So 8-bit
//! weights are held small enough for a lane to add up its eight products of a group first, whatever the input.

use std::fmt::Debug;

use super::packing::{GROUP_BYTES, GroupWeights, Packing};
use super::plain::Plain;
use super::windows::{BLOCK, LayerShape};

/// The most that the positive weights of one lane may add up to, and the negative ones: 255 × 128 fits.
const LANE_BUDGET: i32 = 128;

/// An activation: `u8`, which takes 8-bit weights, or `i16`, which takes 16-bit ones.
pub trait Value: Plain + Default + Debug + Into<i16> + Send + Sync + sealed::Sealed + 'static {
    /// The nearest value.
    fn saturated(value: i32) -> Self;

    /// Only bytes have vector kernels.
    fn as_bytes(values: &[Self]) -> Option<&[u8]>;
}

/// The kernels tell the two kinds of output apart by size, and write any bits to either.
mod sealed {
    pub trait Sealed {}
    impl Sealed for u8 {}
    impl Sealed for i16 {}
}

impl Value for u8 {
    fn saturated(value: i32) -> Self {
        value.clamp(0, 255) as u8
    }

    fn as_bytes(values: &[Self]) -> Option<&[u8]> {
        Some(values)
    }
}

impl Value for i16 {
    fn saturated(value: i32) -> Self {
        value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }

    fn as_bytes(_: &[Self]) -> Option<&[u8]> {
        None
    }
}

/// Computes `max(floor, (bias + weights · window) >> shift)` for each channel and window.
#[derive(Debug, Clone)]
pub struct Layer {
    shape: LayerShape,
    packing: Packing,
    pub(super) floor: i16,
    pub(super) blocks: Vec<Block>,
}

/// What 16 output channels need. Only the weights of the layer's packing are there.
#[derive(Debug, Clone)]
pub struct Block {
    pub by_channel: Vec<i16>,
    pub interleaved: Vec<GroupWeights>,
    pub biases: [i32; BLOCK],
    /// Each under 32.
    pub shifts: [i32; BLOCK],
}

impl Layer {
    /// `weights` are ordered by output channel, kernel row, kernel column and input channel. It takes inputs of `V`.
    pub fn new<V: Value>(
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
        let is_bytes = size_of::<V>() == 1;
        let packing = if is_bytes { packing } else { Packing::ByChannel };
        let mut layer = Self { shape, packing, floor: if relu { 0 } else { i16::MIN }, blocks: Vec::new() };
        let run_len = |group_len| if shape.has_one_quad_a_row(group_len) { fan_in } else { shape.row_len() };
        let mut groups = weights.chunks(run_len(GROUP_BYTES)).flat_map(|run| run.chunks(GROUP_BYTES));
        if is_bytes && !groups.all(is_within_budget) {
            return Err("an 8-bit layer has weights that could overflow");
        }
        for (index, weights) in weights.chunks(BLOCK * fan_in).enumerate() {
            let [mut biases, shifts] = [biases, shifts].map(|values| values.as_chunks().0[index]);
            for (bias, weights) in biases.iter_mut().zip(weights.chunks(fan_in)) {
                let total = weights.iter().map(|&weight| i32::from(weight)).fold(0, i32::wrapping_add);
                *bias = bias.wrapping_add(total.wrapping_mul(packing.input_offset()));
            }
            let (by_channel, interleaved) = match packing {
                Packing::ByChannel => (weights.to_vec(), Vec::new()),
                _ => (Vec::new(), packing.interleave(weights, run_len(packing.group_len()))),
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
}

/// A channel's output, from its sum.
#[inline(always)]
pub(super) fn activate<O: Value>(sum: i32, shift: i32, floor: i16) -> O {
    O::saturated(sum.wrapping_shr(shift as u32).max(floor.into()))
}

/// The first two inputs of each quad share one lane, and the last two the other.
fn is_within_budget(group: &[i16]) -> bool {
    let (mut loads, mut whole) = ([[0; 2]; 2], [0; GROUP_BYTES]);
    whole[..group.len()].copy_from_slice(group);
    for (place, weight) in whole.into_iter().map(i32::from).enumerate() {
        let [positive, negative] = &mut loads[place / 2 % 2];
        (*positive, *negative) = (*positive + weight.max(0), *negative - weight.min(0));
    }
    loads.as_flattened().iter().all(|&load| load <= LANE_BUDGET) && !whole.contains(&128)
}
