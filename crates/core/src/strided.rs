//! Pixels at any steps through memory, as in an array that was mirrored, thinned or transposed.

use crate::error::Error;
use crate::gray_view::check_layout;
use crate::kernels::{Backend, LumaWeights};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Strided<'a> {
    bytes: &'a [u8],
    /// Where the top-left pixel's first channel is.
    origin: usize,
    /// To the next row, pixel and channel. Grey has no step between channels.
    steps: [isize; 3],
    order: LumaWeights,
}

impl<'a> Strided<'a> {
    /// `bytes` starts at the lowest address of any of the `channels`, of which the first three are read.
    pub fn new(
        bytes: &'a [u8],
        [height, width, channels]: [usize; 3],
        [down, across, between]: [isize; 3],
        order: LumaWeights,
    ) -> Result<Self, Error> {
        let refusal = Error::Layout { width, height, stride: down.unsigned_abs(), len: bytes.len() };
        // Only the picture's size is in question here.
        check_layout(usize::MAX, [width, height], 1, width)?;
        let steps = [down, across, if channels == 1 { 0 } else { between }];
        let (mut origin, mut last) = (0_usize, 0_usize);
        for (count, step) in [height, width, channels].into_iter().zip(steps) {
            let reach = (count - 1).saturating_mul(step.unsigned_abs());
            last = last.saturating_add(reach);
            origin = origin.saturating_add(if step < 0 { reach } else { 0 });
        }
        if last < bytes.len() { Ok(Self { bytes, origin, steps, order }) } else { Err(refusal) }
    }

    /// Red, green and blue.
    #[inline]
    pub fn rgb(&self, x: usize, y: usize) -> [u8; 3] {
        let [first, green, third] = self.channels(self.place(x, y));
        if self.order == LumaWeights::RGB { [first, green, third] } else { [third, green, first] }
    }

    /// Fills `out` from pixel `x` of row `y` on.
    pub fn luma(&self, backend: Backend, x: usize, y: usize, out: &mut [u8]) {
        let mut place = self.place(x, y);
        let mut next = || {
            let moved = place.wrapping_add_signed(self.steps[1]);
            std::mem::replace(&mut place, moved)
        };
        if self.steps[2] == 0 {
            return out.fill_with(|| self.bytes[next()]);
        }
        let mut packed = [[0; 3]; 128];
        for out in out.chunks_mut(packed.len()) {
            packed[..out.len()].fill_with(|| self.channels(next()));
            backend.luma::<3>(self.order, packed.as_flattened(), out);
        }
    }

    #[inline]
    fn place(&self, x: usize, y: usize) -> usize {
        self.origin.wrapping_add_signed(y as isize * self.steps[0] + x as isize * self.steps[1])
    }

    #[inline]
    fn channels(&self, place: usize) -> [u8; 3] {
        [0, 1, 2].map(|channel| self.bytes[place.wrapping_add_signed(channel * self.steps[2])])
    }
}
