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
    scratch.write("log.csv", log_of([(4, elsewhere), (9, elsewhere), (3, elsewhere)]));
    scratch.run("run clip.mp4 --headless --replay log.csv --size 640x480 --output out.y4m").succeeds();
    let frames = scratch.frames_of("out.y4m");
    let boxed: Vec<_> = (0..20).filter(|&number| is_box_green(&frames[number], [580.0, 120.0])).collect();
    assert_eq!(boxed, [3, 4, 9]);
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
fn a_row_added_at_the_end_joins_its_frame_even_without_a_line_ending() {
    let scratch = Scratch::new();
    scratch.write("log.csv", log_of([(0, FACE), (1, FACE)]) + "0,,,,30,40,50");
    let log =
        scratch.run("run demo --size 320x240 --headless --frames 2 --replay log.csv --log -").succeeds();
    let added = Pose { cx: 30.0, cy: 40.0, size: 50.0, roll: 0.0 };
    assert_eq!(frames(&log.stdout).iter().map(poses).collect::<Vec<_>>(), [vec![FACE, added], vec![FACE]]);
}

#[test]
fn yaw_and_pitch_pass_through_both_forms_and_are_drawn_from_the_nose() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("clip.y4m"), [RgbImage::new(200, 200)]);
    scratch.write("a.csv", "frame,cx,cy,size,roll,yaw,pitch\n0,100,100,160,90,45,30\n");
    scratch.run("run clip.y4m --headless --replay a.csv --log b.jsonl --output out.y4m").succeeds();
    let face = &faces_of(&scratch.read("b.jsonl"))[0][0];
    assert_eq!((face["yaw"].as_f64(), face["pitch"].as_f64()), (Some(45.0), Some(30.0)));
    scratch.run("run clip.y4m --headless --replay b.jsonl --log c.csv").succeeds();
    let csv = scratch.read("c.csv");
    assert!(csv.contains(",format,yaw,pitch,followed,") && csv.contains(",1,45.0,30.0,0,"), "{csv}");
    // The face lies on its side, so its right is down and its up is right.
    let drawn = &scratch.frames_of("out.y4m")[0];
    let lit = [[124, 129], [76, 129], [124, 71]].map(|[x, y]| drawn.get_pixel(x, y)[1] > 60);
    assert_eq!(lit, [true, false, false]);
}

#[test]
fn a_log_is_checked_to_its_end_before_anything_is_written() {
    let scratch = Scratch::new();
    scratch.write("bad.csv", log_of((0..9).map(|frame| (frame, FACE))) + "9,,,,left,1,1\n");
    scratch.write("two.jsonl", std::fs::read(fixture("format-1.jsonl")).unwrap().repeat(2));
    for (log, words) in [("bad.csv", "line 11: `cx`"), ("two.jsonl", "more than one run")] {
        scratch.run("run demo --headless --frames 2 --output out.y4m --replay").arg(log).fails(1, words);
        assert!(!scratch.path("out.y4m").exists());
    }
}

/// A face that comes in fast from the left edge, then sways.
fn moving(frame: usize) -> Pose {
    let cx = (8.0 * frame as f32).min(120.0 + 50.0 * (frame as f32 / 6.0).sin());
    Pose { cx, cy: 60.0 + frame as f32, size: 64.0, roll: frame as f32 - 20.0 }
}

#[test]
fn a_replay_hides_a_face_too_small_for_its_log_and_shows_one_that_was_taken_out() {
    let (scratch, small) = (Scratch::new(), Pose { cx: 500.0, cy: 300.0, size: 28.0, roll: 0.0 });
    let picture = Stage::new(640, 480).picture(&[FACE, small]);
    write_y4m(&scratch.path("clip.y4m"), vec![picture.clone(); 3]);
    let log = scratch.run("run clip.y4m --headless --min-face 48 --log -").succeeds().stdout;
    let emptied = |mut frame: serde_json::Value| {
        assert_holds(&frame, &FACE);
        frame["faces"] = serde_json::json!([]);
        format!("{frame}\n")
    };
    scratch.write("log.jsonl", frames(&log).into_iter().map(emptied).collect::<String>());
    scratch.run("run clip.y4m --headless --blur --draw none --replay log.jsonl --output out.y4m").succeeds();
    let copy = &scratch.frames_of("out.y4m")[2];
    let kept = [small, FACE].map(|face| detail(copy, &face) / detail(&picture, &face));
    assert!(kept[0] < 0.4 && kept[1] > 0.8, "{kept:?}");
}

#[test]
fn blur_follows_a_moving_face_live_and_from_any_log() {
    const FRAMES: usize = 45;
    let (scratch, stage) = (Scratch::new(), Stage::new(240, 180));
    let pictures: Vec<_> = (0..FRAMES).map(|frame| stage.picture(&[moving(frame)])).collect();
    write_y4m(&scratch.path("clip.y4m"), pictures.clone());
    let blur = |flags: &str, video: &str| {
        let said = scratch
            .run(&format!("run clip.y4m --headless --blur {flags} --output {video}"))
            .succeeds()
            .stderr;
        let frames = scratch.frames_of(video);
        assert_eq!(frames.len(), FRAMES);
        // From frame 3 on, the eyes, nose and mouth are in view.
        for frame in 3..FRAMES {
            let [before, after] = [&pictures, &frames].map(|video| detail(&video[frame], &moving(frame)));
            assert!(after < before / 4.0, "{flags}: frame {frame} keeps {after} of {before}");
        }
        (frames, said)
    };
    let (live, _) = blur("--min-face 40 --log live.jsonl", "live.y4m");
    // The log gives poses to a hundredth of a pixel, which may move an edge by a level or two.
    let is_as_live = |frames: &[RgbImage]| {
        let differs = |(one, other): &(&u8, &u8)| one.abs_diff(**other) > 8;
        frames
            .iter()
            .zip(&live)
            .all(|(one, other)| one.iter().zip(other.iter()).filter(differs).count() < 600)
    };
    assert!(is_as_live(&blur("--replay live.jsonl", "json.y4m").0));
    blur("--min-face 40 --log all.csv", "logged.y4m");
    assert!(is_as_live(&blur("--min-face 40 --replay all.csv", "csv.y4m").0));
    scratch.run("run clip.y4m --headless --min-face 40 --log plain.csv").succeeds();
    blur("--min-face 40 --replay plain.csv", "plain.y4m");
    for log in ["short.jsonl", "short.csv"] {
        scratch.run(&format!("run clip.y4m --headless --frames 12 --log {log}")).succeeds();
        let (_, said) = blur(&format!("--replay {log}"), &format!("{log}.y4m"));
        assert!(said.contains("nothing about frame 12"), "{said}");
    }
}
