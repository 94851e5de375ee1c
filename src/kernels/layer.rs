//! One unpadded convolution, laid out for the kernels. A dense layer is one whose kernel covers its input.

/// Fractional bits of an activation, which so lies within ±64.
pub const ACTIVATION_BITS: u32 = 9;
/// Fractional bits of a weight, which so lies within ±8. A bias has both counts together.
pub const WEIGHT_BITS: u32 = 12;
/// Output channels worked on at once.
pub(super) const BLOCK: usize = 16;

/// The sizes of a layer. Activations are stored row by row with the channels last.
#[derive(Debug, Clone, Copy)]
pub struct LayerShape {
    /// Height, width and channels of the input.
    pub input: [usize; 3],
    /// Height and width of the kernel.
    pub kernel: [usize; 2],
    /// Pixels between neighbouring outputs.
    pub stride: usize,
    /// Output channels.
    pub channels: usize,
    /// Whether negative outputs become 0.
    pub relu: bool,
}

/// A layer's weights, checked against its shape. The x86 kernels' safety rests on these checks.
#[derive(Debug, Clone)]
pub struct Layer {
    shape: LayerShape,
    output: [usize; 3],
    /// Where each output position's window starts in one input.
    starts: Vec<usize>,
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
        let LayerShape { input: [height, width, depth], kernel: [rows, columns], stride, channels, .. } =
            shape;
        if [height, width, depth, rows, columns, stride, channels]
            .iter()
            .any(|size| !(1..=4096).contains(size))
        {
            return Err("a layer has a size outside 1 to 4096");
        }
        if rows > height || columns > width {
            return Err("a kernel is larger than its input");
        }
        if !channels.is_multiple_of(BLOCK) || !(columns * depth).is_multiple_of(2) {
            return Err("a layer needs a multiple of 16 outputs and an even number of inputs per row");
        }
        let fan_in = rows * columns * depth;
        if weights.len() != channels * fan_in || biases.len() != channels {
            return Err("a layer's weights do not fit its input");
        }
        let output = [(height - rows) / stride + 1, (width - columns) / stride + 1, channels];
        let starts =
            (0..output[0]).flat_map(|y| (0..output[1]).map(move |x| (y * width + x) * stride * depth));
        let mut packed = vec![WeightPairs([[0; 2]; BLOCK]); weights.len() / 2 / BLOCK];
        for (channel, row) in weights.chunks_exact(fan_in).enumerate() {
            for (line, pair) in packed[channel / BLOCK * fan_in / 2..].iter_mut().zip(row.as_chunks().0) {
                line.0[channel % BLOCK] = *pair;
            }
        }
        Ok(Self {
            shape,
            output,
            starts: starts.collect(),
            weights: packed,
            biases: biases.as_chunks().0.to_vec(),
        })
    }

    /// Height, width and channels of the output.
    pub fn output_shape(&self) -> [usize; 3] {
        self.output
    }

    /// Values in one input.
    pub fn input_len(&self) -> usize {
        self.shape.input.iter().product()
    }

    /// Values in one output.
    pub fn output_len(&self) -> usize {
        self.output.iter().product()
    }

    /// The work for one input.
    pub fn multiply_adds(&self) -> usize {
        self.starts.len() * self.weights.len() * 2 * BLOCK
    }

    /// Where each window starts in `batch` inputs laid end to end, in the order of the outputs.
    pub(super) fn window_starts(&self, batch: usize) -> impl Iterator<Item = usize> + '_ {
        // Plain counters, since a `flat_map` costs as much as a small window's arithmetic.
        let (input_len, mut item_start, mut position) = (self.input_len(), 0, 0);
        (0..batch * self.starts.len()).map(move |_| {
            if position == self.starts.len() {
                (item_start, position) = (item_start + input_len, 0);
            }
            position += 1;
            item_start + self.starts[position - 1]
        })
    }

    /// Pairs of inputs in one row of a window, and values from one row to the next.
    pub(super) fn row_layout(&self) -> (usize, usize) {
        let [_, width, depth] = self.shape.input;
        (self.shape.kernel[1] * depth / 2, width * depth)
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = (&[WeightPairs], &[i32; BLOCK])> {
        (0..self.biases.len()).map(|index| self.block(index))
    }

    /// The weights of 16 channels, row by row of a window, and their biases.
    pub(super) fn block(&self, index: usize) -> (&[WeightPairs], &[i32; BLOCK]) {
        let lines = self.rows() * self.row_layout().0;
        (&self.weights[index * lines..][..lines], &self.biases[index])
    }

    /// Rows in a window.
    pub(super) fn rows(&self) -> usize {
        self.shape.kernel[0]
    }

    /// The least that an output may be.
    pub(super) fn floor(&self) -> i16 {
        if self.shape.relu { 0 } else { i16::MIN }
    }

    pub(super) fn activate(&self, sum: i32) -> i16 {
        (sum >> WEIGHT_BITS).clamp(self.floor().into(), i16::MAX.into()) as i16
    }
}
