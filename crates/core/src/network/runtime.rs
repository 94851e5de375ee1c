//! A chain of integer convolutions with ReLU between them, as `models/training` writes it.

use std::marker::PhantomData;

use super::file::{ModelFile, unusable};
use crate::error::Error;
use crate::kernels::{ACTIVATION_BITS, BLOCK, Backend, Layer, LayerShape, SLACK, Value};

/// Limits on what a model file may ask for.
const MAX_LAYERS: usize = 32;
const MAX_PADDING: usize = 8;
const MAX_ACTIVATIONS: usize = 1 << 20;
/// Fractional bits of a 16-bit weight. An 8-bit layer has a shift for each channel instead.
const WEIGHT_BITS: i32 = 12;

/// A network whose activations are `V`: `u8` with 8-bit weights, or `i16` with 16-bit ones.
#[derive(Debug, Clone)]
pub struct Network<V> {
    backend: Backend,
    input_shape: [usize; 3],
    /// Each with the rows and columns of zeros that go around its input.
    layers: Vec<(Layer, usize)>,
    output_shape: [usize; 3],
    multiply_adds: usize,
    activation: PhantomData<V>,
}

/// The buffers between layers. They grow to fit and are then reused.
#[derive(Debug, Default)]
pub struct Activations<V> {
    hidden: [Vec<V>; 2],
    outputs: Vec<i16>,
    /// For the kernels' own use.
    spare: Vec<i16>,
}

impl<V: Value> Network<V> {
    /// Reads the tensors under `name`, and packs the weights for this CPU.
    pub fn load(file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        Self::load_for(Backend::best(), file, name)
    }

    pub(crate) fn load_for(backend: Backend, file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        let sizes = |part: &str| -> Result<Vec<usize>, Error> {
            let (_, sizes) = file.tensor::<i32>(&format!("{name}.{part}"))?;
            sizes.into_iter().map(|size| usize::try_from(size).map_err(|_| unusable(name))).collect()
        };
        let input_shape: [usize; 3] = sizes("input")?.try_into().map_err(|_| unusable(name))?;
        let strides = sizes("strides")?;
        let is_padded = file.holds::<i32>(&format!("{name}.padding"));
        let paddings = if is_padded { sizes("padding")? } else { vec![0; strides.len()] };
        let is_sound =
            paddings.len() == strides.len() && paddings.iter().all(|&padding| padding <= MAX_PADDING);
        if !is_sound || !(1..=MAX_LAYERS).contains(&strides.len()) {
            return Err(unusable(name));
        }
        let (mut network, mut in_use) = (Self::without_layers(backend, input_shape), input_shape[2]);
        for (index, (&stride, padding)) in strides.iter().zip(paddings).enumerate() {
            let key = format!("{name}.{index}");
            let stored = StoredLayer::read::<V>(file, &key)?;
            let [height, width, depth] = network.output_shape;
            if stored.shape[3] != in_use
                || [height + 2 * padding, width + 2 * padding, depth]
                    .into_iter()
                    .fold(1, usize::saturating_mul)
                    > MAX_ACTIVATIONS
            {
                return Err(unusable(&key));
            }
            let relu = index + 1 < strides.len();
            let layer = stored
                .widened::<V>(depth, stride, relu, backend)
                .map_err(|why| Error::Model(format!("in `{key}`, {why}")))?;
            network.push(layer, padding).ok_or_else(|| unusable(&key))?;
            in_use = stored.shape[0];
        }
        Ok(network)
    }

    fn without_layers(backend: Backend, input_shape: [usize; 3]) -> Self {
        Self {
            backend,
            input_shape,
            layers: Vec::new(),
            output_shape: input_shape,
            multiply_adds: 0,
            activation: PhantomData,
        }
    }

    /// Unless its kernel is larger than what the last layer gives.
    fn push(&mut self, layer: Layer, padding: usize) -> Option<()> {
        let shape = layer.shape();
        let [height, width] = shape.output_extent(self.output_extent().map(|side| side + 2 * padding))?;
        self.output_shape = [height, width, shape.channels];
        self.multiply_adds =
            self.multiply_adds.saturating_add(self.output_len().saturating_mul(shape.fan_in()));
        self.layers.push((layer, padding));
        Some(())
    }

