//! A layer of 16-bit weights and activations, laid out for the kernels.

use super::windows::{BLOCK, LayerShape, Windows};

/// Fractional bits of an activation, which so lies within ±64.
pub const ACTIVATION_BITS: u32 = 9;
/// Fractional bits of a weight, which so lies within ±8. A bias has both counts together.
pub const WEIGHT_BITS: u32 = 12;

/// A layer's weights, checked against its shape.
#[derive(Debug, Clone)]
pub struct Layer {
    windows: Windows,
    /// The least that an output may be.
    pub(super) floor: i16,
    /// By block of channels, then by pair of inputs.
    weights: Vec<WeightPairs>,
    biases: Vec<[i32; BLOCK]>,
}

/// For each channel of a block, the weights of two neighbouring inputs: one cache line.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct WeightPairs(pub [[i16; 2]; BLOCK]);

impl Layer {
    /// `weights` are ordered by output channel, kernel row, kernel column and input channel.
    pub fn new(shape: LayerShape, weights: &[i16], biases: &[i32]) -> Result<Self, &'static str> {
        let windows = Windows::new(shape, weights.len(), biases.len())?;
        if !windows.row_len().is_multiple_of(2) {
            return Err("a layer needs an even number of inputs per row");
        }
        let fan_in = windows.fan_in();
        let mut packed = vec![WeightPairs([[0; 2]; BLOCK]); weights.len() / 2 / BLOCK];
        for (channel, row) in weights.chunks_exact(fan_in).enumerate() {
            for (line, pair) in packed[channel / BLOCK * fan_in / 2..].iter_mut().zip(row.as_chunks().0) {
                line.0[channel % BLOCK] = *pair;
            }
        }
        let floor = if shape.relu { 0 } else { i16::MIN };
        Ok(Self { windows, floor, weights: packed, biases: biases.as_chunks().0.to_vec() })
    }

    /// Its sizes.
    pub fn windows(&self) -> &Windows {
        &self.windows
    }

    /// Pairs of inputs in one row of a window, and values from one row to the next.
    pub(super) fn row_layout(&self) -> (usize, usize) {
        (self.windows.row_len() / 2, self.windows.row_stride())
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&[WeightPairs], &[i32; BLOCK])> {
        (0..self.biases.len()).map(|index| self.block(index))
    }

    /// The weights of 16 channels, row by row of a window, and their biases.
    pub(super) fn block(&self, index: usize) -> (&[WeightPairs], &[i32; BLOCK]) {
        let lines = self.windows.fan_in() / 2;
        (&self.weights[index * lines..][..lines], &self.biases[index])
    }

    pub(super) fn activate(&self, sum: i32) -> i16 {
        (sum >> WEIGHT_BITS).clamp(self.floor.into(), i16::MAX.into()) as i16
    }
}
