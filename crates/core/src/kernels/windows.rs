//! Where the windows of an unpadded convolution lie. A dense layer is one whose kernel covers its input.

/// Output channels worked on at once.
pub const BLOCK: usize = 16;
/// The vector kernels read each row of a window in whole groups, and so up to this many values past its end.
pub const SLACK: usize = 16;

/// The sizes of a layer. Activations are stored row by row with the channels last.
#[derive(Debug, Clone, Copy)]
pub struct LayerShape {
    /// Height and width of the kernel.
    pub kernel: [usize; 2],
    /// Input channels.
    pub depth: usize,
    /// Pixels between neighbouring outputs.
    pub stride: usize,
    /// Output channels: a multiple of [`BLOCK`].
    pub channels: usize,
}

impl LayerShape {
    /// Height and width of the output, unless the input is smaller than the kernel.
    pub fn output_extent(&self, extent: [usize; 2]) -> Option<[usize; 2]> {
        let along = |axis: usize| Some(extent[axis].checked_sub(self.kernel[axis])? / self.stride + 1);
        Some([along(0)?, along(1)?])
    }

    /// Values in one row of a window.
    pub fn row_len(&self) -> usize {
        self.kernel[1] * self.depth
    }

    /// Whether four rows of a window make a group of `group_len` values. Otherwise each row is filled out to whole
    /// groups with zero weights.
    pub(super) fn has_one_quad_a_row(&self, group_len: usize) -> bool {
        self.row_len() == group_len / 4 && self.kernel[0].is_multiple_of(4)
    }

    /// Values in one window.
    pub fn fan_in(&self) -> usize {
        self.kernel[0] * self.row_len()
    }
}

/// The windows of one call. Each lies in the input with [`SLACK`] to spare, on which the vector kernels' safety rests.
#[derive(Debug)]
pub struct Windows {
    /// Values from one row of the input to the next.
    pub row_stride: usize,
    /// Output rows and columns for each input.
    output: [usize; 2],
    /// Values to the next input, the next row of windows, and the next window.
    steps: [usize; 3],
    pub count: usize,
    /// Values that may be read, the slack included.
    #[cfg_attr(not(target_feature = "simd128"), expect(dead_code))]
    pub input_len: usize,
}

impl Windows {
    /// Panics unless there are whole outputs, and an input of `extent` for each.
    pub fn new(shape: LayerShape, extent: [usize; 2], input_len: usize, output_len: usize) -> Self {
        let output = shape.output_extent(extent).expect("the input holds a window");
        let (row_stride, each) = (extent[1].saturating_mul(shape.depth), output[0].saturating_mul(output[1]));
        let (item_len, batch) = (row_stride.saturating_mul(extent[0]), output_len / shape.channels / each);
        assert!(batch * each * shape.channels == output_len);
        assert!(batch.saturating_mul(item_len).saturating_add(SLACK) <= input_len);
        let steps = [item_len, row_stride.saturating_mul(shape.stride), shape.depth * shape.stride];
        Self { row_stride, output, steps, count: batch * each, input_len: batch * item_len + SLACK }
    }

    /// Where each window starts, in the order of the outputs.
    #[inline]
    pub fn starts(&self) -> impl Iterator<Item = usize> + '_ {
        let mut cursor = self.cursor();
        (0..self.count).map(move |_| cursor.advance())
    }

    /// The same for a loop that does its own counting.
    #[inline(always)]
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { windows: self, starts: [0; 3], left: self.output }
    }
}

/// Plain counters, since a `flat_map` costs as much as a small window's arithmetic.
pub struct Cursor<'a> {
    windows: &'a Windows,
    /// Of the input, the row of windows, and the window.
    starts: [usize; 3],
    /// Rows in this input, and windows in this row.
    left: [usize; 2],
}

impl Cursor<'_> {
    /// Where the next window starts. It means something for `count` calls.
    #[inline(always)]
    pub fn advance(&mut self) -> usize {
        let (Windows { output, steps, .. }, [item, row, window]) = (self.windows, self.starts);
        self.starts[2] = window.wrapping_add(steps[2]);
        self.left[1] = self.left[1].wrapping_sub(1);
        if self.left[1] == 0 {
            std::hint::cold_path();
            (self.starts, self.left) = match self.left[0] {
                1 => ([item.wrapping_add(steps[0]); 3], *output),
                rows => {
                    let row = row.wrapping_add(steps[1]);
                    ([item, row, row], [rows.wrapping_sub(1), output[1]])
                }
            };
        }
        window
    }
}
