//! The orders in which the back ends want a layer's weights.
//!
//! The vector kernels take a window 16 bytes at a time: a group, of four 4-byte quads.

#![allow(dead_code, reason = "each target uses only some of the orders")]

use super::windows::BLOCK;

pub const GROUP_BYTES: usize = 16;

/// An order of weights. In all but the first, a vector holds the weights of several channels for the same inputs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// Each channel's together, as model files have them.
    ByChannel,
    /// A quad at a time.
    Quads,
    /// Two inputs at a time, in 16 bits, for inputs that have been widened to 16 bits too.
    WordPairs,
    /// Bytes a quad at a time, for inputs less 128.
    SignedQuads,
    /// Bytes two at a time, for inputs less 128, in the order that [`pair_index`] gives.
    SignedPairs,
}

/// A group's weights for 16 channels, in four cache lines.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub struct GroupWeights(pub [[[u8; 4]; BLOCK]; 4]);

impl GroupWeights {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.0.as_flattened().as_flattened()
    }
}

impl Packing {
    /// Values in a group.
    pub fn group_len(self) -> usize {
        if self == Self::WordPairs { GROUP_BYTES / 2 } else { GROUP_BYTES }
    }

    /// What the kernel takes from each input, and the biases must so make up for.
    pub fn input_offset(self) -> i32 {
        if matches!(self, Self::SignedQuads | Self::SignedPairs) { 128 } else { 0 }
    }

    /// The index, among a group's packed weights, of a channel's weight for the input at `place`.
    fn index(self, channel: usize, place: usize) -> usize {
        let together = match self {
            Self::SignedPairs => return pair_index(channel, place),
            Self::WordPairs => 2,
            _ => 4,
        };
        (place / together * BLOCK + channel) * together + place % together
    }

    /// Packs one block's `weights`, whose groups start afresh every `run_len`.
    pub fn interleave(self, weights: &[i16], run_len: usize) -> Vec<GroupWeights> {
        let (fan_in, group_len) = (weights.len() / BLOCK, self.group_len());
        let size = GROUP_BYTES / group_len;
        let mut packed =
            vec![GroupWeights([[[0; 4]; BLOCK]; 4]); fan_in / run_len * run_len.div_ceil(group_len)];
        for (channel, weights) in weights.chunks(fan_in).enumerate() {
            let starts: [_; GROUP_BYTES] = std::array::from_fn(|place| size * self.index(channel, place));
            let groups = weights.chunks(run_len).flat_map(|run| run.chunks(group_len));
            for (packed, group) in packed.iter_mut().zip(groups) {
                let bytes = packed.0.as_flattened_mut().as_flattened_mut();
                for (&start, weight) in starts.iter().zip(group) {
                    bytes[start] = *weight as u8;
                    if size == 2 {
                        bytes[start + 1] = (weight >> 8) as u8;
                    }
                }
            }
        }
        packed
    }
}

/// A pair is a quad's first and third input, or its second and fourth. Each half of a vector serves four channels,
/// and in turn `t`, channel `c` has the weights for that half's pair `c ^ t`.
fn pair_index(channel: usize, place: usize) -> usize {
    let (pair, within) = (place / 4 * 2 + place % 2, place / 2 % 2);
    let turn = (pair ^ channel) % 4;
    64 * (channel / 4) + 16 * turn + 8 * (pair / 4) + 2 * (channel % 4) + within
}
