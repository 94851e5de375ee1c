//! A layer of 8-bit weights and activations, laid out for the kernels.
//!
//! x86 multiplies bytes into 16-bit lanes, and widening those costs as much as the multiplying. So the
//! weights are held small enough for a lane to add up eight products first, whatever the input.

use super::windows::{BLOCK, LayerShape, Windows};

/// Inputs that are summed before widening: four quads.
const GROUP: usize = 16;
/// The most that the positive weights of one lane may add up to, and the negative ones: 255 × 128 fits.
const LANE_BUDGET: i32 = 128;

/// What a layer's sums become: bytes, which the clamp at 0 makes a ReLU, or a network's outputs.
/// It is not exported, so these two are all that the kernels meet.
pub trait Output: Copy + Default {
    /// The nearest value.
    fn saturated(value: i32) -> Self;
}

impl Output for u8 {
    fn saturated(value: i32) -> Self {
        value.clamp(0, 255) as u8
    }
}

impl Output for i16 {
    fn saturated(value: i32) -> Self {
        value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }
}

/// A layer's weights, checked against its shape and against overflow.
#[derive(Debug, Clone)]
pub struct ByteLayer {
    windows: Windows,
    /// As they were given. The blocks hold them again, in the order that x86 wants.
    pub(super) weights: Vec<i8>,
    /// Where each group starts in a window.
    pub(super) groups: Vec<usize>,
    /// From one quad of a group to the next.
    pub(super) quad_stride: usize,
    pub(super) blocks: Vec<Block>,
}

/// What 16 output channels need.
#[derive(Debug, Clone)]
pub(super) struct Block {
    /// One for each of the layer's groups.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub weights: Vec<GroupWeights>,
    pub biases: [i32; BLOCK],
    /// How far right each channel's sum is shifted; under 32.
    pub shifts: [i32; BLOCK],
}

/// By quad, channel and input. Each quad's are one cache line.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct GroupWeights(pub [[[i8; 4]; BLOCK]; 4]);

impl ByteLayer {
    /// `weights` are ordered by output channel, kernel row, kernel column and input channel.
    pub fn new(
        shape: LayerShape,
        weights: &[i8],
        biases: &[i32],
        shifts: &[i32],
    ) -> Result<Self, &'static str> {
        let windows = Windows::new(shape, weights.len(), biases.len())?;
        let (fan_in, row_len, row_stride) = (windows.fan_in(), windows.row_len(), windows.row_stride());
        let quad_stride = match row_len {
            4 if fan_in.is_multiple_of(GROUP) => row_stride,
            _ if row_len.is_multiple_of(GROUP) => 4,
            _ => return Err("an 8-bit layer needs a multiple of 16 inputs per row, or rows of 4 in fours"),
        };
        if shifts.len() != biases.len() || shifts.iter().any(|shift| !(0..32).contains(shift)) {
            return Err("an 8-bit layer needs a shift of 0 to 31 for each channel");
        }
        if !weights.as_chunks().0.iter().all(is_within_budget) {
            return Err("an 8-bit layer has weights that could overflow");
        }
        let block = |index: usize| {
            let mut packed = vec![GroupWeights([[[0; 4]; BLOCK]; 4]); fan_in / GROUP];
            for (channel, row) in weights[index * BLOCK * fan_in..].chunks(fan_in).take(BLOCK).enumerate() {
                for (group, quads) in packed.iter_mut().zip(row.as_chunks().0.as_chunks::<4>().0) {
                    group.0.iter_mut().zip(quads).for_each(|(line, quad)| line[channel] = *quad);
                }
            }
            let [biases, shifts] = [biases, shifts].map(|values| values.as_chunks().0[index]);
            Block { weights: packed, biases, shifts }
        };
        let groups = (0..fan_in).step_by(GROUP).map(|first| first / row_len * row_stride + first % row_len);
        let blocks = (0..shape.channels / BLOCK).map(block).collect();
        Ok(Self { windows, weights: weights.to_vec(), groups: groups.collect(), quad_stride, blocks })
    }

    /// Its sizes.
    pub fn windows(&self) -> &Windows {
        &self.windows
    }
}

/// The first two inputs of each quad share one lane, and the last two the other.
fn is_within_budget(group: &[i8; GROUP]) -> bool {
    [0, 2].into_iter().all(|first| {
        let lane = [0, 1, 4, 5, 8, 9, 12, 13].map(|input| i32::from(group[first + input]));
        let (size, sum) = (lane.iter().map(|weight| weight.abs()).sum::<i32>(), lane.iter().sum::<i32>());
        size + sum.abs() <= 2 * LANE_BUDGET
    })
}
