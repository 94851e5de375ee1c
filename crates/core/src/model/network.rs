//! A chain of integer layers with ReLU between them, as `models/training` writes it.

use super::file::{ModelFile, unusable};
use crate::Error;
use crate::kernels::{ACTIVATION_BITS, Backend, ByteLayer, Layer, LayerShape, Windows};

/// Limits on what a model file may ask for.
const MAX_LAYERS: usize = 32;
const MAX_ACTIVATIONS: usize = 1 << 20;

/// Of 16-bit layers, or of 8-bit ones.
#[derive(Debug, Clone)]
pub struct Network<L = Layer> {
    input_shape: [usize; 3],
    layers: Vec<L>,
}

/// The buffers between layers. They grow to fit and are then reused.
#[derive(Debug, Default)]
pub struct Activations {
    words: [Vec<i16>; 2],
    bytes: [Vec<u8>; 2],
}

/// A layer as a model file holds it.
pub trait Stored: Sized {
    /// Reads the tensors under `name`. The outer error is the file's, and the inner one the layer's.
    fn read(file: &ModelFile<'_>, name: &str, shape: LayerShape)
    -> Result<Result<Self, &'static str>, Error>;

    fn windows(&self) -> &Windows;
}

impl Stored for Layer {
    fn read(
        file: &ModelFile<'_>,
        name: &str,
        shape: LayerShape,
    ) -> Result<Result<Self, &'static str>, Error> {
        Ok(Self::new(
            shape,
            &file.tensor(&format!("{name}.weight"))?.1,
            &file.tensor(&format!("{name}.bias"))?.1,
        ))
    }

    fn windows(&self) -> &Windows {
        self.windows()
    }
}

impl Stored for ByteLayer {
    fn read(
        file: &ModelFile<'_>,
        name: &str,
        shape: LayerShape,
    ) -> Result<Result<Self, &'static str>, Error> {
        let [biases, shifts] = ["bias", "shift"].map(|part| file.tensor(&format!("{name}.{part}")));
        Ok(Self::new(shape, &file.tensor(&format!("{name}.weight"))?.1, &biases?.1, &shifts?.1))
    }

    fn windows(&self) -> &Windows {
        self.windows()
    }
}

impl<L: Stored> Network<L> {
    /// Reads `NAME.input` (height, width, channels), `NAME.strides`, and each layer's tensors under `NAME.i`.
    pub fn load(file: &ModelFile<'_>, name: &str) -> Result<Self, Error> {
        let sizes = |part: &str| -> Result<Vec<usize>, Error> {
            Ok(file
                .tensor::<i32>(&format!("{name}.{part}"))?
                .1
                .iter()
                .map(|&size| size.max(0) as usize)
                .collect())
        };
        let input_shape: [usize; 3] = sizes("input")?.try_into().map_err(|_| unusable(name))?;
        let strides = sizes("strides")?;
        if !(1..=MAX_LAYERS).contains(&strides.len()) {
            return Err(unusable(name));
        }
        let mut layers: Vec<L> = Vec::new();
        for (index, &stride) in strides.iter().enumerate() {
            let [channels, rows, columns, _] = file.shape(&format!("{name}.{index}.weight"))?[..] else {
                return Err(unusable(name));
            };
            let input = layers.last().map_or(input_shape, |layer| layer.windows().output_shape());
            if input.into_iter().fold(1, usize::saturating_mul) > MAX_ACTIVATIONS {
                return Err(unusable(name));
            }
            let shape = LayerShape {
                input,
                kernel: [rows, columns],
                stride,
                channels,
                relu: index + 1 < strides.len(),
            };
            let layer = L::read(file, &format!("{name}.{index}"), shape)?;
            layers.push(layer.map_err(|why| Error::Model(format!("in `{name}`, {why}")))?);
        }
        Ok(Self { input_shape, layers })
    }

    /// Height, width and channels.
    pub fn input_shape(&self) -> [usize; 3] {
        self.input_shape
    }

    pub fn output_len(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.windows().output_len())
    }

    pub fn multiply_adds(&self) -> usize {
        self.layers.iter().map(|layer| layer.windows().multiply_adds()).sum()
    }
}

impl Network<Layer> {
    /// The outputs for a whole number of inputs laid end to end. See [`to_real`] for the units of both.
    pub fn run<'a>(&self, backend: Backend, inputs: &[i16], activations: &'a mut Activations) -> &'a [i16] {
        let batch = inputs.len() / self.layers[0].windows().input_len();
        let [mut last, mut next] = activations.words.each_mut();
        for (index, layer) in self.layers.iter().enumerate() {
            let input = if index == 0 { inputs } else { &last[..batch * layer.windows().input_len()] };
            backend.apply(layer, input, room(next, batch * layer.windows().output_len()));
            std::mem::swap(&mut last, &mut next);
        }
        &last[..batch * self.output_len()]
    }
}

impl Network<ByteLayer> {
    /// Normalises a whole number of patches laid end to end, and gives their outputs. See [`to_real`].
    pub fn run<'a>(&self, backend: Backend, patches: &[i16], activations: &'a mut Activations) -> &'a [i16] {
        let patch_len = self.layers[0].windows().input_len();
        let batch = patches.len() / patch_len;
        let [mut last, mut next] = activations.bytes.each_mut();
        for (patch, bytes) in patches.chunks(patch_len).zip(room(last, patches.len()).chunks_mut(patch_len)) {
            backend.normalise_to_bytes(patch, bytes);
        }
        let outputs = room(&mut activations.words[0], batch * self.output_len());
        for (index, layer) in self.layers.iter().enumerate() {
            let input = &last[..batch * layer.windows().input_len()];
            if index + 1 < self.layers.len() {
                backend.apply_bytes(layer, input, room(next, batch * layer.windows().output_len()));
            } else {
                backend.apply_bytes(layer, input, outputs);
            }
            std::mem::swap(&mut last, &mut next);
        }
        outputs
    }
}

/// The first `len` values of a buffer that only ever grows.
fn room<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    buffer.resize(buffer.len().max(len), T::default());
    &mut buffer[..len]
}

/// The number that an activation stands for.
pub fn to_real(activation: i16) -> f32 {
    f32::from(activation) / (1 << ACTIVATION_BITS) as f32
}
