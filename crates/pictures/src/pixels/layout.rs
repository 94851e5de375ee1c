//! The ways that pixels are laid out in memory.

/// What a picture's two buffers, `luma` and `colour`, hold. Rows are never padded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    /// Luma alone.
    Gray,
    /// Luma; then a Cb and a Cr plane, narrower and shorter by `shift` bits (0 or 1 each way).
    Planar { shift: [u8; 2] },
    /// Luma; then Cb and Cr in turn, at half size both ways.
    Nv12,
    /// No luma buffer; Y, Cb, Y, Cr for each two pixels.
    Yuyv,
    /// No luma buffer; three bytes a pixel.
    Rgb,
}

impl Layout {
    pub const YUV420: Self = Self::Planar { shift: [1, 1] };
    pub const YUV422: Self = Self::Planar { shift: [1, 0] };
    pub const YUV444: Self = Self::Planar { shift: [0, 0] };

    /// The width and height of a chroma plane.
    pub fn chroma_size(shift: [u8; 2], width: usize, height: usize) -> (usize, usize) {
        (width.div_ceil(1 << shift[0]), height.div_ceil(1 << shift[1]))
    }

    /// The lengths of the two buffers.
    pub fn lengths(self, width: usize, height: usize) -> [usize; 2] {
        let two_planes = |shift| {
            let (across, down) = Self::chroma_size(shift, width, height);
            [width * height, 2 * across * down]
        };
        match self {
            Self::Gray => [width * height, 0],
            Self::Planar { shift } => two_planes(shift),
            Self::Nv12 => two_planes([1, 1]),
            Self::Yuyv => [0, 4 * width.div_ceil(2) * height],
            Self::Rgb => [0, 3 * width * height],
        }
    }
}
