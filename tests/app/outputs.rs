use faceswarm::Pose;

use crate::support::*;

#[test]
fn crops_are_upright_and_one_to_a_track() {
    let scratch = Scratch::new();
    scratch.save("lying.png", &Stage::new(320, 240).picture(&[Pose { roll: -120.0, ..FACE }]));
    scratch.run("detect lying.png --crops crops").succeeds();
    scratch.run("run demo --headless --frames 90 --crops crops").succeeds();
    let names = scratch.names_in("crops");
    let starts = ["lying-face-1.png", "track-1-frame-", "track-2-frame-", "track-3-frame-"];
    assert!(
        names.len() == 4 && names.iter().zip(starts).all(|(name, start)| name.starts_with(start)),
        "{names:?}"
    );
    for crop in frames(&scratch.run("detect crops").succeeds().stdout) {
        let side = crop["width"].as_f64().unwrap() as f32;
        assert_holds(&crop, &Pose { cx: side / 2.0, cy: side / 2.0, size: side / 1.5, roll: 0.0 });
    }
}

#[test]
fn the_usual_video_formats_are_written_and_others_refused() {
    let scratch = Scratch::new();
    let command = |name| scratch.run(&format!("run demo --headless --frames 5 --size 96x64 --output {name}"));
    for name in ["a.mp4", "a.MOV", "a.webm", "a.avi", "a.gif"] {
        command(name).succeeds();
        assert!((4..=6).contains(&scratch.frames_of(name).len()), "{name}");
    }
    command("a.xyz").fails(1, "use .mp4");
    command("folder").fails(2, "out.mp4");
    command("missing/a.mp4").fails(1, "make its folder");
}

#[test]
fn draw_none_leaves_the_picture_as_it_was() {
    let scratch = Scratch::new();
    scratch.save("face.png", &portrait());
    for marks in ["none", "all"] {
        scratch.run(&format!("run face.png --headless --draw {marks} --output {marks}.png")).succeeds();
        assert_eq!(scratch.picture(&format!("{marks}.png")) == portrait(), marks == "none");
    }
    scratch.run("run face.png --draw some").fails(2, "`all` or `none`");
}
