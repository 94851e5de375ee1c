//! The plainest statement of each kernel.

use super::byte_layer::{ByteLayer, Output};
use super::colour::ColourMatrix;
use super::layer::Layer;
use super::patch::{Contrast, Grid, Placement, blend, split};
use super::windows::BLOCK;
use crate::GrayView;

pub fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    for (x, out) in out.iter_mut().enumerate() {
        let block = [top[2 * x], top[2 * x + 1], bottom[2 * x], bottom[2 * x + 1]];
        *out = ((block.map(u16::from).iter().sum::<u16>() + 2) / 4) as u8;
    }
}

pub fn colour(matrix: ColourMatrix, [luma, cb, cr]: [&[u8]; 3], out: &mut [u32]) {
    for (x, out) in out.iter_mut().enumerate() {
        let [high, low] = matrix.halves(luma[x], cb[x], cr[x]);
        *out = u32::from(high) << 16 | u32::from(low);
    }
}

pub fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    let side = grid.side();
    for (row, out) in out.chunks_exact_mut(side).take(side).enumerate() {
        for (column, out) in out.iter_mut().enumerate() {
            let [x, y] = placement.position([column, row].map(|cell| 2 * cell as i16 + 1 - side as i16));
            let ((x, across), (y, down)) = (split(x, picture.width()), split(y, picture.height()));
            let pair = |y| [picture.row(y)[x], picture.row(y)[x + 1]];
            *out = blend(pair(y), pair(y + 1), across, down);
        }
    }
}

fn contrast(patch: &[i16]) -> Contrast {
    let sum = patch.iter().map(|&sample| i32::from(sample)).sum();
    let sum_of_squares = patch.iter().map(|&sample| i32::from(sample).pow(2)).sum();
    Contrast::new(patch.len(), sum, sum_of_squares)
}

pub fn normalise(patch: &mut [i16]) {
    let contrast = contrast(patch);
    for sample in patch {
        *sample = contrast.apply(*sample);
    }
}

pub fn normalise_to_bytes(patch: &[i16], out: &mut [u8]) {
    let contrast = contrast(patch);
    for (out, &sample) in out.iter_mut().zip(patch) {
        *out = contrast.to_byte(sample);
    }
}

pub fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32 {
    super::equalise(patch).zip(weights).map(|(rank, &weight)| rank * i32::from(weight)).sum()
}

pub fn apply(layer: &Layer, input: &[i16], output: &mut [i16]) {
    let (row_pairs, row_stride) = layer.row_layout();
    let mut outputs = output.iter_mut();
    for start in layer.windows().starts(input.len()) {
        for (weights, biases) in layer.blocks() {
            for (channel, out) in (0..BLOCK).zip(&mut outputs) {
                let mut sum = biases[channel];
                for (row, weights) in weights.chunks(row_pairs).enumerate() {
                    let weights = weights.iter().flat_map(|pairs| pairs.0[channel]);
                    for (weight, &value) in weights.zip(&input[start + row * row_stride..]) {
                        sum = sum.wrapping_add(i32::from(weight) * i32::from(value));
                    }
                }
                *out = layer.activate(sum);
            }
        }
    }
}

pub fn apply_bytes<T: Output>(layer: &ByteLayer, input: &[u8], output: &mut [T]) {
    let windows = layer.windows();
    for (start, output) in windows.starts(input.len()).zip(output.chunks_mut(windows.channels())) {
        for (channel, (out, weights)) in
            output.iter_mut().zip(layer.weights.chunks(windows.fan_in())).enumerate()
        {
            let block = &layer.blocks[channel / BLOCK];
            let mut sum = block.biases[channel % BLOCK];
            for (row, weights) in weights.chunks(windows.row_len()).enumerate() {
                for (&weight, &value) in weights.iter().zip(&input[start + row * windows.row_stride()..]) {
                    sum = sum.wrapping_add(i32::from(weight) * i32::from(value));
                }
            }
            *out = T::saturated(sum >> block.shifts[channel % BLOCK]);
        }
    }
}
