use faceswarm::Pose;
use image::RgbImage;

use crate::support::*;

/// The mean difference between pixels two apart, over the eyes, nose and mouth.
fn detail(picture: &RgbImage, face: &Pose) -> f32 {
    let green = |point: [f32; 2], down: u32| picture.get_pixel(point[0] as u32, point[1] as u32 + down)[1];
    let points = (0..400).map(|n| face.to_picture([n % 20, n / 20].map(|n| n as f32 / 38.0 - 0.25)));
    points.map(|point| f32::from(green(point, 0).abs_diff(green(point, 2)))).sum::<f32>() / 400.0
}

fn log_of(faces: impl IntoIterator<Item = (u32, Pose)>) -> String {
    let line = |(frame, Pose { cx, cy, size, roll })| format!("{frame},320,240,1,{cx},{cy},{size},{roll}\n");
    faces
        .into_iter()
        .map(line)
        .fold("frame,width,height,id,cx,cy,size,roll\n".into(), |log, line| log + &line)
}

fn is_box_green(picture: &RgbImage, [x, y]: [f32; 2]) -> bool {
    let [red, green, blue] = picture.get_pixel(x.round() as u32, y.round() as u32).0.map(i32::from);
    green > red + 15 && green > blue + 5
}

#[test]
fn replay_draws_the_logs_boxes_on_the_logs_frames_at_any_size() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    let elsewhere = Pose { cx: 260.0, cy: 60.0, size: 60.0, roll: 0.0 };
    scratch.write("log.csv", log_of([(3, elsewhere), (4, elsewhere), (9, elsewhere)]));
    scratch.run("run clip.mp4 --headless --replay log.csv --size 640x480 --output out.y4m").succeeds();
    let frames = scratch.frames_of("out.y4m");
    let boxed: Vec<_> = (0..20).filter(|&number| is_box_green(&frames[number], [580.0, 120.0])).collect();
    assert_eq!(boxed, [3, 4, 9]);
    scratch.write("sorted.csv", log_of([(4, elsewhere), (3, elsewhere)]));
    scratch.run("run clip.mp4 --headless --replay sorted.csv").fails(1, "frame 3 comes after frame 4");
}

#[test]
fn blur_hides_a_face_from_before_it_is_reported_and_while_it_is_lost() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    scratch.write("brief.csv", log_of([(8, FACE), (9, FACE)]));
    let sharp = detail(&portrait(), &FACE);
    for (flags, video) in [("", "searched.y4m"), ("--replay brief.csv", "replayed.y4m")] {
        scratch.run(&format!("run clip.mp4 --headless --blur {flags} --output {video}")).succeeds();
        let left: Vec<_> = scratch.frames_of(video).iter().map(|frame| detail(frame, &FACE)).collect();
        assert!(left.len() == 20 && left.iter().all(|&left| left < sharp / 5.0), "{sharp} {left:?}");
    }
}

#[test]
fn blur_hides_faces_in_copies_of_pictures() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    scratch.run("detect a.png --blur --output out").succeeds();
    assert!(detail(&scratch.picture("out/a.png"), &FACE) < detail(&portrait(), &FACE) / 5.0);
}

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
fn nothing_is_replaced_without_overwrite() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    for (command, name) in [
        ("run demo --headless --frames 2 --log old.jsonl", "old.jsonl"),
        ("run demo --headless --frames 2 --output old.mp4", "old.mp4"),
        ("detect a.png --log old.csv", "old.csv"),
    ] {
        scratch.write(name, "precious");
        scratch.run(command).fails(1, "--overwrite");
        assert_eq!(scratch.read(name), "precious");
        scratch.run(command).arg("--overwrite").succeeds();
        assert!(!scratch.read(name).contains("precious"));
    }
    scratch.write("crops/track-1-frame-9.png", "precious");
    scratch.run("run demo --headless --frames 2 --crops crops").fails(1, "--overwrite");
}

#[test]
fn not_even_overwrite_replaces_an_input() {
    let scratch = Scratch::new();
    scratch.write("clip.mp4", "precious");
    scratch.write("log.jsonl", "precious");
    for flags in ["--output ./clip.mp4", "--replay log.jsonl --log log.jsonl", "--log x.mp4 --output x.mp4"] {
        scratch.run(&format!("run clip.mp4 --headless --overwrite {flags}")).fails(2, "named twice");
    }
    assert_eq!([scratch.read("clip.mp4"), scratch.read("log.jsonl")], ["precious"; 2]);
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
