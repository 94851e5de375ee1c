//! Every back end against the scalar reference, and the reference against real-number arithmetic.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use super::backend::MAX_EQUALISED_SAMPLES;
use super::*;
use crate::gray_view::GrayView;

/// What the reference gives, once every other back end has given the same.
fn agreed<T: PartialEq + Debug>(kernel: impl Fn(Backend) -> T) -> T {
    let reference = kernel(Backend::Scalar);
    for backend in Backend::available() {
        assert_eq!(kernel(backend), reference, "{backend}");
    }
    reference
}

fn random<T>(seed: u64, len: usize, draw: impl Fn(&mut Pcg32) -> T) -> Vec<T> {
    let mut rng = Pcg32::seed_from_u64(seed);
    (0..len).map(|_| draw(&mut rng)).collect()
}

fn sampled(backend: Backend, picture: GrayView<'_>, placement: Placement, grid: &Grid) -> Vec<i16> {
    let mut out = vec![0; grid.padded_len()];
    backend.sample(picture, placement, grid, &mut out);
    out[..grid.side().pow(2)].to_vec()
}

fn encoded(kind: Tones, luma: &[i16], chroma: &[Chroma]) -> Vec<[u8; DEPTH]> {
    agreed(|backend| {
        let mut out = vec![[0; DEPTH]; chroma.len()];
        backend.encode(kind, luma.len().isqrt(), luma, chroma, &mut out);
        out
    })
}

