//! `--keep` spares a clear match, once.

use faceswarm::Pose;
use image::{RgbImage, imageops};

use crate::looking::*;
use crate::support::*;

const NOWHERE: Pose = Pose { cx: -999.0, ..FACE };

/// Someone else, where [`portrait`] has its face.
fn stranger() -> RgbImage {
    Stage::new(320, 240).picture(&[NOWHERE, NOWHERE, FACE])
}

#[test]
fn a_person_is_spared_once_in_a_picture_however_many_photos_name_them() {
    let scratch = Scratch::new();
    let (mut twins, photos) = (RgbImage::new(640, 240), [portrait(), imageops::flip_horizontal(&portrait())]);
    for (at, photo) in (0..).zip(&photos) {
        scratch.save(&format!("{at}.png"), photo);
        imageops::replace(&mut twins, photo, 320 * at, 0);
    }
    scratch.save("in.png", &twins);
    let keep = "redact in.png --keep 0.png --keep 1.png --style solid";
    let said = scratch.run(&format!("{keep} --output out.png --log a.jsonl")).succeeds().stderr;
    let shown = |name| {
        [150, 489].into_iter().filter(|&x| scratch.picture(name).get_pixel(x, 110).0 != [0; 3]).count()
    };
    assert_eq!(shown("out.png"), 1, "{said}");

    // The other is a near match, which the user can confirm as the message says.
    let (_, near) = said.split_once("hidden, though perhaps the person in").expect(&said);
    assert!(near.contains("--replay a.jsonl --keep-id N"), "{said}");
    let (id, _) = near.split_once("in.png: track ").unwrap().1.split_once(',').unwrap();
    scratch.run(&format!("{keep} --output both.png --replay a.jsonl --keep-id {id}")).succeeds();
    assert_eq!(shown("both.png"), 2);
}

#[test]
fn someone_who_takes_the_kept_persons_place_is_hidden_from_their_first_frame() {
    let scratch = Scratch::new();
    scratch.save("kept.png", &portrait());
    let pictures: Vec<_> = (0..30).map(|frame| if frame < 27 { portrait() } else { stranger() }).collect();
    write_y4m(&scratch.path("in.y4m"), pictures);
    scratch.run("redact in.y4m --output out.y4m --keep kept.png").succeeds();
    let copies = scratch.frames_of("out.y4m");
    copies[..18].iter().for_each(|copy| assert_shown(&portrait(), copy, &FACE));
    copies[27..].iter().for_each(|copy| assert_hidden(&stranger(), copy, &FACE));
}

#[test]
fn a_folder_ends_with_one_summary_of_who_was_spared_where() {
    let scratch = Scratch::new();
    for (name, picture) in
        [("kept", portrait()), ("in/a", portrait()), ("in/b", stranger()), ("in/c", portrait())]
    {
        scratch.save(&format!("{name}.png"), &picture);
    }
    let said = scratch.run("redact in --output out --keep kept.png --review page.html").succeeds().stderr;
    let (files, summary) = said.split_once("spared as the person in kept.png:").expect(&said);
    assert!(files.contains("out/c.png") && !summary.contains("in/b.png"), "{said}");
    for line in ["in/a.png: track 1, similarity", "in/c.png: track 3, similarity"] {
        assert!(summary.contains(line) && scratch.read("page.html").contains(line), "{said}");
    }
}

#[test]
fn a_name_spares_that_person_and_none_of_the_other_known() {
    let scratch = Scratch::new();
    for (name, picture) in
        [("known/Ann/1", portrait()), ("known/Cem/1", stranger()), ("in/a", portrait()), ("in/c", stranger())]
    {
        scratch.save(&format!("{name}.png"), &picture);
    }
    let redact = |flags: &str| scratch.run(&format!("redact in --output out --known known {flags}"));
    redact("--keep Bea").fails(2, "none of these names: Ann, Cem");
    redact("").fails(2, "--keep");
    assert!(redact("--keep ann").succeeds().stderr.contains("spared as Ann:"));
    assert_shown(&portrait(), &scratch.picture("out/a.png"), &FACE);
    assert_hidden(&stranger(), &scratch.picture("out/c.png"), &FACE);
}

#[test]
fn a_log_of_one_identity_model_is_not_judged_by_another() {
    let scratch = Scratch::new();
    let mut weights =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/models/identity.safetensors")).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    scratch.write("other", weights);
    scratch.save("in.png", &portrait());
    let redact = |flags: &str| scratch.run(&format!("redact in.png --output out.png --overwrite {flags}"));
    redact("--log own.jsonl").succeeds();
    redact("--log other.jsonl --identity-model other").succeeds();
    redact("--replay own.jsonl --identity-model other").fails(2, "was not made with other");
    redact("--replay other.jsonl --keep in.png").fails(2, "was not made with the built-in");
    redact("--replay other.jsonl --keep in.png --identity-model other").succeeds();
    redact("--replay other.jsonl").succeeds();
}
