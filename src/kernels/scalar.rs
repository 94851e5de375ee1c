//! The plainest statement of each kernel.

use super::layer::{BLOCK, Layer};
use super::patch::{Contrast, Grid, Placement, blend, split};
use crate::GrayView;

pub fn halve(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    for (x, out) in out.iter_mut().enumerate() {
        let block = [top[2 * x], top[2 * x + 1], bottom[2 * x], bottom[2 * x + 1]];
        *out = ((block.map(u16::from).iter().sum::<u16>() + 2) / 4) as u8;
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

pub fn normalise(patch: &mut [i16]) {
    let sum = patch.iter().map(|&sample| i32::from(sample)).sum();
    let sum_of_squares = patch.iter().map(|&sample| i32::from(sample).pow(2)).sum();
    let contrast = Contrast::new(patch.len(), sum, sum_of_squares);
    for sample in patch {
        *sample = contrast.apply(*sample);
    }
}

pub fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32 {
    super::equalise(patch).zip(weights).map(|(rank, &weight)| rank * i32::from(weight)).sum()
}

pub fn apply(layer: &Layer, input: &[i16], output: &mut [i16]) {
    let (row_pairs, row_stride) = layer.row_layout();
    let mut outputs = output.iter_mut();
    for start in layer.window_starts(input.len() / layer.input_len()) {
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
