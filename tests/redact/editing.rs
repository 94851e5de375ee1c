//! Each correction in the editor, judged by the pixels that it exports.

use faceswarm::Pose;
use image::RgbImage;

use crate::editor::Editor;
use crate::looking::*;
use crate::patching::set_rotation;
use crate::support::*;

/// So close that the cover of either would reach the other's face.
const PAIR: [Pose; 2] = [
    Pose { cx: 110.0, cy: 110.0, size: 90.0, roll: 0.0 },
    Pose { cx: 205.0, cy: 120.0, size: 100.0, roll: 0.0 },
];
/// No face in these tests is as large, so none is found.
const BLIND: &str = "--min-face 280 --threshold 0.999";

fn is_black(picture: &RgbImage, [x, y]: [u32; 2]) -> bool {
    picture.get_pixel(x, y).0.iter().all(|&level| level < 12)
}

fn corners(face: &Pose) -> [[f32; 2]; 2] {
    [-0.7, 0.7].map(|side| [face.cx + side * face.size, face.cy + side * face.size])
}

#[test]
fn not_a_face_and_spare_differ_and_each_can_be_undone() {
    let (scratch, before) = (Scratch::new(), Stage::new(320, 240).picture(&PAIR));
    scratch.save("in.png", &before);
    let mut editor = Editor::open(&scratch, "in.png --output out.png --style solid --threshold 0.9");
    // On the first one's cheek, where the second one's cover reaches.
    let cheek = [142, 115];
    assert_eq!(editor.pixel([100, 110]), [0; 3]);
    editor.browser.hold("b", true);
    editor.browser.wait_for("Original: the faces show");
    assert!(editor.pixel([100, 110])[0] > 60);
    editor.browser.hold("b", false);
    assert_eq!(editor.pixel([100, 110]), [0; 3]);

    editor.click([90.0, 110.0]);
    editor.press(&["x"]);
    assert!(editor.export().contains("out.png: 1 person hidden;"));
    assert!(
        is_black(&scratch.picture("out.png"), cheek) && !is_black(&scratch.picture("out.png"), [100, 110])
    );

    editor.press(&["s"]);
    assert!(editor.pixel(cheek)[0] > 60);
    assert!(editor.export().contains("1 person hidden; 1 spared"));
    assert_shown(&before, &scratch.picture("out.png"), &PAIR[0]);
    assert_hidden(&before, &scratch.picture("out.png"), &PAIR[1]);

    editor.press(&["u", "u"]);
    assert!(editor.export().contains("2 people hidden"));
    assert_hidden(&before, &scratch.picture("out.png"), &PAIR[0]);
    editor.browser.assert_quiet(&editor.address);
    editor.program.signal("INT");
    assert_eq!(editor.program.finish().0, Some(0));

    let mut editor = Editor::open(&scratch, "in.png --output out.png --style solid --hide 0,0,9,9");
    editor.program.signal("INT");
    assert_eq!(editor.program.finish().0, Some(1), "the copy lacks that rectangle");
}

#[test]
fn sparing_offers_the_same_person_elsewhere_in_a_folder_and_spares_only_what_is_confirmed() {
    let scratch = Scratch::new();
    scratch.save("in/<b>a.png", &portrait());
    scratch.save("in/c.png", &image::imageops::flip_horizontal(&portrait()));
    write_y4m(&scratch.path("in/b.y4m"), vec![portrait(); 4]);
    let mut editor = Editor::open(&scratch, "in --output out/ --threshold 0.9");
    editor.press(&["c", "s"]);
    assert!(editor.browser.text().contains("Is this the same person?"));
    assert_eq!(editor.browser.boxes("#offered input").len(), 2);
    editor.press(&["Tab", " ", "Tab", "Enter"]);
    editor.browser.wait_for("2 corrections");
    // The start and the end of what is spared in the video.
    assert!(editor.browser.text().contains("Spared until here"));
    assert!(editor.export().contains("out/<b>a.png: 0 people hidden; 1 spared"));
    assert_shown(&portrait(), &scratch.frames_of("out/b.y4m")[3], &FACE);
    assert_hidden(&portrait(), &image::imageops::flip_horizontal(&scratch.picture("out/c.png")), &FACE);
    assert!(scratch.path("out.edits.jsonl").exists());
}

#[test]
fn of_a_photos_faint_covers_only_the_ticked_are_lifted() {
    let scratch = Scratch::new();
    scratch.save("in.png", &portrait());
    let mut log = frames(&scratch.run("redact in.png --output first.png --log -").succeeds().stdout);
    let faint = |id: u32| serde_json::json!({"id": id, "cx": 100 * id, "cy": 200, "size": 30, "score": 0.1});
    log[0]["faces"] = [faint(1), faint(2)].into();
    scratch.write("a.jsonl", log[0].to_string());
    let mut editor = Editor::open(&scratch, "in.png --output out.png --style solid --replay a.jsonl");
    editor.press(&["f"]);
    editor.press(&[" ", "Tab", "Tab", "Enter"]);
    editor.browser.wait_for("1 correction");
    editor.export();
    assert_eq!([100, 200].map(|x| is_black(&scratch.picture("out.png"), [x, 200])), [false, true]);
}

