//! Sparing someone, reviewing, and covering what was missed.

use faceswarm::Pose;

use crate::browser::Browser;
use crate::looking::*;
use crate::support::*;

/// So close that the cover of either would reach the other's face.
const PAIR: [Pose; 2] = [
    Pose { cx: 110.0, cy: 110.0, size: 90.0, roll: 0.0 },
    Pose { cx: 205.0, cy: 120.0, size: 100.0, roll: 0.0 },
];

fn with_pair() -> Scratch {
    let scratch = Scratch::new();
    scratch.save("pair.png", &Stage::new(320, 240).picture(&PAIR));
    scratch.ffmpeg("-framerate 10 -loop 1 -i pair.png -frames:v 8 -pix_fmt yuv420p -crf 5 in.mp4");
    scratch
}

#[test]
fn keep_spares_the_person_in_the_photo_and_keeps_the_neighbours_cover_off_them() {
    let scratch = with_pair();
    scratch.save("reporter.png", &portrait());
    scratch.run("redact in.mp4 --output out.mp4 --keep reporter.png --style solid").succeeds();
    let (before, copies) = (scratch.picture("pair.png"), scratch.frames_of("out.mp4"));
    assert_eq!(copies.len(), 8);
    for copy in &copies {
        assert_shown(&before, copy, &PAIR[0]);
        assert_hidden(&before, copy, &PAIR[1]);
        // On the cheek, 63 pixels from the middle of a cover that reaches 72.
        assert!(copy.get_pixel(142, 115)[0].abs_diff(before.get_pixel(142, 115)[0]) < 20);
    }
}

#[test]
fn a_replay_takes_corrections_and_does_not_search() {
    let scratch = with_pair();
    scratch.run("redact in.mp4 --output first.mp4 --log a.jsonl").succeeds();
    let first = &frames(&scratch.read("a.jsonl"))[0];
    let at = poses(first).iter().position(|pose| pose.distance(&PAIR[1]) < 15.0).unwrap();
    let id = &first["faces"][at]["id"];
    // A search with this smallest face would find nobody.
    let again = "redact in.mp4 --replay a.jsonl --min-face 250 --output";
    scratch.run(&format!("{again} same.mp4")).succeeds();
    assert!(scratch.frames_of("first.mp4") == scratch.frames_of("same.mp4"));
    scratch
        .run(&format!("{again} out.mp4 --keep-id {id} --style solid --hide 0,200,60,40@0.25-0.5"))
        .succeeds();
    let (before, copies) = (scratch.picture("pair.png"), scratch.frames_of("out.mp4"));
    assert_hidden(&before, &copies[3], &PAIR[0]);
    assert_shown(&before, &copies[3], &PAIR[1]);
    let is_covered = |frame: &usize| copies[*frame].get_pixel(30, 220).0.iter().all(|&level| level < 6);
    assert_eq!((0..8).filter(is_covered).collect::<Vec<_>>(), [2, 3, 4, 5]);
}

#[test]
fn a_correction_that_would_do_nothing_and_the_log_of_another_video_are_refused() {
    let scratch = with_pair();
    scratch.clip("other.mp4", "-frames:v 8");
    scratch.run("redact in.mp4 --output first.mp4 --log a.jsonl").succeeds();
    scratch.write("cut.jsonl", scratch.read("a.jsonl").lines().take(5).collect::<Vec<_>>().join("\n"));
    for (flags, status, words) in [
        ("in.mp4 --replay cut.jsonl", 1, "ends before frame 4"),
        ("other.mp4 --replay a.jsonl", 1, "not the whole log of other.mp4"),
        ("in.mp4 --replay a.jsonl --hide 0,0,9,9@60-61", 1, "covers nothing"),
        ("in.mp4 --replay a.jsonl --keep-id 99", 1, "names no track"),
        ("in.mp4 --hide 1,2,3", 2, "left, top, width and height"),
        ("in.mp4 other.mp4 --hide 1,2,3,4", 2, "just that one"),
    ] {
        scratch.run(&format!("redact {flags} --output out.mp4")).fails(status, words);
        assert!(!scratch.path("out.mp4").exists());
    }
}

#[test]
fn the_review_page_warns_puts_a_lost_face_first_and_needs_no_network() {
    let (scratch, stage, name) = (Scratch::new(), Stage::new(320, 240), "<img src=x>.y4m");
    let shown = |frame: usize| if frame < 6 { &PAIR[..] } else { &PAIR[..1] };
    write_y4m(&scratch.path(name), (0..75).map(|frame| stage.picture(shown(frame))));
    let said = scratch.run("redact --output out.y4m --review page.html").arg(name).succeeds().stderr;
    assert!(said.contains("do not publish"), "{said}");
    let (alone, copies) = (stage.picture(&PAIR[..1]), scratch.frames_of("out.y4m"));
    copies[6..].iter().for_each(|copy| assert_hidden(&alone, copy, &PAIR[0]));
    let address = format!("file://{}", scratch.path("page.html").display());
    let mut browser = Browser::open(&address);
    browser.wait_for("Was anyone missed?");
    let text = browser.text();
    let order = ["shows the faces", name, "was lost", "\n--hide ", "Hidden (", "Was anyone missed?"];
    let places = order.map(|words| text.find(words).unwrap_or_else(|| panic!("no {words:?} in {text}")));
    assert!(places.is_sorted(), "{text}");
    let offered = text[places[3] + order[3].len()..].split([',', '@']).take(4);
    let offered: Vec<f32> = offered.map(|number| number.parse().unwrap()).collect();
    for (axis, centre) in [PAIR[1].cx, PAIR[1].cy].into_iter().enumerate() {
        let margin = (centre - offered[axis]).min(offered[axis] + offered[axis + 2] - centre);
        assert!(margin >= PAIR[1].size / 2.0, "{offered:?} does not cover the lost face");
    }
    assert_eq!(
        browser.value(
            "[...document.images].every(image => image.naturalWidth == 96) && document.images.length > 1"
        ),
        true
    );
    browser.become_phone();
    browser.assert_fits_phone();
    browser.assert_quiet(&address);
}
