//! The plainest statement of each kernel.

use super::blocks::{Chroma, DEPTH, Tones, chromaticity, contrast, tone};
use super::colour::{ColourMatrix, LumaWeights};
use super::layer::{Layer, Value, activate};
use super::patch::{Grid, Placement, blend, equalise, split};
use super::windows::{BLOCK, Windows};
use crate::gray_view::GrayView;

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

pub fn luma<const N: usize>(weights: LumaWeights, pixels: &[[u8; N]], out: &mut [u8]) {
    for (out, pixel) in out.iter_mut().zip(pixels) {
        let term = |byte: usize| u16::from(pixel[byte]) * u16::from(weights.0[byte]);
        *out = ((term(0) + term(1) + term(2) + 64) >> 7) as u8;
    }
}

pub fn sample(picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
    let side = grid.side();
    for (row, out) in out.chunks_exact_mut(side).take(side).enumerate() {
        for (column, out) in out.iter_mut().enumerate() {
            let [x, y] = placement.position([column, row].map(|cell| grid.ticks()[cell]));
            let ((x, across), (y, down)) = (split(x, picture.width()), split(y, picture.height()));
            let pair = |y| [picture.row(y)[x], picture.row(y)[x + 1]];
            *out = blend(pair(y), pair(y + 1), across, down);
        }
    }
}

pub fn encode(kind: Tones, side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
    let tones: Vec<_> = luma.iter().map(|&sample| tone(sample)).collect();
    let contrast = contrast(kind, side, &tones);
    for (block, (out, chroma)) in out.iter_mut().zip(chroma).enumerate() {
        let places =
            [0, 1, side, side + 1].map(|step| block / (side / 2) * 2 * side + block % (side / 2) * 2 + step);
        let [a, b, c, d] = places.map(|place| contrast.to_byte(tones[place]));
        let [cb, cr] =
            chroma.map(|chroma| chromaticity(chroma, places.iter().map(|&place| luma[place]).sum()));
        *out = [a, b, c, d, cb, cr];
    }
}

pub fn equalised_dot(patch: &[i16], weights: &[i16]) -> i32 {
    equalise(patch).zip(weights).map(|(rank, &weight)| rank * i32::from(weight)).sum()
}

pub fn convolve<V: Value, O: Value>(layer: &Layer, windows: &Windows, input: &[V], output: &mut [O]) {
    let shape = layer.shape();
    for (start, output) in windows.starts().zip(output.chunks_mut(shape.channels)) {
        for (channel, out) in output.iter_mut().enumerate() {
            let (block, channel) = (&layer.blocks[channel / BLOCK], channel % BLOCK);
            let weights = &block.by_channel[channel * shape.fan_in()..][..shape.fan_in()];
            let mut sum = block.biases[channel];
            for (row, weights) in weights.chunks(shape.row_len()).enumerate() {
                for (&weight, &value) in weights.iter().zip(&input[start + row * windows.row_stride..]) {
                    sum = sum.wrapping_add(i32::from(weight) * i32::from(value.into()));
                }
            }
            *out = activate(sum, block.shifts[channel], layer.floor);
        }
    }
}
