//! Each kernel on each back end: `cargo bench --bench kernels`. For layers, an item is a multiply-add.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::ItemsCount;
use faceswarm::GrayView;
use faceswarm_core::kernels::{Backend, ByteLayer, Grid, Layer, LayerShape, Placement};

fn main() {
    divan::main();
}

fn noise(len: usize) -> impl Iterator<Item = u8> {
    (0..len as u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 24) as u8)
}

fn samples(len: usize) -> Vec<i16> {
    noise(len).map(|grey| 4 * i16::from(grey)).collect()
}

#[divan::bench(args = Backend::all())]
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

#[divan::bench(args = Backend::all())]
fn sample_upright_16(bencher: Bencher, backend: Backend) {
    sample(bencher, backend, 16, [1.3, 0.0]);
}

#[divan::bench(args = Backend::all(), consts = [16, 19, 40])]
fn sample_rotated<const SIDE: usize>(bencher: Bencher, backend: Backend) {
    sample(bencher, backend, SIDE, [1.1, 0.6]);
}

#[divan::bench(args = Backend::all())]
fn normalise_16(bencher: Bencher, backend: Backend) {
    let (patch, mut out) = (samples(256), [0; 256]);
    bencher.bench_local(|| backend.normalise_to_bytes(black_box(&patch), black_box(&mut out)));
}

#[divan::bench(args = Backend::all())]
fn equalise_and_score_19(bencher: Bencher, backend: Backend) {
    let patch = samples(361);
    bencher.bench_local(|| backend.equalised_dot(black_box(&patch), &patch));
}

const GLANCE_FIRST: LayerShape =
    LayerShape { input: [16, 16, 1], kernel: [16, 16], stride: 1, channels: 96, relu: true };
const JUDGE_FIRST: LayerShape =
    LayerShape { input: [40, 40, 1], kernel: [4, 4], stride: 2, channels: 16, relu: true };
const JUDGE_LARGEST: LayerShape =
    LayerShape { input: [9, 9, 48], kernel: [3, 3], stride: 1, channels: 64, relu: true };

fn weight_count(shape: LayerShape) -> usize {
    shape.channels * shape.kernel[0] * shape.kernel[1] * shape.input[2]
}

fn byte_layer(bencher: Bencher, backend: Backend, shape: LayerShape, batch: usize) {
    let weights: Vec<i8> = noise(weight_count(shape)).map(|byte| byte.cast_signed() / 8).collect();
    let layer = ByteLayer::new(shape, &weights, &vec![0; shape.channels], &vec![7; shape.channels]).unwrap();
    let input: Vec<u8> = noise(batch * layer.windows().input_len()).collect();
    let mut output = vec![0u8; batch * layer.windows().output_len()];
    let work = ItemsCount::new(batch * layer.windows().multiply_adds());
    bencher
        .counter(work)
        .bench_local(|| backend.apply_bytes(&layer, black_box(&input), black_box(&mut output)));
}

#[divan::bench(args = Backend::all())]
fn glance_first_layer(bencher: Bencher, backend: Backend) {
    byte_layer(bencher, backend, GLANCE_FIRST, 28);
}

#[divan::bench(args = Backend::all())]
fn judge_first_layer(bencher: Bencher, backend: Backend) {
    byte_layer(bencher, backend, JUDGE_FIRST, 1);
}

#[divan::bench(args = Backend::all())]
fn judge_largest_layer(bencher: Bencher, backend: Backend) {
    byte_layer(bencher, backend, JUDGE_LARGEST, 1);
}

#[divan::bench(args = Backend::all())]
fn judge_largest_layer_in_16_bits(bencher: Bencher, backend: Backend) {
    let layer = Layer::new(JUDGE_LARGEST, &samples(weight_count(JUDGE_LARGEST)), &[0; 64]).unwrap();
    let (input, mut output) = (samples(layer.windows().input_len()), vec![0; layer.windows().output_len()]);
    let work = ItemsCount::new(layer.windows().multiply_adds());
    bencher.counter(work).bench_local(|| backend.apply(&layer, black_box(&input), black_box(&mut output)));
}

/// A chain of dependent simple operations runs at one a cycle, so its rate is the clock that the peak follows from.
#[divan::bench(counter = ItemsCount::new(30_000u32))]
fn clock() -> u64 {
    let step = black_box(3);
    (0..10_000).fold(black_box(1u64), |value, _| (value.wrapping_add(step) ^ step).rotate_left(7))
}
