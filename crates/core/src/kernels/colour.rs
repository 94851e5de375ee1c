//! From YCbCr to red, green and blue, in 16-bit arithmetic.

/// The black level, then weights in 64ths.
#[derive(Debug, Clone, Copy)]
pub struct ColourMatrix {
    pub(super) black: i16,
    pub(super) gain: i16,
    pub(super) red_cr: i16,
    pub(super) green_cb: i16,
    pub(super) green_cr: i16,
    pub(super) blue_cb: i16,
}

impl ColourMatrix {
    /// BT.601 with black and white at 0 and 255.
    pub const FULL: Self =
        Self { black: 0, gain: 64, red_cr: 90, green_cb: -22, green_cr: -46, blue_cb: 113 };
    /// BT.601 with black and white at 16 and 235.
    pub const LIMITED: Self =
        Self { black: 16, gain: 75, red_cr: 102, green_cb: -25, green_cr: -52, blue_cb: 129 };
    /// BT.709, the matrix of high-definition video, from 0 to 255.
    pub const BT709_FULL: Self =
        Self { red_cr: 101, green_cb: -12, green_cr: -30, blue_cb: 119, ..Self::FULL };
    /// BT.709 from 16 to 235.
    pub const BT709_LIMITED: Self =
        Self { red_cr: 115, green_cb: -14, green_cr: -34, blue_cb: 135, ..Self::LIMITED };
    /// BT.2020 from 0 to 255.
    pub const BT2020_FULL: Self =
        Self { red_cr: 94, green_cb: -11, green_cr: -37, blue_cb: 120, ..Self::FULL };
    /// BT.2020 from 16 to 235.
    pub const BT2020_LIMITED: Self =
        Self { red_cr: 107, green_cb: -12, green_cr: -42, blue_cb: 137, ..Self::LIMITED };

    /// The high and low halves of `0x00RRGGBB`.
    #[inline(always)]
    pub(super) fn halves(&self, y: u8, cb: u8, cr: u8) -> [u16; 2] {
        let y = i16::from(y).wrapping_sub(self.black).wrapping_mul(self.gain).wrapping_add(32);
        let (cb, cr) = (i16::from(cb) - 128, i16::from(cr) - 128);
        let channel = |offset: i16| (y.saturating_add(offset) >> 6).clamp(0, 255) as u16;
        let green = channel(cb.wrapping_mul(self.green_cb).wrapping_add(cr.wrapping_mul(self.green_cr)));
        [channel(cr.wrapping_mul(self.red_cr)), green << 8 | channel(cb.wrapping_mul(self.blue_cb))]
    }
}

/// What the first three bytes of a pixel add to its luma, in 128ths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LumaWeights(pub(super) [u8; 3]);

impl LumaWeights {
    pub const RGB: Self = Self([38, 75, 15]);
    pub const BGR: Self = Self([15, 75, 38]);
}
