//! `follow`. How its crop moves is tested beside the code, on made-up tracks.

use faceswarm::Pose;
use serde_json::Value;

use crate::support::*;

/// The centre and size of each frame's crop.
fn crops(log: &str) -> Vec<[f64; 4]> {
    let crop =
        |frame: &Value| ["cx", "cy", "width", "height"].map(|key| frame["crop"][key].as_f64().unwrap());
    frames(log).iter().map(crop).collect()
}

fn probe(scratch: &Scratch, video: &str, entries: &str) -> Vec<String> {
    let line = format!("ffprobe -v error -show_entries stream={entries} -of csv=p=0 {video}");
    scratch.shell(&line).succeeds().stdout.lines().map(str::to_owned).collect()
}

#[test]
fn a_still_face_under_noise_is_shown_where_the_log_says_and_moves_nothing() {
    let scratch = Scratch::new();
    let face = Pose { cx: 200.0, cy: 100.0, size: 48.0, roll: 0.0 };
    scratch.save("still.png", &Stage::new(320, 240).picture(&[face]));
    scratch.ffmpeg("-loop 1 -i still.png -frames:v 75 -vf format=yuv420p,noise=alls=20:allf=t noisy.y4m");
    scratch
        .shell("faceswarm follow noisy.y4m --headless --output-size 160x120 --output - --log log > out.y4m")
        .succeeds();
    let crops = crops(&scratch.read("log"));
    assert!(crops.len() == 75 && crops.iter().all(|crop| *crop == crops[0]), "{crops:?}");

    let [cx, cy, width, _] = crops[0].map(|value| value as f32);
    let scale = 160.0 / width;
    let shown = Pose {
        cx: 79.5 + scale * (face.cx - cx),
        cy: 59.5 + scale * (face.cy - cy),
        size: scale * face.size,
        ..face
    };
    assert!((shown.cx - 80.0).abs() < 3.0 && (45.0..57.0).contains(&shown.cy) && width < 240.0, "{shown:?}");
    let written = frames(&scratch.run("run out.y4m --headless --log -").succeeds().stdout);
    assert_eq!((written.len(), &written[74]["time"], &written[74]["width"]), (75, &2.96.into(), &160.into()));
    assert_holds(&written[74], &shown);
}

#[test]
fn the_crop_cuts_on_the_frame_that_the_source_does() {
    let scratch = Scratch::new();
    let stage = Stage::new(320, 240);
    let first = stage.picture(&[Pose { cx: 80.0, size: 50.0, ..FACE }]);
    let mut second = stage.picture(&[Pose { cx: 240.0, size: 50.0, ..FACE }]);
    for (x, y, pixel) in
        second.enumerate_pixels_mut().filter(|(x, y, _)| x.abs_diff(240).max(y.abs_diff(110)) > 45)
    {
        pixel.0 = [if (x / 40 + y / 40) % 2 == 0 { 20 } else { 235 }; 3];
    }
    write_y4m(&scratch.path("clip.y4m"), [vec![first; 5], vec![second; 5]].concat());
    let crops =
        crops(&scratch.run("follow clip.y4m --headless --output-size 90x160 --log -").succeeds().stdout);
    for (number, crop) in crops.iter().enumerate() {
        assert!((crop[0] - if number < 5 { 80.0 } else { 240.0 }).abs() < 5.0, "{crops:?}");
    }
}

