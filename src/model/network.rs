//! A chain of integer layers with ReLU between them, as `models/training/export.py` writes it.

use super::file::{ModelFile, unusable};
use crate::Error;
use crate::kernels::{ACTIVATION_BITS, Backend, Layer, LayerShape};

/// Limits on what a model file may ask for.
const MAX_LAYERS: usize = 32;
const MAX_ACTIVATIONS: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(crate) struct Network {
    input_shape: [usize; 3],
    layers: Vec<Layer>,
}

/// The buffers between layers. They grow to fit and are then reused.
#[derive(Debug, Default)]
pub(crate) struct Activations([Vec<i16>; 2]);

impl Network {
    /// Reads `NAME.input` (height, width, channels), `NAME.strides`, and each layer's
    /// `NAME.i.weight` (outputs, rows, columns, inputs) and `NAME.i.bias`.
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
        let mut layers: Vec<Layer> = Vec::new();
        for (index, &stride) in strides.iter().enumerate() {
            let (shape, weights) = file.tensor(&format!("{name}.{index}.weight"))?;
            let (_, biases) = file.tensor(&format!("{name}.{index}.bias"))?;
            let [channels, rows, columns, _] = shape[..] else { return Err(unusable(name)) };
            let input = layers.last().map_or(input_shape, Layer::output_shape);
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
            layers.push(
                Layer::new(shape, &weights, &biases)
                    .map_err(|why| Error::Model(format!("in `{name}`, {why}")))?,
            );
        }
        Ok(Self { input_shape, layers })
    }

    /// Height, width and channels.
    pub fn input_shape(&self) -> [usize; 3] {
        self.input_shape
    }

    pub fn output_len(&self) -> usize {
        self.layers.last().map_or(0, Layer::output_len)
    }

    pub fn multiply_adds(&self) -> usize {
        self.layers.iter().map(Layer::multiply_adds).sum()
    }

    /// The outputs for a whole number of inputs laid end to end. See [`to_real`] for the units of both.
    pub fn run<'a>(&self, backend: Backend, inputs: &[i16], activations: &'a mut Activations) -> &'a [i16] {
        let batch = inputs.len() / self.layers[0].input_len();
        let [last, next] = &mut activations.0;
        let (mut last, mut next) = (last, next);
        for (index, layer) in self.layers.iter().enumerate() {
            next.resize(next.len().max(batch * layer.output_len()), 0);
            let input = if index == 0 { inputs } else { &last[..batch * layer.input_len()] };
            backend.apply(layer, input, &mut next[..batch * layer.output_len()]);
            std::mem::swap(&mut last, &mut next);
        }
        &last[..batch * self.output_len()]
    }
}

/// The number that an activation stands for.
pub(crate) fn to_real(activation: i16) -> f32 {
    f32::from(activation) / (1 << ACTIVATION_BITS) as f32
}