    /// Its first `count` layers and the rest, if neither is empty. The second takes the first's outputs, saturated.
    pub(crate) fn split_at(&self, count: usize) -> Option<(Self, Self)> {
        let part = |input_shape, layers: &[(Layer, usize)]| {
            let mut part = Self::without_layers(self.backend, input_shape);
            layers.iter().try_for_each(|(layer, padding)| part.push(layer.clone(), *padding))?;
            (!layers.is_empty()).then_some(part)
        };
        let (first, rest) = self.layers.split_at_checked(count)?;
        let first = part(self.input_shape, first)?;
        let rest = part(first.output_shape, rest)?;
        Some((first, rest))
    }

    /// The outputs for a whole number of inputs laid end to end. See [`to_real`] for their unit.
    pub fn run<'a>(&self, inputs: &[V], activations: &'a mut Activations<V>) -> &'a [i16] {
        let [height, width, depth] = self.input_shape;
        let batch = inputs.len() / (height * width * depth);
        self.run_on([height, width], batch, activations, |buffer| buffer.copy_from_slice(inputs))
    }

    /// The same for `batch` inputs that `fill` writes. On an `extent` larger than the network's own, it gives a grid of outputs.
    pub(crate) fn run_on<'a>(
        &self,
        mut extent: [usize; 2],
        batch: usize,
        Activations { hidden, outputs, spare }: &'a mut Activations<V>,
        fill: impl FnOnce(&mut [V]),
    ) -> &'a [i16] {
        let [mut last, mut next] = hidden.each_mut();
        let mut len = batch * extent[0] * extent[1] * self.input_shape[2];
        fill(room(last, len));
        for (index, (layer, padding)) in self.layers.iter().enumerate() {
            let shape = layer.shape();
            if *padding > 0 {
                extent = pad(&last[..len], extent, shape.depth, *padding, next);
                std::mem::swap(&mut last, &mut next);
            }
            let output = shape.output_extent(extent).expect("the input is no smaller than the network's own");
            len = batch * output[0] * output[1] * shape.channels;
            if index + 1 < self.layers.len() {
                self.backend.convolve(layer, extent, last, spare, room(next, len));
            } else {
                self.backend.convolve(layer, extent, last, spare, room(outputs, len));
            }
            extent = output;
            std::mem::swap(&mut last, &mut next);
        }
        &outputs[..len]
    }

    /// Values that one input gives. Each position's channels are filled out with zeros to a multiple of 16.
    pub fn output_len(&self) -> usize {
        self.output_shape.into_iter().fold(1, usize::saturating_mul)
    }

    /// Height, width and channels.
    pub(crate) fn input_shape(&self) -> [usize; 3] {
        self.input_shape
    }

    /// Input pixels between neighbouring outputs on a larger extent, if each then equals that of its own window.
    pub(crate) fn stride(&self) -> Option<usize> {
        self.layers.iter().try_fold(1_usize, |stride, (layer, padding)| {
            stride.checked_mul(layer.shape().stride).filter(|_| *padding == 0)
        })
    }

    /// Height and width of the output for one input of its own size.
    pub(crate) fn output_extent(&self) -> [usize; 2] {
        [self.output_shape[0], self.output_shape[1]]
    }

    /// About how long one input takes, at 160 multiply-adds of bytes a nanosecond, or 16 of words.
    pub(crate) fn nanos(&self) -> usize {
        self.multiply_adds / if size_of::<V>() == 1 { 160 } else { 16 }
    }
}

/// A layer as a file has it.
struct StoredLayer {
    /// Channels, rows, columns and depth.
    shape: [usize; 4],
    weights: Vec<i16>,
    biases: Vec<i32>,
    shifts: Vec<i32>,
}

impl StoredLayer {
    fn read<V>(file: &ModelFile<'_>, key: &str) -> Result<Self, Error> {
        let (weight, biases) = (format!("{key}.weight"), file.tensor::<i32>(&format!("{key}.bias"))?.1);
        let (shape, weights, shifts) = if size_of::<V>() == 1 {
            let (shape, weights) = file.tensor::<i8>(&weight)?;
            (shape, weights.into_iter().map(i16::from).collect(), file.tensor(&format!("{key}.shift"))?.1)
        } else {
            let (shape, weights) = file.tensor::<i16>(&weight)?;
            (shape, weights, vec![WEIGHT_BITS; biases.len()])
        };
        let fits =
            |shape: &[usize; 4]| !weights.is_empty() && biases.len() == shape[0] && shifts.len() == shape[0];
        let shape = shape.try_into().ok().filter(fits).ok_or_else(|| unusable(key))?;
        Ok(Self { shape, weights, biases, shifts })
    }

