//! Where the windows of an unpadded convolution lie. A dense layer is one whose kernel covers its input.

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

/// A shape that has been checked: each window lies inside one input. The x86 kernels' safety rests on that.
#[derive(Debug, Clone)]
pub struct Windows {
    shape: LayerShape,
    output: [usize; 3],
    /// Where each output position's window starts in one input.
    starts: Vec<usize>,
}

impl Windows {
    /// Fails unless the shape is sound and has this many weights and biases.
    pub(super) fn new(shape: LayerShape, weights: usize, biases: usize) -> Result<Self, &'static str> {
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
        if !channels.is_multiple_of(BLOCK) {
            return Err("a layer needs a multiple of 16 outputs");
        }
        if weights != channels * rows * columns * depth || biases != channels {
            return Err("a layer's weights do not fit its input");
        }
        let output = [(height - rows) / stride + 1, (width - columns) / stride + 1, channels];
        let starts =
            (0..output[0]).flat_map(|y| (0..output[1]).map(move |x| (y * width + x) * stride * depth));
        Ok(Self { shape, output, starts: starts.collect() })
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
        self.output_len() * self.fan_in()
    }

    /// Whether this many values are whole inputs, and that many their outputs.
    pub(super) fn fits(&self, inputs: usize, outputs: usize) -> bool {
        let batch = outputs / self.output_len();
        outputs == batch * self.output_len() && inputs == batch * self.input_len()
    }

    pub(super) fn channels(&self) -> usize {
        self.shape.channels
    }

    /// Values in one window.
    pub(super) fn fan_in(&self) -> usize {
        self.rows() * self.row_len()
    }

    /// Rows in a window.
    pub(super) fn rows(&self) -> usize {
        self.shape.kernel[0]
    }

    /// Values in one row of a window.
    pub(super) fn row_len(&self) -> usize {
        self.shape.kernel[1] * self.shape.input[2]
    }

    /// Values from one row of a window to the next.
    pub(super) fn row_stride(&self) -> usize {
        self.shape.input[1] * self.shape.input[2]
    }

    /// Where each window starts in the whole inputs among `values`, in the order of the outputs.
    #[inline]
    pub(super) fn starts(&self, values: usize) -> impl Iterator<Item = usize> + '_ {
        // Plain counters, since a `flat_map` costs as much as a small window's arithmetic.
        let (input_len, mut item_start, mut position) = (self.input_len(), 0, 0);
        (0..values / input_len * self.starts.len()).map(move |_| {
            if position == self.starts.len() {
                (item_start, position) = (item_start + input_len, 0);
            }
            position += 1;
            item_start + self.starts[position - 1]
        })
    }
}
