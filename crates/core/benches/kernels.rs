//! Each kernel on each back end: `cargo bench -p faceswarm-core --bench kernels`. For layers, an item is a multiply-add.

#![allow(dead_code, unused_imports, reason = "the kernels are private, so their source is compiled in")]

#[path = "../src/error.rs"]
mod error;
#[path = "../src/gray_view.rs"]
mod gray_view;
#[path = "../src/kernels/mod.rs"]
mod kernels;

use std::hint::black_box;

use divan::Bencher;
use divan::counter::ItemsCount;
use gray_view::GrayView;
use kernels::{Backend, Grid, Layer, LayerShape, LumaWeights, Placement, SLACK};

fn main() {
    divan::main();
}

fn noise(len: usize) -> impl Iterator<Item = u8> {
    (0..len as u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8)
}

fn samples(len: usize) -> Vec<i16> {
    noise(len).map(|grey| 4 * i16::from(grey)).collect()
}

#[divan::bench(args = Backend::available())]
fn halve_640x480(bencher: Bencher, backend: Backend) {
    let (pixels, mut out): (Vec<u8>, _) = (noise(640 * 480).collect(), vec![0; 320 * 240]);
    bencher.bench_local(|| {
        for (rows, out) in pixels.chunks(2 * 640).zip(black_box(&mut out).chunks_mut(320)) {
            backend.halve(rows, &rows[640..], out);
        }
    });
}

fn sample(bencher: Bencher, backend: Backend, side: usize, step: [f32; 2]) {
    let (pixels, grid): (Vec<u8>, _) = (noise(160 * 120).collect(), Grid::new(side));
    let (picture, mut out) = (GrayView::new(&pixels, 160, 120, 160).unwrap(), vec![0; grid.padded_len()]);
    bencher.bench_local(|| {
        backend.sample(picture, black_box(Placement::new([80.3, 60.6], step)), &grid, black_box(&mut out))
    });
}

#[divan::bench(args = Backend::available())]
fn sample_upright_16(bencher: Bencher, backend: Backend) {
    sample(bencher, backend, 16, [1.3, 0.0]);
}

#[divan::bench(args = Backend::available(), consts = [16, 19, 40])]
fn sample_rotated<const SIDE: usize>(bencher: Bencher, backend: Backend) {
    sample(bencher, backend, SIDE, [1.1, 0.6]);
}

#[divan::bench(args = Backend::available())]
fn equalise_and_score_19(bencher: Bencher, backend: Backend) {
    let patch = samples(361);
    bencher.bench_local(|| backend.equalised_dot(black_box(&patch), &patch));
}

#[divan::bench(args = Backend::available())]
fn luma_of_640x480_rgb(bencher: Bencher, backend: Backend) {
    let (pixels, mut out): (Vec<u8>, _) = (noise(3 * 640 * 480).collect(), vec![0; 640 * 480]);
    bencher.bench_local(|| backend.luma::<3>(LumaWeights::RGB, black_box(&pixels), black_box(&mut out)));
}

/// Two of the verifier's layers, each with the side of its input.
const FIRST: (LayerShape, usize) = (LayerShape { kernel: [2, 2], depth: 6, stride: 1, channels: 16 }, 20);
const LARGEST: (LayerShape, usize) = (LayerShape { kernel: [3, 3], depth: 48, stride: 1, channels: 64 }, 9);

fn layer(bencher: Bencher, backend: Backend, (shape, side): (LayerShape, usize)) {
    let weights: Vec<i16> =
        noise(shape.channels * shape.fan_in()).map(|byte| (byte.cast_signed() / 8).into()).collect();
    let (biases, shifts) = (vec![0; shape.channels], vec![7; shape.channels]);
    let layer = Layer::new::<u8>(shape, &weights, [&biases, &shifts], true, backend.packing()).unwrap();
    let input: Vec<u8> = noise(side * side * shape.depth + SLACK).collect();
    let [rows, columns] = shape.output_extent([side; 2]).unwrap();
    let mut output = vec![0u8; rows * columns * shape.channels];
    let mut spare = Vec::new();
    let work = ItemsCount::new(output.len() * shape.fan_in());
    bencher.counter(work).bench_local(|| {
        backend.convolve(&layer, [side; 2], black_box(&input), &mut spare, black_box(&mut output))
    });
}

#[divan::bench(args = Backend::available())]
fn first_layer(bencher: Bencher, backend: Backend) {
    layer(bencher, backend, FIRST);
}

#[divan::bench(args = Backend::available())]
fn largest_layer(bencher: Bencher, backend: Backend) {
    layer(bencher, backend, LARGEST);
}

/// A chain of dependent simple operations runs at one a cycle, so its rate is the clock that the peak follows from.
#[divan::bench(counter = ItemsCount::new(30_000u32))]
fn clock() -> u64 {
    let step = black_box(3);
    (0..10_000).fold(black_box(1u64), |value, _| (value.wrapping_add(step) ^ step).rotate_left(7))
}
