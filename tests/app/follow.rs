//! `follow`. How its crop moves is tested beside the code, on made-up tracks.

use faceswarm::Pose;
use serde_json::Value;

use crate::listening::*;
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
    assert_beeps(&scratch, "-i whole.mp4", &[0.2]);

    follow("talk.mkv --frames 10 --output part.mp4");
    let lengths = probe(&scratch, "part.mp4", "duration");
    assert!(lengths.iter().all(|length| (length.parse::<f64>().unwrap() - 0.4).abs() < 0.1), "{lengths:?}");
    follow("silent.mp4 --output still-silent.mp4");
    assert_eq!(probe(&scratch, "still-silent.mp4", "codec_type,nb_frames"), ["video,20"]);
    assert!(follow("talk.mkv --output talk.gif").stderr.contains("has no sound"));
}

/// The frames that `flash` picks by their time `t` are white, and the rest black.
fn flashing(seconds: f64, flash: &str) -> String {
    format!("-f lavfi -i color=s=64x48:r=10:d={seconds},drawbox=c=white:t=fill:enable='{flash}'")
}

/// Each flash of `follow`'s result is at one of `times`, and so is each beep.
#[track_caller]
fn assert_in_step(scratch: &Scratch, source: &str, times: &[f64]) {
    scratch.run(&format!("follow {source} --headless --output out.mp4 --overwrite")).succeeds();
    scratch.ffmpeg("-y -i out.mp4 -vf fps=10 -s 1x1 -pix_fmt gray -f rawvideo levels");
    let levels = std::fs::read(scratch.path("levels")).unwrap();
    let flashes: Vec<_> = (1..levels.len())
        .filter(|&n| levels[n] > 128 && levels[n - 1] < 128)
        .map(|n| n as f64 / 10.0)
        .collect();
    assert_eq!(flashes, times, "{source}");
    assert_beeps(scratch, "-i out.mp4", times);
}

#[test]
fn sound_stays_in_step_when_the_picture_starts_late_or_between_key_frames() {
    let scratch = Scratch::new();
    let inputs =
        format!("{} {} -c:v libx264 -g 10 -sc_threshold 0", flashing(4.0, "gte(t,3)"), beep(4.0, "gte(t,3)"));
    for name in ["late.ts", "late.mkv", "late.mpg"] {
        scratch.ffmpeg(&format!("{inputs} -vf select='gte(t,1.5)' -fps_mode passthrough -c:a mp2 {name}"));
        assert_in_step(&scratch, name, &[1.5]);
    }
    // It lacks the first three frames, and with them all that the decoder needs until the next key frame.
    scratch.ffmpeg(&format!("{inputs} -bf 0 -bsf:v noise=drop=lt(n\\,3) cut.ts"));
    assert!(scratch.shell("ffprobe -v error cut.ts").succeeds().stderr.contains("non-existing PPS"));
    assert_in_step(&scratch, "cut.ts", &[2.0]);
}

#[test]
fn sound_stays_in_step_over_a_long_gap_in_the_picture() {
    let scratch = Scratch::new();
    let inputs = format!("{} {}", flashing(66.0, "gte(t,65)"), beep(66.0, "gte(t,65)"));
    for name in ["gap.mkv", "gap.ts"] {
        let gap = "-vf select='not(between(t,1,64))' -fps_mode passthrough";
        scratch.ffmpeg(&format!("{inputs} {gap} -c:v libx264 -bf 0 -c:a mp2 -b:a 32k {name}"));
        assert_in_step(&scratch, name, &[65.0]);
    }
}

#[test]
fn sound_stays_in_step_where_a_broadcasts_clock_jumps() {
    let scratch = Scratch::new();
    // Sound of a whole number of packets, which ends as the picture does.
    let inputs = format!("{} {}", flashing(1.2, "between(t,0.6,0.85)"), beep(1.2, "between(t,0.6,0.9)"));
    for start in [10, 500] {
        scratch.ffmpeg(&format!("{inputs} -c:v libx264 -bf 0 -c:a mp2 -output_ts_offset {start} {start}.ts"));
    }
    scratch.shell("cat 10.ts 500.ts 10.ts > joined.ts").succeeds();
    assert_in_step(&scratch, "joined.ts", &[0.6, 1.8, 3.0]);
}

