use std::os::unix::fs::PermissionsExt;

use faceswarm::Pose;

use crate::support::*;

#[test]
fn the_demo_needs_nothing_and_its_three_faces_are_followed_where_they_truly_are() {
    let log =
        Scratch::new().run("run demo --headless --frames 360 --log -").env("PATH", "").succeeds().stdout;
    let frames = frames(&log);
    assert_eq!(frames.len(), 360);
    for frame in &frames[15..] {
        let found = poses(frame);
        let truth = demo_poses(640, 480, frame["time"].as_f64().unwrap());
        let all_held = truth.iter().all(|face| found.iter().any(|found| is_near(found, face, 0.2, 10.0)));
        assert!(all_held && found.len() == 3, "{truth:?} {frame}");
        assert!(
            frame["faces"].as_array().unwrap().iter().all(|face| face["id"].as_u64() <= Some(3)),
            "{frame}"
        );
    }
}

#[test]
fn the_same_seed_gives_the_same_faces_whatever_the_threads_and_outputs() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    for source in ["demo", "demo --model paper", "clip.mp4"] {
        let faces = |flags| {
            faces_of(
                &scratch
                    .run(&format!("run {source} --headless --frames 60 --seed 7 --log - {flags}"))
                    .succeeds()
                    .stdout,
            )
        };
        let alone = faces("--threads 1");
        assert!(alone.last().unwrap()[0]["cx"].is_number());
        assert_eq!(alone, faces("--threads 2"));
        assert_eq!(alone, faces("--crops crops --overwrite"));
    }
}

#[test]
fn a_video_a_pipe_and_a_y4m_file_give_the_same_faces() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    let log = scratch.run("run clip.mp4 --headless --log -").succeeds().stdout;
    assert_holds(&frames(&log)[19], &FACE);
    assert_eq!(frames(&log)[19]["time"], 0.76);
    let piped =
        "ffmpeg -v error -i clip.mp4 -f yuv4mpegpipe - | tee clip.y4m | faceswarm run - --headless --log -";
    assert_eq!(faces_of(&scratch.shell(piped).succeeds().stdout), faces_of(&log));
    let without_ffmpeg = scratch.run("run clip.y4m --headless --log -").env("PATH", "").succeeds();
    assert_eq!(faces_of(&without_ffmpeg.stdout), faces_of(&log));
}

#[test]
fn a_videos_name_may_have_spaces_a_colon_or_a_leading_dash() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    for name in ["my clip.mp4", "12:30.mp4", "http:x.MP4", "-i.mp4", "100%d é.mp4", "7"] {
        std::fs::copy(scratch.path("clip.mp4"), scratch.path(name)).unwrap();
        let output = format!("{name} out.mkv");
        let log = scratch
            .run("run --headless --log -")
            .args([&format!("--output={output}"), "--", name])
            .succeeds()
            .stdout;
        assert_eq!((records(&log)[0]["source"].as_str(), frames(&log).len()), (Some(name), 20));
        assert!(scratch.path(&output).is_file());
    }
}

#[test]
fn rotation_metadata_is_applied() {
    let scratch = Scratch::new();
    scratch.clip("lying.mp4", "-vf transpose=clock");
    // The option was renamed in ffmpeg 6.
    let tag = "ffmpeg -v quiet -display_rotation 90 -i lying.mp4 -c copy phone.mp4 || ffmpeg -v error -i lying.mp4 -c copy -metadata:s:v rotate=90 phone.mp4";
    scratch.shell(tag).succeeds();
    let last = frames(&scratch.run("run phone.mp4 --headless --log -").succeeds().stdout).pop().unwrap();
    assert_eq!((last["width"].as_u64(), last["height"].as_u64()), (Some(320), Some(240)));
    assert_holds(&last, &FACE);
}

#[test]
fn a_variable_frame_rate_keeps_its_true_times_and_repeats_nothing() {
    let scratch = Scratch::new();
    scratch.clip("uneven.mkv", "-vf settb=1/1000,setpts=7*N*N -vsync passthrough -enc_time_base 1/1000");
    let frames = frames(&scratch.run("run uneven.mkv --headless --log -").succeeds().stdout);
    let times: Vec<_> =
        frames.iter().map(|frame| (frame["time"].as_f64().unwrap() * 1e3).round() as u32).collect();
    assert_eq!(times, (0..20).map(|n| 7 * n * n).collect::<Vec<_>>());
}

#[test]
fn odd_sizes_are_read_and_written() {
    let scratch = Scratch::new();
    scratch.clip("odd.mkv", "-vf scale=321:241 -c:v ffv1");
    let last = frames(&scratch.run("run odd.mkv --headless --log - --output out.mp4").succeeds().stdout)
        .pop()
        .unwrap();
    assert_eq!((last["width"].as_u64(), last["height"].as_u64()), (Some(321), Some(241)));
    assert_holds(&last, &FACE);
    let written = scratch.frames_of("out.mp4");
    assert_eq!((written.len(), written[0].dimensions()), (20, (322, 242)));
}

