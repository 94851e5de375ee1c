//! What release 0.1.0 promised. `stored/` has files as that release wrote them.
//! Add to these tests; never change one to let a change through.

#[cfg(feature = "cli")]
#[path = "../common/mod.rs"]
mod common;
#[cfg(all(feature = "gallery", unix))]
#[allow(dead_code, reason = "the gallery's own tests use the rest")]
#[path = "../gallery/folder.rs"]
mod folder;
#[cfg(all(feature = "gallery", unix))]
#[allow(dead_code, reason = "the gallery's own tests use the rest")]
#[path = "../gallery/server.rs"]
mod server;

#[cfg(feature = "cli")]
mod flags;
#[cfg(all(feature = "gallery", unix))]
mod gallery;
mod library;
#[cfg(feature = "cli")]
mod stored;

use std::process::Command;

use serde_json::{Value, json};

#[test]
fn a_program_written_against_the_released_library_runs() {
    library::main();
}

#[test]
fn every_feature_keeps_its_name_and_what_it_brings() {
    let asked = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output();
    let metadata: Value = serde_json::from_slice(&asked.unwrap().stdout).unwrap();
    let root = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "faceswarm");
    for (feature, brings) in [
        ("default", &["cli", "camera", "window", "gallery"][..]),
        ("image", &[]),
        ("cli", &["image"]),
        ("camera", &["cli"]),
        ("window", &["cli"]),
        ("gallery", &["cli"]),
    ] {
        let members = root.unwrap()["features"][feature].as_array().expect(feature);
        assert!(brings.iter().all(|other| members.contains(&json!(other))), "{feature}");
    }
}

#[cfg(feature = "image")]
#[test]
fn grey_pictures_of_the_image_crate_are_views() {
    let borrowed = image::ImageBuffer::<image::Luma<u8>, _>::from_raw(2, 1, &[0, 0][..]).unwrap();
    let view: Result<_, faceswarm::Error> = faceswarm::GrayView::try_from(&borrowed);
    assert_eq!(view.unwrap().width(), 2);
}