    /// Filled out with zero weights to whole blocks of channels, and to the `depth` that the last layer so has.
    fn widened<V: Value>(
        &self,
        depth: usize,
        stride: usize,
        relu: bool,
        backend: Backend,
    ) -> Result<Layer, &'static str> {
        let [channels, rows, columns, in_use] = self.shape;
        let shape =
            LayerShape { kernel: [rows, columns], depth, stride, channels: channels.next_multiple_of(BLOCK) };
        let mut weights = vec![0; shape.channels * shape.fan_in()];
        for (wide, stored) in weights.chunks_mut(depth).zip(self.weights.chunks(in_use)) {
            wide[..in_use].copy_from_slice(stored);
        }
        let [mut biases, mut shifts] = [self.biases.clone(), self.shifts.clone()];
        biases.resize(shape.channels, 0);
        shifts.resize(shape.channels, 0);
        Layer::new::<V>(shape, &weights, [&biases, &shifts], relu, backend.packing())
    }
}

/// Copies each input into a border of zeros, and returns the new extent.
fn pad<V: Value>(
    inputs: &[V],
    [height, width]: [usize; 2],
    depth: usize,
    padding: usize,
    out: &mut Vec<V>,
) -> [usize; 2] {
    let (extent, item_len) = ([height + 2 * padding, width + 2 * padding], height * width * depth);
    let padded_len = extent[0] * extent[1] * depth;
    let out = room(out, inputs.len() / item_len * padded_len);
    out.fill(V::default());
    for (out, item) in out.chunks_mut(padded_len).zip(inputs.chunks(item_len)) {
        for (out, row) in out.chunks_mut(extent[1] * depth).skip(padding).zip(item.chunks(width * depth)) {
            out[padding * depth..][..row.len()].copy_from_slice(row);
        }
    }
    extent
}

/// The first `len` values of a buffer that only ever grows, and that has the kernels' slack after them.
fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.resize(buffer.len().max(len + SLACK), T::default());
    &mut buffer[..len]
}

/// The number that an output, or a 16-bit activation, stands for.
pub fn to_real(activation: i16) -> f32 {
    f32::from(activation) / (1 << ACTIVATION_BITS) as f32
}

#[cfg(test)]
mod tests {
    use safetensors::tensor::{Dtype, TensorView};

    use super::*;

    /// Two channels that add up, and count, each pixel's 3×3 neighbourhood; then one that takes their difference.
    fn two_layers(padding: &[i32]) -> Vec<u8> {
        let integers = |values: &[i32]| {
            (
                Dtype::I32,
                vec![values.len()],
                values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>(),
            )
        };
        let tensors = [
            ("net.input", integers(&[2, 3, 1])),
            ("net.strides", integers(&[1, 1])),
            ("net.padding", integers(padding)),
            ("net.0.weight", (Dtype::I8, vec![2, 3, 3, 1], [[1; 9], [0; 9]].concat())),
            ("net.0.bias", integers(&[0, 18])),
            ("net.0.shift", integers(&[0, 1])),
            ("net.1.weight", (Dtype::I8, vec![1, 1, 1, 2], vec![1, 255])),
            ("net.1.bias", integers(&[-4])),
            ("net.1.shift", integers(&[0])),
        ];
        let views = tensors.iter().map(|(name, (dtype, shape, bytes))| {
            (name, TensorView::new(*dtype, shape.clone(), bytes).unwrap())
        });
        safetensors::serialize(views, Some([("format".into(), "3".into())].into())).unwrap()
    }

    #[test]
    fn layers_may_have_padding_and_any_number_of_channels() {
        let bytes = two_layers(&[1, 0]);
        for backend in Backend::available() {
            let network =
                Network::<u8>::load_for(backend, &ModelFile::parse(&bytes).unwrap(), "net").unwrap();
            let outputs =
                network.run(&[1, 2, 3, 4, 5, 6, 0, 0, 0, 0, 0, 20], &mut Activations::default()).to_vec();
            let firsts: Vec<_> = outputs.into_iter().step_by(BLOCK).collect();
            assert_eq!(firsts, [-1, 8, 3, -1, 8, 3, -13, 7, 7, -13, 7, 7], "{backend}");
        }
    }

    #[test]
    fn a_kernel_larger_than_its_input_or_unsound_padding_is_refused() {
        for padding in [&[0, 0][..], &[1], &[9, 0], &[-1, 0]] {
            assert!(Network::<u8>::load(&ModelFile::parse(&two_layers(padding)).unwrap(), "net").is_err());
        }
    }
}
