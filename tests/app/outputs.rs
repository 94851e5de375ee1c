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
    for name in ["a.mp4", "a.MOV", "a.webm", "a.avi", "a.gif", "a.ts", "a.mpg"] {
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

#[test]
fn y4m_on_standard_output_has_the_true_colours_size_and_rate() {
    let scratch = Scratch::new();
    // The wide one is taken for BT.709, and the other for BT.601.
    for width in [33, 1280] {
        let colour = [200, 90, 40];
        scratch.save("in.png", &image::RgbImage::from_pixel(width, 9, colour.into()));
        let line = "faceswarm run in.png --fps 29.97 --headless --output - | tee out.y4m | \
                    faceswarm run - --headless --output out.png --overwrite";
        scratch.shell(line).succeeds();
        assert!(scratch.read("out.y4m").starts_with(&format!("YUV4MPEG2 W{width} H9 F30000:1001 ")));
        let is_true =
            |pixel: &image::Rgb<u8>| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) <= 3);
        assert!(scratch.picture("out.png").pixels().all(is_true), "{width}");
        scratch.ffmpeg("-xerror -i out.y4m -f null -");
    }
}

#[test]
fn a_closed_video_pipe_ends_the_run_unless_there_is_more_to_write() {
    let scratch = Scratch::new();
    scratch.shell("faceswarm run demo --headless --size 320x240 --output - | head -c 9").succeeds();
    scratch
        .shell("faceswarm run demo --headless --size 320x240 --frames 30 --log log --output - | head -c 9")
        .succeeds();
    assert_eq!(frames(&scratch.read("log")).len(), 30);
    scratch.run("run demo --headless --output - --log -").fails(2, "cannot both be `-`");
    scratch.run("run 971 --headless --output /dev/video971").fails(2, "the camera itself");
    scratch.run("run demo --headless --output /dev/video971").fails(1, "cannot write to /dev/video971");
}