#[test]
fn size_scales_any_source_but_a_camera() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    scratch.clip("clip.y4m", "");
    for source in ["clip.mp4", "clip.y4m"] {
        let log = scratch.run(&format!("run {source} --headless --size 160x120 --log -")).succeeds().stdout;
        assert_holds(&frames(&log)[19], &Pose { cx: 75.0, cy: 55.0, size: 50.0, ..FACE });
    }
}

#[test]
fn a_damaged_video_is_an_error_and_not_an_empty_log() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    scratch.write("cut.mp4", &std::fs::read(scratch.path("clip.mp4")).unwrap()[..2000]);
    scratch.write("empty.mp4", "");
    scratch.ffmpeg("-f lavfi -i sine=d=0.1 sound.wav");
    for (name, words) in [
        ("cut.mp4", "cannot play cut.mp4"),
        ("empty.mp4", "cannot play empty.mp4"),
        ("sound.wav", "no video"),
    ] {
        let outcome = scratch.run(&format!("run {name} --headless --log out.jsonl")).fails(1, words);
        assert!(outcome.stderr.lines().count() == 1 && !scratch.path("out.jsonl").exists(), "{outcome:?}");
    }
}

#[test]
fn a_video_cut_in_the_middle_gives_its_frames_and_then_fails() {
    let scratch = Scratch::new();
    for name in ["clip.mkv", "clip.avi", "clip.mp4", "clip.y4m"] {
        scratch.clip(name, "-g 1 -movflags faststart");
        let whole = std::fs::read(scratch.path(name)).unwrap();
        scratch.write(name, &whole[..whole.len() * 5 / 9]);
        let log = scratch.run(&format!("run {name} --headless --log -")).fails(1, name).stdout;
        assert!((5..15).contains(&frames(&log).len()), "{name}");
        assert!(records(&log).last().unwrap()["error"].is_string());
    }
}

#[test]
fn a_folder_plays_in_natural_order_and_a_bad_frame_leaves_a_gap() {
    let scratch = Scratch::new();
    for number in [1, 2, 10] {
        scratch.save(&format!("frames/f{number}.png"), &image::RgbImage::new(number, 5));
    }
    scratch.write("frames/f3.png", "not a picture");
    scratch.write("frames/notes.txt", "");
    let log = scratch.run("run frames --headless --fps 2 --log - --output out.mkv").fails(1, "f3.png").stdout;
    let seen: Vec<_> = frames(&log)
        .iter()
        .map(|frame| ["frame", "time", "width"].map(|key| frame[key].as_f64().unwrap()))
        .collect();
    assert_eq!(seen, [[0.0, 0.0, 1.0], [1.0, 0.5, 2.0], [3.0, 1.5, 10.0]]);
    assert_eq!(scratch.frames_of("out.mkv").len(), 4);
}

#[test]
fn a_missing_ffmpeg_is_named_with_its_cure() {
    let scratch = Scratch::new();
    scratch.write("clip.mp4", "");
    for flags in ["clip.mp4", "demo --output out.mp4"] {
        scratch
            .run(&format!("run {flags} --headless --frames 1 --log out.jsonl"))
            .env("PATH", "")
            .fails(1, "apt install ffmpeg");
        assert!(!scratch.path("out.jsonl").exists());
    }
}

#[test]
fn an_ffmpeg_from_before_fps_mode_works_too() {
    let scratch = Scratch::new();
    scratch.clip("clip.mp4", "");
    let old = r#"#!/bin/sh
case "$*" in *-fps_mode*) echo "[error] Unrecognized option 'fps_mode'." >&2; exit 1 ;; esac
exec "$REAL" "$@""#;
    scratch.write("old/ffmpeg", old);
    std::fs::set_permissions(scratch.path("old/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let line = "REAL=$(command -v ffmpeg) PATH=$PWD/old:$PATH faceswarm run clip.mp4 --headless --log -";
    assert_eq!(frames(&scratch.shell(line).succeeds().stdout).len(), 20);
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn every_frame_of_real_videos_is_logged() {
    let videos = [
        ("one-person.mp4", 1337),
        ("three-people.avi", 702),
        ("moving-light.wmv", 88),
        ("signer.mkv", 109),
        ("two-tilting.gif", 56),
    ];
    for (name, count) in videos {
        let video = data(&format!("video/{name}"));
        let frames = frames(
            &faceswarm()
                .args(["run", "--headless", "--model", "paper", "--log", "-"])
                .arg(video)
                .succeeds()
                .stdout,
        );
        assert!(frames.iter().map(|frame| frame["frame"].as_u64().unwrap()).eq(0..count), "{name}");
    }
}