/// A face that crosses the picture, on a curve.
fn walking(frame: usize) -> Pose {
    Pose {
        cx: 60.0 + 6.0 * frame as f32,
        cy: 110.0 + 30.0 * (frame as f32 / 7.0).sin(),
        size: 56.0,
        roll: 0.0,
    }
}

fn walk(scratch: &Scratch) -> Vec<RgbImage> {
    let stage = Stage::new(320, 240);
    let pictures: Vec<_> = (0..30).map(|frame| stage.picture(&[walking(frame)])).collect();
    write_y4m(&scratch.path("walk.y4m"), pictures.clone());
    pictures
}

#[test]
fn a_box_over_a_missed_face_is_carried_both_ways_however_the_video_is_stored() {
    let scratch = Scratch::new();
    let pictures = walk(&scratch);
    scratch.ffmpeg("-i walk.y4m -vf transpose=clock -pix_fmt yuv420p -crf 8 rotated.mov");
    set_rotation(&scratch, "rotated.mov", [0, -1, 1, 0]);
    scratch.ffmpeg("-i walk.y4m -vf scale=160:240,setsar=2 -pix_fmt yuv420p -c:v ffv1 anamorphic.mkv");
    scratch.ffmpeg("-i walk.y4m -vf settb=1/1000,setpts=N*20+N*N*2 -fps_mode passthrough -enc_time_base 1:1000 -pix_fmt yuv420p -crf 8 variable.mkv");
    for name in ["rotated.mov", "anamorphic.mkv", "variable.mkv"] {
        let mut editor = Editor::open(&scratch, &format!("{name} --output out-{name} {BLIND}"));
        editor.press(&["ArrowRight"; 12]);
        let [from, to] = corners(&walking(12));
        editor.drag(from, to);
        assert!(editor.export().contains("0 people hidden; 1 box drawn"), "{name}");
        scratch.ffmpeg(&format!(
            "-y -i out-{name} -vf scale=320:240,setpts=N/25/TB -r 25 -pix_fmt gray {name}.y4m"
        ));
        let copies = scratch.frames_of(&format!("{name}.y4m"));
        assert_eq!(copies.len(), 30, "{name}");
        (0..30).for_each(|frame| assert_hidden(&pictures[frame], &copies[frame], &walking(frame)));
        assert!(
            copies[0][(234, 85)][1].abs_diff(image::imageops::grayscale(&pictures[0])[(234, 85)][0]) < 20
        );
    }
}

#[test]
fn a_box_is_added_moved_and_ended_by_keys_and_moved_by_the_pointer() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("in.y4m"), vec![portrait(); 12]);
    let mut editor = Editor::open(&scratch, &format!("in.y4m --output out.y4m --style solid {BLIND}"));
    let mut exports = 0;
    let mut covered = |editor: &mut Editor, at: [u32; 2]| {
        editor.export();
        exports += 1;
        std::fs::copy(scratch.path("out.y4m"), scratch.path(&format!("{exports}.y4m"))).unwrap();
        let copies = scratch.frames_of(&format!("{exports}.y4m"));
        (0..12).filter(|&frame| is_black(&copies[frame], at)).collect::<Vec<_>>()
    };
    editor.press(&["ArrowRight", "ArrowRight", "a", "Enter"]);
    editor.press(&["[", "End", "ArrowLeft", "]"]);
    assert_eq!(covered(&mut editor, [160, 120]), Vec::from_iter(2..=10));
    // It changes from halfway to where it was first put down.
    editor.drag([160.0, 120.0], [130.0, 80.0]);
    assert_eq!(covered(&mut editor, [130, 80]), [7, 8, 9, 10]);
    editor.press(&["m"]);
    editor.press(&["ArrowDown"; 25]);
    editor.press(&["Enter"]);
    assert_eq!(covered(&mut editor, [130, 165]), [7, 8, 9, 10]);
    editor.press(&["Delete"]);
    assert_eq!(covered(&mut editor, [160, 120]), [0; 0]);
    editor.drag([10.0, 10.0], [30.0, 11.0]);
    assert!(editor.browser.text().contains("Draw a larger box"));
}

