//! `--identity-model FILE.onnx`, with toy networks. How well a real one does is in `models/onnx.md`.

mod file;

use std::fs;
use std::process::Command;

use faceswarm::Pose;
use image::imageops::fast_blur;
use rand::{Rng, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

use self::file::Chain;
use crate::common::{Run, data};
use crate::identity::{MIDDLE, compare, photo};

const PLANES: [usize; 4] = [1, 3, 112, 112];
/// The values that are left of a face after `coarse`.
const SAMPLES: usize = 3 * 14 * 14;

fn coarse(chain: Chain) -> Chain {
    chain.then("AveragePool", &[("kernel_shape", &[2, 2]), ("strides", &[8, 8])]).then("Flatten", &[])
}

/// Random waves over coarse pixels from -1 to 1. It knows the same picture again, and nothing at another scale.
fn toy(chain: Chain, width: usize) -> Vec<u8> {
    let mut random = rand_pcg::Pcg32::seed_from_u64(0);
    let half: Vec<f32> = (0..SAMPLES / 2 * width).map(|_| random.random_range(-0.15..0.15)).collect();
    // The same on the left as on the right.
    let weight = |index: usize| {
        let (row, x) = (index / width / 14, index / width % 14);
        half[(7 * row + x.min(13 - x)) * width + index % width]
    };
    let weights: Vec<_> = (0..SAMPLES * width).map(weight).collect();
    coarse(chain).with("MatMul", &[SAMPLES, width], &weights).then("Sin", &[]).bytes()
}

struct Bench(TempDir);

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let turned = photo(0, Pose { roll: 140.0, size: 80.0, ..MIDDLE });
        let blurred = fast_blur(&photo(0, MIDDLE), 8.0);
        for (name, picture) in
            [("ann", photo(0, MIDDLE)), ("turned", turned), ("ben", photo(1, MIDDLE)), ("blurred", blurred)]
        {
            picture.save(folder.path().join(name).with_extension("bmp")).unwrap();
        }
        Self(folder)
    }

    /// Ann with `other`, by the network in `bytes`.
    fn compare(&self, other: &str, bytes: &[u8]) -> Command {
        let path = |name: &str| self.0.path().join(name);
        fs::write(path("net.onnx"), bytes).unwrap();
        let mut command = compare(&path("ann.bmp"), &path(other).with_extension("bmp"));
        command
            .args(["--json", "--identity-model"])
            .arg(path("net.onnx"))
            .env("XDG_CACHE_HOME", path("cache"));
        command
    }

    /// The similarity, the verdict, and whether the network was calibrated for it.
    fn answer(&self, other: &str, bytes: &[u8]) -> (f64, bool, bool) {
        let outcome = self.compare(other, bytes).succeeds();
        let answer: Value = serde_json::from_str(&outcome.stdout).unwrap();
        (
            answer["similarity"].as_f64().unwrap(),
            answer["same"] == true,
            outcome.stderr.contains("calibrating"),
        )
    }
}

#[test]
fn a_network_is_calibrated_once_and_then_tells_people_apart_whatever_the_shape_of_its_input() {
    let bench = Bench::new();
    // From 0 to 255. Like a real network of that kind, it is blind to values near 0.
    let bytes =
        |chain: Chain| chain.with("Max", &[], &[1.0]).with("Sub", &[], &[127.5]).with("Div", &[], &[128.0]);
    let usual = toy(bytes(Chain::taking([0, 3, 112, 112])), 160);
    let first = bench.answer("turned", &usual);
    assert!(first.1 && first.2, "{first:?}");
    assert_eq!(bench.answer("turned", &usual), (first.0, true, false));
    let stranger = bench.answer("ben", &usual);
    assert!(!stranger.1, "{stranger:?}");
    bench.compare("blurred", &usual).fails(1, "blurred");

    // Rows of pixels, two faces at a time.
    let rows = Chain::taking([2, 112, 112, 3]).then("Transpose", &[("perm", &[0, 3, 1, 2])]);
    let unusual = toy(bytes(rows), 160);
    for (other, expected) in [("turned", first), ("ben", stranger)] {
        let answer = bench.answer(other, &unusual);
        assert!((answer.0 - expected.0).abs() < 0.015, "{answer:?}, {expected:?}");
    }
}

#[test]
fn a_damaged_cache_is_made_again_and_a_narrow_vector_serves() {
    let (bench, narrow) = (Bench::new(), toy(Chain::taking(PLANES), 96));
    let first = bench.answer("turned", &narrow);
    let kept = fs::read_dir(bench.0.path().join("cache/faceswarm/calibrations"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut bytes = fs::read(&kept).unwrap();
    bytes[100] ^= 1;
    fs::write(&kept, bytes).unwrap();
    assert_eq!(bench.answer("turned", &narrow), (first.0, true, true));
}

#[test]
fn a_file_that_is_no_recogniser_is_refused_with_the_reason() {
    let bench = Bench::new();
    let flat = |weights: &[f32]| coarse(Chain::taking(PLANES)).with("MatMul", &[SAMPLES, 128], weights);
    let three_sums: Vec<_> = (0..SAMPLES * 128).map(|i| f32::from(i / 128 / 196 == i % 128)).collect();
    for (bytes, words) in [
        (Vec::new(), "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1".into(), "not an ONNX file"),
        (toy(Chain::taking(PLANES), 128)[..5000].into(), "damaged"),
        (Chain::taking(PLANES).then("Unheard", &[]).bytes(), "Unheard"),
        (toy(Chain::taking([0, 3, 224, 224]), 128), "takes Nx3x224x224"),
        (toy(Chain::taking(PLANES), 10), "[10] values"),
        (flat(&[0.0; SAMPLES * 128]).bytes(), "the same vector"),
        (flat(&[0.0; SAMPLES * 128]).with("Add", &[], &[1.0]).bytes(), "the same vector"),
        (flat(&three_sums).bytes(), "the same vector"),
    ] {
        let said = bench.compare("ben", &bytes).fails(1, words).stderr;
        assert!(said.contains("--identity-model cannot use") && said.contains("net.onnx"), "{said}");
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_detector_is_no_recogniser() {
    let files = fs::read_dir(data("peers")).unwrap().map(|entry| entry.unwrap().path());
    let yunet =
        files.into_iter().find(|path| path.extension().is_some_and(|ending| ending == "onnx")).unwrap();
    Bench::new().compare("ben", &fs::read(yunet).unwrap()).fails(1, "not a face recogniser");
}
