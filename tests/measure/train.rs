use std::fs;
use std::path::Path;
use std::process::Command;

use faceswarm::Pose;
use image::imageops::crop_imm;
use tempfile::{TempDir, tempdir};

use crate::common::{Run, Stage, faceswarm, frames, is_near, poses};
use crate::wandering;

/// Folders `faces` and `others` of 76×76 patches, which is how wide the window of a 101 px face is.
fn patches() -> TempDir {
    let (folder, stage) = (tempdir().unwrap(), Stage::new(320, 240));
    ["faces", "others"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
    for index in 0..20u32 {
        let pose =
            Pose { cx: 159.5, cy: 119.5, size: 96.0 + index as f32 / 2.0, roll: index as f32 % 5.0 - 2.0 };
        let picture = stage.picture(&[pose]);
        let save = |name: String, x, y| {
            crop_imm(&picture, x, y, 76, 76).to_image().save(folder.path().join(name)).unwrap()
        };
        save(format!("faces/{index}.png"), 122, 82);
        for other in (20 * index..20 * index + 20).map(|n| (n, n * 37 % 244, n * 53 % 164)) {
            if other.1.abs_diff(122) + other.2.abs_diff(82) > 12 {
                save(format!("others/{}.bmp", other.0), other.1, other.2);
            }
        }
    }
    folder
}

fn train(folder: &Path, output: &str) -> Command {
    let mut command = faceswarm();
    command.current_dir(folder).args(["train", "--faces", "faces", "--others", "others", "--output", output]);
    command
}

#[test]
fn a_trained_model_finds_its_faces_and_does_not_depend_on_threads() {
    let folder = patches();
    let [one, two] = ["1", "2"]
        .map(|threads| train(folder.path(), threads).args(["--threads", threads]).succeeds().stdout);
    assert!(one == two && one.matches("cross-validation").count() == 7, "{one}{two}");

    Stage::new(320, 240).picture(&[wandering(7)]).save(folder.path().join("test.png")).unwrap();
    let [one, two] = ["1", "2"].map(|model| {
        let detect = ["detect", "test.png", "--min-face", "80", "--model", model];
        poses(&frames(&faceswarm().current_dir(folder.path()).args(detect).succeeds().stdout)[0])
    });
    assert!(one == two && is_near(&one[0], &wandering(7), 0.15, 8.0), "{one:?} {two:?}");
}

#[test]
fn bad_input_is_explained_and_no_model_is_lost() {
    let folder = patches();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("kept"), "precious").unwrap();
    train(folder.path(), "kept").fails(1, "--overwrite");
    assert_eq!(fs::read_to_string(path("kept")).unwrap(), "precious");
    train(folder.path(), "new").args(["--cost", "-1"]).fails(2, "--cost");
    train(folder.path(), "new").args(["--faces", "absent"]).fails(1, "absent is not a folder");
    train(folder.path(), "new").args(["--folds", "30"]).fails(1, "holds 20 usable patches");
    assert!(!path("new").exists());

    image::GrayImage::new(40, 19).save(path("faces/wide.png")).unwrap();
    train(folder.path(), "new").args(["--cost", "0.1"]).fails(1, "wide.png is 40x19");
    assert!(path("new").exists());
}
