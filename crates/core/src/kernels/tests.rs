//! Every back end against the scalar reference, and the reference against real-number arithmetic.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

/// What the reference gives, once every other back end has given the same.
fn agreed<T: PartialEq + Debug>(kernel: impl Fn(Backend) -> T) -> T {
    let reference = kernel(Backend::Scalar);
    for backend in Backend::all() {
        assert_eq!(kernel(backend), reference, "{backend}");
    }
    reference
}

fn random<T>(seed: u64, len: usize, draw: impl Fn(&mut Pcg32) -> T) -> Vec<T> {
    let mut rng = Pcg32::seed_from_u64(seed);
    (0..len).map(|_| draw(&mut rng)).collect()
}

fn sampled(backend: Backend, picture: GrayView<'_>, placement: Placement, side: usize) -> Vec<i16> {
    let grid = Grid::new(side);
    let mut out = vec![0; grid.padded_len()];
    backend.sample(picture, placement, &grid, &mut out);
    out[..side * side].to_vec()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn halving_averages_blocks(seed: u64, len in 0..140usize) {
        let rows: Vec<u8> = random(seed, 4 * len, |rng| rng.random());
        let (top, bottom) = rows.split_at(2 * len);
        let out = agreed(|backend| {
            let mut out = vec![0; len];
            backend.halve(top, bottom, &mut out);
            out
        });
        for (x, &mean) in out.iter().enumerate() {
            let exact: f32 = [top, bottom].iter().flat_map(|row| &row[2 * x..][..2]).map(|&p| p as f32 / 4.0).sum();
            prop_assert!((mean as f32 - exact).abs() <= 0.5);
        }
    }

    #[test]
    fn colours_follow_bt_601(seed: u64, len in 0..600usize) {
        let planes: [Vec<u8>; 3] = [1, 2, 3].map(|plane| random(seed ^ plane, len, |rng| rng.random()));
        for (matrix, black, gains) in [(ColourMatrix::FULL, 0.0, [1.0; 2]), (ColourMatrix::LIMITED, 16.0, [255.0 / 219.0, 255.0 / 224.0])] {
            let out = agreed(|backend| {
                let mut out = vec![0; len];
                backend.colour(matrix, planes.each_ref().map(Vec::as_slice), &mut out);
                out
            });
            for (x, pixel) in out.iter().enumerate() {
                let y = (f32::from(planes[0][x]) - black) * gains[0];
                let [cb, cr] = [1, 2].map(|plane| (f32::from(planes[plane][x]) - 128.0) * gains[1]);
                let exact = [0.0, y + 1.402 * cr, y - 0.344 * cb - 0.714 * cr, y + 1.772 * cb];
                for (channel, exact) in pixel.to_be_bytes().into_iter().zip(exact) {
                    prop_assert!((f32::from(channel) - exact.clamp(0.0, 255.0)).abs() < 3.0);
                }
            }
        }
    }

    #[test]
    fn sampling_agrees_anywhere_on_and_off_any_picture(
        seed: u64,
        (width, height, padding) in (1..50usize, 1..50usize, 0..3usize),
        centre in [-30.0..80.0f32, -30.0..80.0f32],
        step in [-4.5..4.5f32, -4.5..4.5f32],
        side in prop_oneof![Just(16), 1..=Grid::MAX_SIDE],
    ) {
        let stride = width + padding;
        let pixels: Vec<u8> = random(seed, stride * (height - 1) + width, |rng| rng.random());
        let picture = GrayView::new(&pixels, width, height, stride).unwrap();
        agreed(|backend| sampled(backend, picture, Placement::new(centre, step), side));
        // The upright path, at every step that it takes.
        agreed(|backend| sampled(backend, picture, Placement::new(centre, [step[0].abs() / 2.2, 0.0]), 16));
    }

    #[test]
    fn sampling_a_ramp_reads_back_the_positions(angle in -3.2..3.2f32, step in 0.3..1.6f32) {
        let pixels: Vec<u8> = (0..64 * 64).map(|i| (3 * (i % 64) + i / 64) as u8).collect();
        let picture = GrayView::new(&pixels, 64, 64, 64).unwrap();
        let (a, b) = (step * angle.cos(), step * angle.sin());
        let patch = sampled(Backend::Scalar, picture, Placement::new([30.3, 32.6], [a, b]), 19);
        for (i, &sample) in patch.iter().enumerate() {
            let (right, down) = ((i % 19) as f32 - 9.0, (i / 19) as f32 - 9.0);
            let exact = 3.0 * (30.3 + right * a - down * b) + 32.6 + right * b + down * a;
            prop_assert!((sample as f32 / 4.0 - exact).abs() < 0.35);
        }
    }

    #[test]
    fn normalising_gives_zero_mean_and_damped_unit_variance(
        seed: u64, vectors in 1..=121usize, low in 0..=1020i16, spread in 0..=1020i16,
    ) {
        let patch = random(seed, 16 * vectors, |rng| rng.random_range(low..=1020.min(low + spread)));
        let out = agreed(|backend| {
            let mut out = patch.clone();
            backend.normalise(&mut out);
            out
        });
        let mean_of = |f: &dyn Fn(f64) -> f64| patch.iter().map(|&p| f(p as f64 / 4.0)).sum::<f64>() / patch.len() as f64;
        let mean = mean_of(&|p| p);
        let deviation = (mean_of(&|p| (p - mean).powi(2)) + 9.0).sqrt();
        let bytes = agreed(|backend| {
            let mut bytes = vec![0; patch.len()];
            backend.normalise_to_bytes(&patch, &mut bytes);
            bytes
        });
        for ((&before, &after), &byte) in patch.iter().zip(&out).zip(&bytes) {
            let exact = (before as f64 / 4.0 - mean) / deviation;
            prop_assert!((after as f64 / 512.0 - exact).abs() < 0.01);
            prop_assert!((byte as f64 - (128.0 + 32.0 * exact).clamp(0.0, 255.0)).abs() < 0.8);
        }
    }

    #[test]
    fn the_equalised_dot_weighs_ranks(seed: u64, len in 0..=MAX_EQUALISED_SAMPLES, brightest in 0..=255i16, least in prop_oneof![Just(4095i16), -4095..=4095i16]) {
        let patch = random(seed, len, |rng| 4 * rng.random_range(0..=brightest));
        let weights = random(!seed, len, |rng| rng.random_range(least..=MAX_EQUALISED_WEIGHT));
        let rank = |p: i16| patch.iter().map(|&q| i32::from(q < p) + i32::from(q <= p)).sum::<i32>();
        let exact: i32 = patch.iter().zip(&weights).map(|(&p, &w)| rank(p) * i32::from(w)).sum();
        prop_assert_eq!(agreed(|backend| backend.equalised_dot(&patch, &weights)), exact);
    }

    #[test]
    fn layers_convolve(
        seed: u64, relu: bool, range in prop_oneof![Just(900i16), Just(i16::MAX)],
        [rows, columns, stride, blocks, batch] in [1..4usize, 1..4, 1..4, 1..10, 1..8],
        [spare_rows, spare_columns, depth] in [0..5usize, 0..5, 1..5],
    ) {
        let (depth, channels) = (depth + depth * columns % 2, 16 * blocks);
        let (height, width, fan_in) = (rows + spare_rows, columns + spare_columns, rows * columns * depth);
        let shape = LayerShape { input: [height, width, depth], kernel: [rows, columns], stride, channels, relu };
        let weights = random(seed, channels * fan_in, |rng| rng.random_range(-range - 1..=range));
        let biases = random(seed ^ 1, channels, |rng| rng.random_range(-99_999..99_999));
        let layer = Layer::new(shape, &weights, &biases).unwrap();
        let input = random(seed ^ 2, batch * layer.windows().input_len(), |rng| rng.random_range(-range - 1..=range));
        let output = agreed(|backend| {
            let mut output = vec![0; batch * layer.windows().output_len()];
            backend.apply(&layer, &input, &mut output);
            output
        });
        for (i, &value) in output.iter().enumerate() {
            let sum = convolved(shape, layer.windows(), &input, &weights, i) + i64::from(biases[i % channels]);
            prop_assert_eq!(value, layer.activate(sum as i32));
        }
    }

    #[test]
    fn byte_layers_convolve(
        seed: u64, at_the_limit: bool, is_first in prop::bool::weighted(0.3),
        [rows, columns, stride, blocks, batch] in [1..4usize, 1..4, 1..4, 1..6, 1..5],
        [spare_rows, spare_columns, groups] in [0..5usize, 0..5, 1..8],
    ) {
        let ([rows, columns, depth], channels) = (if is_first { [4 * rows, 4, 1] } else { [rows, columns, 16 * groups] }, 16 * blocks);
        let input = [rows + spare_rows, columns + spare_columns, depth];
        let shape = LayerShape { input, kernel: [rows, columns], stride, channels, relu: true };
        let group = |rng: &mut Pcg32| match rng.random_range(0..3) {
            sign @ 0..2 if at_the_limit => [[16, -16][sign]; 16],
            _ => [(); 16].map(|()| rng.random_range(-16..=16)),
        };
        let weights: Vec<i8> = random(seed, channels * rows * columns * depth / 16, group).concat();
        let biases = random(seed ^ 1, channels, |rng| rng.random_range(-9_999..9_999));
        let shifts = random(seed ^ 2, channels, |rng| rng.random_range(0..10));
        let layer = ByteLayer::new(shape, &weights, &biases, &shifts).unwrap();
        let input = random(seed ^ 3, batch * layer.windows().input_len(), |rng| rng.random_range(if at_the_limit { 254 } else { 0 }..=255u8));
        let (bytes, words) = agreed(|backend| {
            let len = batch * layer.windows().output_len();
            let (mut bytes, mut words) = (vec![0u8; len], vec![0i16; len]);
            backend.apply_bytes(&layer, &input, &mut bytes);
            backend.apply_bytes(&layer, &input, &mut words);
            (bytes, words)
        });
        for (i, (&byte, &word)) in bytes.iter().zip(&words).enumerate() {
            let sum = convolved(shape, layer.windows(), &input, &weights, i) + i64::from(biases[i % channels]);
            let exact = sum >> shifts[i % channels];
            prop_assert_eq!((byte.into(), word.into()), (exact.clamp(0, 255), exact.clamp(-32768, 32767)));
        }
    }
}