#[test]
fn a_standardised_face_does_not_depend_on_what_surrounds_it() {
    let corner_and_middle = |surroundings: i16| {
        let inside = |i: usize| (4..12).contains(&(i % 16)) && (4..12).contains(&(i / 16));
        let luma: Vec<_> =
            (0..256).map(|i| if inside(i) { [40, 120][i % 2] } else { surroundings }).collect();
        let blocks = encoded(Tones::Standardised, &luma, &[[0; 2]; 64]);
        [blocks[0], blocks[27]]
    };
    let face = [96, 160, 96, 160, 128, 128];
    assert_eq!(
        (corner_and_middle(1020), corner_and_middle(0)[1]),
        ([[255, 255, 255, 255, 128, 128], face], face)
    );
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
        spread in 0..3i32,
    ) {
        let stride = width + padding;
        let pixels: Vec<u8> = random(seed, stride * (height - 1) + width, |rng| rng.random());
        let picture = GrayView::new(&pixels, width, height, stride).unwrap();
        let outwards = |&tick: &i16| i32::from(tick) + spread * i32::from(tick).pow(3) / (side * side) as i32;
        let grid = Grid::with_ticks(&Grid::new(side).ticks().iter().map(outwards).collect::<Vec<_>>()).unwrap();
        agreed(|backend| sampled(backend, picture, Placement::new(centre, step), &grid));
        // The upright path, at every step that it takes.
        for grid in [&Grid::new(16), &grid] {
            agreed(|backend| sampled(backend, picture, Placement::new(centre, [step[0].abs() / 2.2, 0.0]), grid));
        }
    }

    #[test]
    fn sampling_a_ramp_reads_back_the_positions(angle in -3.2..3.2f32, step in 0.3..1.6f32) {
        let pixels: Vec<u8> = (0..64 * 64).map(|i| (3 * (i % 64) + i / 64) as u8).collect();
        let picture = GrayView::new(&pixels, 64, 64, 64).unwrap();
        let (a, b) = (step * angle.cos(), step * angle.sin());
        let patch = sampled(Backend::Scalar, picture, Placement::new([30.3, 32.6], [a, b]), &Grid::new(19));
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
        let contrast = Contrast::of([&patch[..]]);
        let mean_of = |f: &dyn Fn(f64) -> f64| patch.iter().map(|&p| f(p as f64 / 4.0)).sum::<f64>() / patch.len() as f64;
        let mean = mean_of(&|p| p);
        let deviation = (mean_of(&|p| (p - mean).powi(2)) + 9.0).sqrt();
        for &before in &patch {
            let (after, byte) = (contrast.apply(before), contrast.to_byte(before));
            let exact = (before as f64 / 4.0 - mean) / deviation;
            prop_assert!((after as f64 / 512.0 - exact).abs() < 0.01);
            prop_assert!((byte as f64 - (128.0 + 32.0 * exact).clamp(0.0, 255.0)).abs() < 0.8);
        }
    }

    #[test]
    fn blocks_hold_logarithmic_tones_in_reading_order_and_then_chromaticity(seed: u64, fours in 1..=16usize) {
        let side = 4 * fours;
        let luma = random(seed, side * side, |rng| rng.random_range(0..=1020));
        let chroma = random(!seed, side * side / 4, |rng| [(); 2].map(|()| rng.random_range(-512..512)));
        encoded(Tones::Standardised, &luma, &chroma);
        for (block, (bytes, chroma)) in encoded(Tones::AsTheyAre, &luma, &chroma).iter().zip(chroma).enumerate() {
            let first = block / (side / 2) * 2 * side + block % (side / 2) * 2;
            let greys = [0, 1, side, side + 1].map(|step| f32::from(luma[first + step]) / 4.0);
            let tones = greys.map(|grey| 255.0 * (grey / 12.0).ln_1p() / 22.25f32.ln());
            let light = greys.iter().sum::<f32>() / 4.0 + 12.0;
            let shares = chroma.map(|chroma| (128.0 + 80.0 * f32::from(chroma) / light).clamp(0.0, 255.0));
            for (&byte, exact) in bytes.iter().zip(tones.iter().chain(&shares)) {
                prop_assert!((f32::from(byte) - exact).abs() < 0.8, "{byte} for {exact}");
            }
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
    fn luma_follows_bt_601_and_leaves_grey_alone(seed: u64, len in 0..140usize) {
        let mut bytes: Vec<u8> = random(seed, 4 * len + 4, |rng| rng.random());
        bytes[..3].fill(seed as u8);
        let (rgb, bgra) = agreed(|backend| {
            let (mut rgb, mut bgra) = (vec![0; len], vec![0; len]);
            backend.luma::<3>(LumaWeights::RGB, &bytes[..3 * len], &mut rgb);
            backend.luma::<4>(LumaWeights::BGR, &bytes[..4 * len], &mut bgra);
            (rgb, bgra)
        });
        let exact = |at: [usize; 3]| [0.299, 0.587, 0.114].iter().zip(at).map(|(weight, at)| weight * f32::from(bytes[at])).sum::<f32>();
        for x in 0..len {
            prop_assert!((f32::from(rgb[x]) - exact([3 * x, 3 * x + 1, 3 * x + 2])).abs() < 1.4);
            prop_assert!((f32::from(bgra[x]) - exact([4 * x + 2, 4 * x + 1, 4 * x])).abs() < 1.4);
            prop_assert_eq!(rgb[0], seed as u8);
        }
    }

    #[test]
    fn word_layers_convolve(seed: u64, range in prop_oneof![Just(900i16), Just(i16::MAX)], case in layer_case()) {
        let draw = |rng: &mut Pcg32| rng.random_range(-range - 1..=range);
        check_layer::<i16>(seed, case, draw, draw);
    }

    #[test]
    fn byte_layers_convolve(seed: u64, limit in prop::option::of(prop_oneof![Just(16), Just(-16)]), case in layer_case()) {
        let weight = |rng: &mut Pcg32| limit.unwrap_or(rng.random_range(-16..=16));
        check_layer::<u8>(seed, case, weight, |rng| rng.random_range(if limit.is_some() { 254 } else { 0 }..=255));
    }
}

/// A shape, the extent of an input, and the number of inputs.
type LayerCase = (LayerShape, [usize; 2], usize);

fn layer_case() -> impl Strategy<Value = LayerCase> {
    let one_quad_a_row = (1..3usize, 2..5usize).prop_map(|(fours, columns)| [4 * fours, columns, 1]);
    let window = prop_oneof![3 => [1..4usize, 1..4, 1..40], 1 => one_quad_a_row];
    (window, [1..4usize, 1..6, 1..4, 0..5, 0..5]).prop_map(
        |([rows, columns, depth], [stride, blocks, batch, down, across])| {
            (
                LayerShape { kernel: [rows, columns], depth, stride, channels: 16 * blocks },
                [rows + down, columns + across],
                batch,
            )
        },
    )
}

fn check_layer<V: Value>(
    seed: u64,
    (shape, extent, batch): LayerCase,
    weight: impl Fn(&mut Pcg32) -> i16,
    value: impl Fn(&mut Pcg32) -> V,
) {
    let (LayerShape { depth, stride, channels, .. }, relu) = (shape, seed.is_multiple_of(2));
    let ([rows, columns], fan_in) = (shape.output_extent(extent).unwrap(), shape.fan_in());
    let weights = random(seed, channels * fan_in, weight);
    let biases = random(seed ^ 1, channels, |rng| rng.random_range(-9_999..9_999));
    let shifts = random(seed ^ 2, channels, |rng| {
        let most = [7, 15, 31][rng.random_range(0..3)];
        rng.random_range(0..=most)
    });
    let input = random(seed ^ 3, batch * extent[0] * extent[1] * depth + SLACK, value);
    let (bytes, words) = agreed(|backend| {
        let layer = Layer::new::<V>(shape, &weights, [&biases, &shifts], relu, backend.packing()).unwrap();
        let len = batch * rows * columns * channels;
        let (mut bytes, mut words) = (vec![0u8; len], vec![0i16; len]);
        backend.convolve(&layer, extent, &input, &mut Vec::new(), &mut bytes);
        backend.convolve(&layer, extent, &input, &mut Vec::new(), &mut words);
        (bytes, words)
    });
    for (index, (&byte, &word)) in bytes.iter().zip(&words).enumerate() {
        let (channel, place) = (index % channels, index / channels);
        let (item, y, x) = (place / columns / rows, place / columns % rows, place % columns);
        let product = |k: usize| {
            let row = item * extent[0] + y * stride + k / shape.row_len();
            let value: i16 = input[(row * extent[1] + x * stride) * depth + k % shape.row_len()].into();
            i64::from(value) * i64::from(weights[channel * fan_in + k])
        };
        let exact =
            ((0..fan_in).map(product).sum::<i64>() + i64::from(biases[channel])) as i32 >> shifts[channel];
        let floor = if relu { 0 } else { -32768 };
        assert_eq!((byte.into(), word.into()), (exact.clamp(0, 255), exact.clamp(floor, 32767)));
    }
}

const DENSE: LayerShape = LayerShape { kernel: [1, 1], depth: 16, stride: 1, channels: 16 };

fn is_accepted(shape: LayerShape, weights: &[i16], shifts: &[i32]) -> bool {
    Layer::new::<u8>(shape, weights, [&[0; 16], shifts], true, Backend::best().packing()).is_ok()
}

#[test]
fn byte_weights_are_refused_exactly_when_a_lane_could_overflow() {
    let with = |first: i16, place: usize, second: i16| {
        let mut weights = [0; 256];
        (weights[240], weights[240 + place]) = (first, second);
        is_accepted(DENSE, &weights, &[0; 16])
    };
    assert!(with(127, 13, 1) && with(127, 1, -128) && with(127, 2, 127) && with(-127, 4, -1));
    assert!(!with(127, 13, 2) && !with(-128, 4, -1) && !with(128, 2, 0));
}

#[test]
fn a_layer_that_does_not_fit_is_refused() {
    assert!(is_accepted(DENSE, &[0; 256], &[0; 16]));
    assert!(!is_accepted(DENSE, &[0; 255], &[0; 16]));
    assert!(!is_accepted(DENSE, &[0; 256], &[32; 16]) && !is_accepted(DENSE, &[0; 256], &[0; 15]));
    assert!(!is_accepted(LayerShape { stride: 0, ..DENSE }, &[0; 256], &[0; 16]));
}

#[test]
#[should_panic = "SLACK"]
fn an_input_with_nothing_to_spare_never_reaches_a_kernel() {
    let layer = Layer::new::<u8>(DENSE, &[0; 256], [&[0; 16], &[0; 16]], true, Backend::best().packing());
    Backend::best().convolve(&layer.unwrap(), [1, 1], &[0u8; 16], &mut Vec::new(), &mut [0u8; 16]);
}

/// Each vector back end of this architecture, and whether this CPU has its instructions.
fn instruction_sets() -> Vec<(&'static str, bool)> {
    cfg_select! {
        target_arch = "x86_64" => {
            let has_wide = is_x86_feature_detected!("avx512bw");
            let has_vnni = has_wide && is_x86_feature_detected!("avx512vnni");
            vec![("avx2", is_x86_feature_detected!("avx2")), ("avx512", has_wide), ("avx512-vnni", has_vnni)]
        }
        target_arch = "aarch64" => {
            vec![("neon", true), ("neon-dotprod", std::arch::is_aarch64_feature_detected!("dotprod"))]
        }
        target_arch = "wasm32" => vec![("simd128", true)],
        _ => Vec::new(),
    }
}

#[test]
fn each_instruction_set_of_this_cpu_is_among_those_tested() {
    use std::io::Write;
    let tested: Vec<_> = Backend::available().map(|backend| backend.to_string()).collect();
    // Past the harness, which would hide the output of a test that passes.
    let note = |words: String| writeln!(std::io::stderr(), "note: {words}").unwrap();
    note(format!("the kernels that ran: {}", tested.join(", ")));
    for (name, is_there) in instruction_sets() {
        assert_eq!(tested.iter().any(|tested| tested == name), is_there, "{name}");
        if !is_there {
            note(format!("the {name} kernels were skipped, since this CPU lacks them"));
        }
    }
}
