//! An ONNX file that takes one aligned face and gives one vector.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use faceswarm_core::identity::CROP_SIDE;
use ndarray::Array2;
use rten::{Dimension, Model, NodeId, RunOptions, ThreadPool, Value};

const CROP_BYTES: usize = 3 * CROP_SIDE * CROP_SIDE;
/// The lengths that a face's vector may have.
const WIDTHS: RangeInclusive<usize> = 64..=1024;
/// A network of a fixed batch size is given one face that many times.
const BATCHES: RangeInclusive<usize> = 1..=64;

/// The values that a network expects for black and white.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scaling {
    MinusOneToOne,
    ZeroTo255,
    ZeroToOne,
}

impl Scaling {
    pub const ALL: [Self; 3] = [Self::MinusOneToOne, Self::ZeroTo255, Self::ZeroToOne];

    fn apply(self, byte: u8) -> f32 {
        match self {
            Self::MinusOneToOne => (f32::from(byte) - 127.5) / 128.0,
            Self::ZeroTo255 => f32::from(byte),
            Self::ZeroToOne => f32::from(byte) / 255.0,
        }
    }
}

pub(crate) struct Network {
    model: Model,
    input: NodeId,
    /// The batch, and then planes of rows or rows of pixels.
    shape: [usize; 4],
    output: NodeId,
    width: usize,
    threads: usize,
    options: RunOptions,
}

impl Network {
    pub fn load(bytes: Vec<u8>) -> Result<Self> {
        let model = Model::load(bytes)
            .map_err(|error| anyhow!("it is damaged, or not an ONNX file that can be run here ({error})"))?;
        let (&[input], Some(&output)) = (model.input_ids(), model.output_ids().first()) else {
            bail!("it is not a face recogniser, which has one input and gives a vector");
        };
        let (shape, threads) = (input_shape(model.input_shape(0))?, rayon::current_num_threads());
        let options =
            RunOptions::default().with_thread_pool(Some(Arc::new(ThreadPool::with_num_threads(threads))));
        let mut network = Self { model, input, shape, output, width: 0, threads, options };
        (network.output, network.width) = network.find_vector()?;
        Ok(network)
    }

    /// How many values a face's vector has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// A row of unit length for each crop. One without a direction is all zeros.
    pub fn run(&self, crops: &[impl AsRef<[u8]> + Sync], scaling: Scaling) -> Result<Array2<f32>> {
        let rows = on_plain_threads(crops, self.threads, |crop| {
            let vector = self.outputs(crop.as_ref(), scaling, &[self.output])?.swap_remove(0);
            ensure!(vector.len() == self.width, "the length of its vector changes from face to face");
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
            Ok(if length.is_normal() {
                vector.iter().map(|value| value / length).collect()
            } else {
                vec![0.0; self.width]
            })
        })?;
        Ok(Array2::from_shape_vec((crops.len(), self.width), rows.concat())?)
    }

    /// Some networks give the vector's length beside it. Anything more is a detector's answer.
    fn find_vector(&self) -> Result<(NodeId, usize)> {
        let ids = self.model.output_ids();
        let outputs =
            on_plain_threads(&[[128; CROP_BYTES]], 1, |grey| self.outputs(grey, Scaling::ZeroToOne, ids))?;
        let lengths: Vec<usize> = outputs[0].iter().map(Vec::len).collect();
        match ids.iter().zip(&lengths).filter(|(_, length)| **length > 1).collect::<Vec<_>>()[..] {
            [(&id, &width)] if WIDTHS.contains(&width) => Ok((id, width)),
            _ => bail!(
                "it is not a face recogniser: its outputs have {lengths:?} values, and a recogniser gives one vector of {} to {}",
                WIDTHS.start(),
                WIDTHS.end()
            ),
        }
    }

    fn outputs(&self, crop: &[u8], scaling: Scaling, ids: &[NodeId]) -> Result<Vec<Vec<f32>>> {
        let (batch, scaled) = (self.shape[0], |&byte| scaling.apply(byte));
        let values: Vec<f32> = match self.shape[1] {
            3 => (0..3).flat_map(|plane| crop[plane..].iter().step_by(3)).map(scaled).collect(),
            _ => crop.iter().map(scaled).collect(),
        };
        let input = Value::from_shape(self.shape, values.repeat(batch))?;
        let outputs = self.model.run(vec![(self.input, input.into())], ids, Some(self.options.clone()));
        let outputs = outputs.map_err(|error| {
            anyhow!("it is not a face recogniser, or cannot be run on 112x112 pixels ({error})")
        })?;
        let first_of_batch = |output: Value| {
            let tensor = output
                .into_tensor::<f32>()
                .context("it is not a face recogniser: it gives no real numbers")?;
            let mut values = tensor.into_data();
            values.truncate(values.len() / batch);
            Ok(values)
        };
        outputs.into_iter().map(first_of_batch).collect()
    }
}

fn input_shape(stated: Option<Vec<Dimension>>) -> Result<[usize; 4]> {
    let fixed = |dimension: &Dimension| match dimension {
        Dimension::Fixed(size) => Some(*size),
        Dimension::Symbolic(_) => None,
    };
    let sizes: Vec<_> = stated.map_or(vec![None; 4], |dimensions| dimensions.iter().map(fixed).collect());
    let batch = sizes.first().copied().flatten().unwrap_or(1);
    let fits = |shape: &[usize; 4]| {
        sizes.len() == 4
            && sizes.iter().zip(shape).all(|(size, wanted)| size.is_none_or(|size| size == *wanted))
    };
    let shapes = [[batch, 3, CROP_SIDE, CROP_SIDE], [batch, CROP_SIDE, CROP_SIDE, 3]];
    shapes.into_iter().find(fits).filter(|_| BATCHES.contains(&batch)).with_context(|| {
        let sizes: Vec<_> =
            sizes.iter().map(|size| size.map_or("N".into(), |size| size.to_string())).collect();
        format!(
            "it is not a face recogniser of the usual kind: it takes {}, and not 1x3x112x112",
            sizes.join("x")
        )
    })
}

/// A rayon thread that waited for the runtime's own pool would meanwhile take up its caller's other work, which may
/// want the same recogniser.
fn on_plain_threads<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    std::thread::scope(|scope| {
        let shares = items.chunks(items.len().div_ceil(threads));
        let workers: Vec<_> =
            shares.map(|share| scope.spawn(|| share.iter().map(&work).collect::<Result<Vec<_>>>())).collect();
        // All are joined before any error returns, or the scope would pass on a panic.
        let joined: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
        let mut results = Vec::new();
        for share in joined {
            results.extend(share.map_err(|_| anyhow!("the runtime failed on it"))??);
        }
        Ok(results)
    })
}