/// Output number `index` of a batch, before its bias.
fn convolved<I: Copy + Into<i64>, W: Copy + Into<i64>>(
    shape: LayerShape,
    windows: &Windows,
    input: &[I],
    weights: &[W],
    index: usize,
) -> i64 {
    let LayerShape { input: [height, width, depth], kernel: [rows, columns], stride, channels, .. } = shape;
    let ([out_rows, out_columns, _], fan_in) = (windows.output_shape(), rows * columns * depth);
    let (channel, x) = (index % channels, index / channels % out_columns);
    let (y, item) = (index / channels / out_columns % out_rows, index / windows.output_len());
    let product = |k: usize| {
        let (row, within) = (y * stride + k / (columns * depth), k % (columns * depth));
        input[((item * height + row) * width + x * stride) * depth + within].into()
            * weights[channel * fan_in + k].into()
    };
    (0..fan_in).map(product).sum()
}

#[test]
fn byte_weights_are_refused_exactly_when_a_lane_could_overflow() {
    let shape = LayerShape { input: [1, 1, 16], kernel: [1, 1], stride: 1, channels: 16, relu: true };
    let with = |first: i8, place: usize, second: i8| {
        let mut weights = [0; 256];
        (weights[240], weights[240 + place]) = (first, second);
        ByteLayer::new(shape, &weights, &[0; 16], &[0; 16]).is_ok()
    };
    assert!(with(127, 13, 1) && with(127, 1, -128) && with(127, 2, 127) && with(-127, 4, -1));
    assert!(!with(127, 13, 2) && !with(-128, 4, -1));
    assert!(ByteLayer::new(shape, &[0; 256], &[0; 16], &[32; 16]).is_err());
    assert!(ByteLayer::new(shape, &[0; 256], &[0; 16], &[0; 15]).is_err());
    let rows_of_8 = LayerShape { input: [2, 1, 8], kernel: [2, 1], ..shape };
    assert!(ByteLayer::new(rows_of_8, &[0; 256], &[0; 16], &[0; 16]).is_err());
}

#[test]
fn a_layer_that_does_not_fit_is_refused() {
    let good = LayerShape { input: [2, 2, 1], kernel: [2, 2], stride: 1, channels: 16, relu: true };
    assert!(Layer::new(good, &[0; 64], &[0; 16]).is_ok());
    assert!(Layer::new(good, &[0; 63], &[0; 16]).is_err());
    assert!(Layer::new(LayerShape { stride: 0, ..good }, &[0; 64], &[0; 16]).is_err());
    assert!(Layer::new(LayerShape { input: [1, 2, 1], ..good }, &[0; 64], &[0; 16]).is_err());
    assert!(Layer::new(LayerShape { kernel: [2, 1], ..good }, &[0; 32], &[0; 16]).is_err());
}