#[test]
fn sound_is_whole_where_a_broadcast_changes_its_channels() {
    let scratch = Scratch::new();
    let inputs = format!("{} {}", flashing(3.2, "between(t,2,2.95)"), beep(3.2, "between(t,2,3)"));
    for (channels, start) in [(2, 10.0), (6, 13.2)] {
        scratch.ffmpeg(&format!(
            "{inputs} -c:v libx264 -bf 0 -c:a ac3 -ac {channels} -output_ts_offset {start} {channels}.ts"
        ));
    }
    scratch.shell("cat 2.ts 6.ts > both.ts").succeeds();
    assert_in_step(&scratch, "both.ts", &[2.0, 5.2]);
    // 6.4 s, in packets of 1024 samples.
    assert!(probe(&scratch, "out.mp4", "nb_frames")[1].parse::<u32>().unwrap().abs_diff(300) < 5);
}

#[test]
fn sound_that_ends_before_the_picture_starts_leaves_silence() {
    let scratch = Scratch::new();
    scratch.ffmpeg(&format!("-itsoffset 2 {} {} -c:a flac in.mkv", flashing(1.0, "0"), beep(1.0, "1")));
    assert_in_step(&scratch, "in.mkv", &[]);
}

#[test]
fn surround_sound_goes_into_every_kind_of_file_that_holds_sound() {
    let scratch = Scratch::new();
    scratch.ffmpeg(&format!("{} {} -ac 6 -c:a ac3 in.mkv", flashing(1.0, "0"), beep(1.0, "gte(t,0.5)")));
    for ending in ["mp4", "webm", "avi", "ts", "m2ts", "m3u8", "mpg", "wmv", "flv", "ogv"] {
        scratch.run(&format!("follow in.mkv --headless --output out.{ending}")).succeeds();
        assert_eq!(beeps(&scratch, &format!("-i out.{ending}")).len(), 1, "{ending}");
    }
}

#[test]
fn chapters_keep_their_titles_and_lose_their_other_tags() {
    let scratch = Scratch::new();
    scratch.write(
        "chapters",
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=6\nEND=9\ntitle=One\nlocation=Oulu\n",
    );
    scratch.ffmpeg(&format!(
        "-itsoffset 0.5 {} {} -i chapters -c:a flac in.mkv",
        flashing(1.0, "0"),
        beep(1.0, "0")
    ));
    scratch.run("follow in.mkv --headless --output out.mkv").succeeds();
    let line = "ffprobe -v error -show_entries chapter=start_time:chapter_tags -of csv=p=0 out.mkv";
    assert_eq!(scratch.shell(line).succeeds().stdout.trim(), "0.100000,One");
}

#[test]
fn a_video_that_comes_out_with_less_than_was_put_in_loses_its_name() {
    let scratch = Scratch::new();
    scratch.ffmpeg(&format!("{} {} in.mp4", flashing(3.0, "0"), beep(3.0, "1")));
    let path = path_with_altered_ffmpeg(&scratch, ",apad", ",apad,atrim=end=1.5");
    let mut follow = scratch.run("follow in.mp4 --headless --output out.mp4");
    follow.env("PATH", path).fails(1, "what was recorded is in");
    assert!(!scratch.path("out.mp4").exists());
}

#[test]
fn wrong_flags_are_refused_before_any_work() {
    let scratch = Scratch::new();
    scratch.save("nobody.png", &Stage::new(320, 240).picture(&[]));
    for (flags, status, words) in [
        ("--speed 0", 2, "--speed"),
        ("--max-zoom 0.5", 2, "--max-zoom"),
        ("--output-size 0x9", 2, "--output-size"),
        ("--who everybody", 2, "`main`, `all`, a photo or X,Y@SECONDS"),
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