#[test]
fn it_plays_to_the_end_and_leads_to_where_a_face_was_lost() {
    let (scratch, stage) = (Scratch::new(), Stage::new(320, 240));
    let far = [Pose { cx: 70.0, size: 60.0, ..FACE }, Pose { cx: 240.0, size: 60.0, ..FACE }];
    write_y4m(
        &scratch.path("in.y4m"),
        (0..75).map(|frame| stage.picture(&far[..if frame < 6 { 2 } else { 1 }])),
    );
    let mut editor = Editor::open(&scratch, "in.y4m --output out.y4m --threshold 0.9");
    editor.press(&["n"]);
    assert!(editor.browser.text().contains("Is it still in view?"));
    let doubt = &editor.ask("overview")["doubts"][0];
    assert!(
        doubt["is_checked"] == true && (doubt["place"][0].as_f64().unwrap() - 240.0).abs() < 60.0,
        "{doubt}"
    );
    editor.press(&["Home", " "]);
    editor.browser.wait_for("frame 74");
    wait_until("all is looked at", || {
        editor.ask("overview")["inputs"][0]["looked_at"] == serde_json::json!([[0, 74]])
    });
}

#[test]
fn a_kill_between_two_edits_loses_nothing_and_leaves_no_preview() {
    let scratch = Scratch::new();
    let pictures = walk(&scratch);
    let command = "walk.y4m --output out.y4m --threshold 0.9 --style solid";
    let mut editor = Editor::open(&scratch, command);
    editor.press(&["ArrowRight", "ArrowRight", "c", "s"]);
    editor.export();
    editor.browser.reload();
    editor.browser.wait_for("1 correction, exported");
    scratch.run(&format!("redact {command} --edit")).fails(1, "being written by another program");
    editor.program.signal("KILL");
    editor.program.finish();
    editor.press(&["ArrowRight"]);
    assert!(editor.browser.text().contains("Your changes are saved") && scratch.names_in("tmp").is_empty());

    let searched = scratch.read("out.y4m.edits.jsonl");
    scratch.write("out.y4m.edits.jsonl", searched.clone() + r#"{"type":"edit","do":"ma"#);
    let mut editor = Editor::open(&scratch, command);
    assert!(editor.browser.text().contains("frame 2"));
    editor.drag([250.0, 170.0], [310.0, 230.0]);
    editor.export();
    assert!(scratch.read("out.y4m.edits.jsonl").starts_with(&searched), "there was no new search");
    let copies = scratch.frames_of("out.y4m");
    assert_shown(&pictures[9], &copies[9], &walking(9));
    assert!(is_black(&copies[2], [280, 200]));

    scratch.run("redact walk.y4m --output again.y4m --style solid --edits out.y4m.edits.jsonl").succeeds();
    assert!(scratch.frames_of("again.y4m") == copies);
    editor.press(&["u"]);
    editor.program.signal("INT");
    let (status, said) = editor.program.finish();
    assert!(status == Some(1) && said.contains("not everything has been exported"), "{said}");
}

#[test]
fn edits_are_refused_where_they_would_be_lost_or_land_elsewhere() {
    let scratch = Scratch::new();
    scratch.save("in.png", &portrait());
    scratch.save("other.png", &image::imageops::flip_vertical(&portrait()));
    scratch.run("redact in.png --output theirs.png --log a.jsonl").succeeds();
    let mut editor = Editor::open(&scratch, "in.png --output out.png --edits e.jsonl");
    editor.press(&["c", "x"]);
    editor.browser.visit(&format!("{}x/", editor.address.trim_end_matches('/')));
    editor.browser.wait_for("This address does not open the editor");
    drop(editor);
    for (name, line) in [
        ("newer", r#"{"type":"edit","do":"paint"}"#),
        ("typo", r#"{"type":"edti","do":"undo"}"#),
        (
            "late",
            r#"{"type":"edit","do":"place","id":1,"input":0,"anchor":1,"first":1,"bounds":[[0,0,9,9]]}"#,
        ),
        ("nobody", r#"{"type":"edit","do":"mark","tracks":[99],"mark":"hidden"}"#),
    ] {
        scratch.write(&format!("{name}.jsonl"), scratch.read("e.jsonl") + line);
    }
    scratch.run("run in.png --headless --blur --replay e.jsonl").fails(2, "holds corrections");
    for (flags, status, words) in [
        ("other.png --output out.png --edits e.jsonl", 1, "not the log of other.png"),
        ("other.png --output out.png --edits e.jsonl --edit", 1, "name a new file with --edits"),
        ("in.png --output out.png --replay e.jsonl", 2, "give it to --edits"),
        ("in.png --output out.png --edits a.jsonl --edit", 2, "give it to --replay"),
        ("in.png --output out.png --edits e.jsonl --replay a.jsonl --keep-id 1", 2, "not begun from a.jsonl"),
        ("in.png --output out.png --edits newer.jsonl", 1, "not a line of an edits file"),
        ("in.png --output out.png --edits typo.jsonl", 1, "the type of a correction"),
        ("in.png --output out.png --edits late.jsonl", 1, "is on no frame"),
        ("in.png --output out.png --edits nobody.jsonl", 1, "marks track 99"),
        ("in.png --output out.png --edits missing.jsonl", 1, "missing.jsonl"),
        ("in.png --output theirs.png --edits e.jsonl --edit", 1, "add --overwrite"),
    ] {
        scratch.run(&format!("redact {flags}")).fails(status, words);
        assert!(!scratch.path("out.png").exists());
    }
}