#[test]
fn a_vertical_clip_keeps_its_sound_in_step_and_as_long_as_its_frames() {
    let scratch = Scratch::new();
    scratch.clip("silent.mp4", "");
    // The frames start at 0.4 s. One track beeps from 0.6 s on, and the other ends early.
    scratch.ffmpeg(
        "-itsoffset 0.4 -i silent.mp4 -f lavfi -i sine=d=2,adelay=600 -f lavfi -i sine=d=0.5 \
         -map 0 -map 1 -map 2 -c:v copy -c:a pcm_s16le talk.mkv",
    );
    let follow =
        |flags: &str| scratch.run(&format!("follow {flags} --headless --output-size 90x160")).succeeds();
    follow("talk.mkv --output whole.mp4");
    assert_eq!(probe(&scratch, "whole.mp4", "codec_type,width,height"), ["video,90,160", "audio", "audio"]);
    assert_eq!(probe(&scratch, "whole.mp4", "nb_frames")[0], "20");
    let listened = scratch
        .shell("ffmpeg -nostdin -i whole.mp4 -map 0:a:0 -af silencedetect=d=0.05 -f null -")
        .succeeds();
    let beep: f64 =
        listened.stderr.split_once("silence_end: ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    assert!((beep - 0.2).abs() < 0.03, "{beep}");

    follow("talk.mkv --frames 10 --output part.mp4");
    let lengths = probe(&scratch, "part.mp4", "duration");
    assert!(lengths.iter().all(|length| (length.parse::<f64>().unwrap() - 0.4).abs() < 0.1), "{lengths:?}");
    follow("silent.mp4 --output still-silent.mp4");
    assert_eq!(probe(&scratch, "still-silent.mp4", "codec_type,nb_frames"), ["video,20"]);
    assert!(follow("talk.mkv --output talk.gif").stderr.contains("has no sound"));
}

#[test]
fn wrong_flags_are_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.save("nobody.png", &Stage::new(320, 240).picture(&[]));
    for (flags, status, words) in [
        ("--speed 0", 2, "--speed"),
        ("--max-zoom 0.5", 2, "--max-zoom"),
        ("--output-size 0x9", 2, "--output-size"),
        ("--who everybody", 2, "`main`, `all` or a photo"),
        ("--who nobody.png", 1, "no face was found in nobody.png"),
        ("--who nobody.png --output nobody.png --overwrite", 2, "the input itself"),
    ] {
        scratch.run(&format!("follow demo --headless --frames 1 --log log {flags}")).fails(status, words);
    }
    assert_eq!(scratch.names_in("."), ["nobody.png"]);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn david_stays_in_the_middle_half_of_the_crop() {
    let truth = records(&std::fs::read_to_string(data("video/david.truth.jsonl")).unwrap());
    let log = faceswarm()
        .args(["follow", "--headless", "--log", "-"])
        .arg(data("video/david.mp4"))
        .succeeds()
        .stdout;
    let crops = crops(&log);
    let is_held = |line: &&Value| {
        let ([cx, cy, width, height], face) =
            (crops[line["frame"].as_u64().unwrap() as usize], &line["faces"][0]);
        let off = |key: &str, centre: f64| (face[key].as_f64().unwrap() - centre).abs();
        off("cx", cx) <= width / 4.0 && off("cy", cy) <= height / 4.0
    };
    let share = truth.iter().filter(is_held).count() as f64 / truth.len() as f64;
    println!("held in {:.1}% of frames", 100.0 * share);
    assert!(share >= 0.95, "{share}");
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_photo_chooses_whom_to_follow() {
    let scratch = Scratch::new();
    let photo = |name: &str| data(&format!("test/poses/images/person{name}.jpg")).display().to_string();
    let [left, right] = ["01146+0+0", "02146+0+0"].map(photo);
    scratch.ffmpeg(&format!(
        "-loop 1 -i {left} -loop 1 -i {right} -lavfi hstack -frames:v 10 -pix_fmt yuv420p two.y4m"
    ));
    let follow = |name| {
        scratch
            .run("follow two.y4m --headless --output-size 90x160 --log - --who")
            .arg(photo(name))
            .succeeds()
    };
    for (name, half) in [("01145+0-15", 0.0..384.0), ("02145+0-15", 384.0..768.0)] {
        let crops = crops(&follow(name).stdout);
        assert!(
            crops
                .iter()
                .all(|[cx, _, width, _]| half.contains(&(cx - width / 2.0))
                    && half.contains(&(cx + width / 2.0))),
            "{name}: {crops:?}"
        );
    }
    assert!(follow("04146+0+0").stderr.contains("never recognised"));
}
