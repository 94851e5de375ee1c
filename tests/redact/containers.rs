//! What a file says around its frames: crops, rotations, projections, chapters and subtitles.

use faceswarm_ffmpeg::StoredCrop;
use image::RgbImage;
use image::imageops::{crop_imm, flip_horizontal, rotate90, rotate180, rotate270};
use serde_json::json;

use crate::listening::path_with_altered_ffmpeg;
use crate::looking::*;
use crate::patching::*;
use crate::support::*;

const NO_FACES: &str = "--min-face 9999";

#[track_caller]
fn assert_shows(scratch: &Scratch, video: &str, wanted: &RgbImage) {
    for frame in scratch.frames_of(video) {
        assert_eq!(frame.dimensions(), wanted.dimensions(), "{video}");
        let differences = frame.iter().zip(wanted.iter()).map(|(is, was)| f64::from(is.abs_diff(*was)));
        let mean = differences.sum::<f64>() / frame.len() as f64;
        assert!(mean < 3.5, "{video}: {mean}");
    }
    let shape = &probe(scratch, video, "-show_streams")["streams"][0]["sample_aspect_ratio"];
    assert!(shape.is_null() || shape == "1:1", "{video}: {shape}");
}

/// `redact` and `run` both take `source` for [`portrait`], and it has that shape in its pixels.
#[track_caller]
fn assert_seen_as_portrait(scratch: &Scratch, source: &str) {
    let copy = format!("copy-{source}");
    scratch.run(&format!("redact {source} --output {copy}")).succeeds();
    for frame in scratch.frames_of(&copy) {
        assert_eq!(frame.dimensions(), (320, 240), "{source}");
        assert_hidden(&portrait(), &frame, &FACE);
        assert!(change_elsewhere(&portrait(), &frame) < 4.0, "{source}");
    }
    scratch.run(&format!("run {source} --headless --draw none --output run-{source}.mp4")).succeeds();
    assert_shows(scratch, &format!("run-{source}.mp4"), &portrait());
}

#[test]
fn what_the_container_crops_away_is_not_in_the_copy() {
    let scratch = Scratch::new();
    let padded = "-frames:v 3 -vf pad=400:260:60:4:red,setsar=1";
    scratch.clip("a.mov", padded);
    add_to_sample_entry(&scratch, "a.mov", &mp4_box(b"clap", &words(&[320, 1, 240, 1, 40, 2, -6, 1])));
    assert_seen_as_portrait(&scratch, "a.mov");

    let crop =
        [[0x54, 0xcc, 0x81, 60], [0x54, 0xbb, 0x81, 4], [0x54, 0xdd, 0x81, 20], [0x54, 0xaa, 0x81, 16]];
    let display = [0x54, 0xb0, 0x82, 1, 64, 0x54, 0xba, 0x81, 240];
    let elements = [crop.as_flattened(), &display].concat();
    let title = "x".repeat(elements.len() - 3);
    scratch.clip("b.mkv", &format!("{padded} -write_crc32 0 -metadata:s:v title={title}"));
    patch(&scratch, "b.mkv", |bytes| replace_title_with(bytes, &title, &elements));
    assert_seen_as_portrait(&scratch, "b.mkv");
}

#[test]
fn no_damage_to_a_files_header_makes_the_search_for_its_crop_panic() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i color=s=64x48:d=0.04 a.mov -t 0.04 b.mkv");
    add_to_sample_entry(&scratch, "a.mov", &mp4_box(b"clap", &words(&[32, 1, 24, 1, 0, 1, 0, 1])));
    for name in ["a.mov", "b.mkv"] {
        let whole = std::fs::read(scratch.path(name)).unwrap();
        let crop_of = |bytes: &[u8]| StoredCrop::read(std::io::Cursor::new(bytes), 0, [64, 48]);
        assert_eq!(crop_of(&whole).is_some(), name == "a.mov");
        for (at, byte) in (0..whole.len()).flat_map(|at| [0, 1, 0x7f, 0x80, 0xff].map(|byte| (at, byte))) {
            crop_of(&[&whole[..at], &[byte], &whole[at + 1..]].concat());
            crop_of(&whole[..at]);
        }
    }
}

#[test]
fn a_crop_comes_before_a_rotation() {
    let scratch = Scratch::new();
    scratch.clip("in.mov", "-frames:v 3 -vf transpose=clock,pad=280:320:40:0:red,setsar=1");
    add_to_sample_entry(&scratch, "in.mov", &mp4_box(b"clap", &words(&[240, 1, 320, 1, 20, 1, 0, 1])));
    set_rotation(&scratch, "in.mov", [0, -1, 1, 0]);
    assert_seen_as_portrait(&scratch, "in.mov");
}

#[test]
fn a_rotation_that_h264_states_once_holds_for_every_frame() {
    let scratch = Scratch::new();
    scratch.clip("flat.mp4", "-frames:v 3 -vf transpose=clock");
    for name in ["a.mp4", "b.mkv"] {
        scratch.ffmpeg(&format!(
            "-i flat.mp4 -c copy -bsf h264_metadata=display_orientation=insert:rotate=90 {name}"
        ));
        assert_seen_as_portrait(&scratch, name);
    }
}

#[test]
fn every_turn_and_mirroring_is_shown_as_a_player_shows_it() {
    let scratch = Scratch::new();
    let flat = crop_imm(&portrait(), 100, 80, 96, 64).to_image();
    scratch.save("flat.png", &flat);
    scratch.ffmpeg("-i flat.png -pix_fmt yuv420p -crf 5 in.mp4");
    let mirrored = flip_horizontal(&flat);
    for (number, (matrix, shown)) in [
        ([0, 1, -1, 0], rotate90(&flat)),
        ([-1, 0, 0, -1], rotate180(&flat)),
        ([0, -1, 1, 0], rotate270(&flat)),
        ([0, -1, -1, 0], rotate90(&mirrored)),
        ([1, 0, 0, -1], rotate180(&mirrored)),
        ([0, 1, 1, 0], rotate270(&mirrored)),
        ([-1, 0, 0, 1], mirrored),
    ]
    .into_iter()
    .enumerate()
    {
        set_rotation(&scratch, "in.mp4", matrix);
        scratch.run(&format!("redact in.mp4 --output {number}.mp4 --crf 5 {NO_FACES}")).succeeds();
        assert_shows(&scratch, &format!("{number}.mp4"), &shown);
    }
}

#[test]
fn a_360_degree_video_keeps_its_projection_and_its_times() {
    let scratch = Scratch::new();
    scratch.clip("in.mp4", "-r 30000/1001 -frames:v 5");
    let pose = mp4_box(b"prhd", &words(&[0, 30 << 16, -10 << 16, 0]));
    let half = mp4_box(b"equi", &words(&[0, 0, 0, 1 << 30, 1 << 30]));
    let sphere = [mp4_box(b"svhd", b"\0\0\0\0\0"), mp4_box(b"proj", &[pose, half].concat())].concat();
    add_to_sample_entry(
        &scratch,
        "in.mp4",
        &[mp4_box(b"st3d", &[0, 0, 0, 0, 1]), mp4_box(b"sv3d", &sphere)].concat(),
    );
    let stated = |video| {
        let entries = "-show_entries stream_side_data=projection,yaw,pitch,bound_left,bound_right";
        let mut found =
            probe(&scratch, video, entries)["streams"][0]["side_data_list"].as_array().unwrap().clone();
        found.sort_by_key(ToString::to_string);
        found
    };
    assert!(stated("in.mp4").iter().any(|data| data["yaw"] == 30));
    for copy in ["out.mp4", "out.mkv"] {
        let said = scratch.run(&format!("redact in.mp4 --output {copy}")).succeeds().stderr;
        assert!(!said.contains("dropped"), "{said}");
        assert_eq!(stated(copy), stated("in.mp4"), "{copy}");
        assert_hidden(&portrait(), &first_frame(&scratch, copy), &FACE);
    }
    // ffmpeg 8 misreads the layout in an MP4 of its own.
    assert!(scratch.read("out.mp4").contains("st3d\0\0\0\0\x01"));
    assert!(probe(&scratch, "out.mkv", "-show_streams").to_string().contains("top and bottom"));
    let times = |video| {
        probe(&scratch, video, "-show_entries stream=duration_ts,r_frame_rate:stream_side_data=:packet=pts")
    };
    assert_eq!(times("out.mp4")["packets"], times("in.mp4")["packets"]);
    assert_eq!(times("out.mp4")["streams"][0]["duration_ts"], times("in.mp4")["streams"][0]["duration_ts"]);
    let said = scratch.run("redact in.mp4 --output out.avi").succeeds().stderr;
    assert!(said.contains("dropped the 360° tag; the 3D tag"), "{said}");
}

#[test]
fn a_chapter_keeps_only_its_title_and_a_flight_log_is_dropped() {
    let scratch = Scratch::new();
    scratch.clip("plain.mp4", "-frames:v 3");
    let chapter =
        "[CHAPTER]\nTIMEBASE=1/100\nSTART=0\nEND=9\ntitle=Start\nlocation=Helsinki\nartist=Annika\n";
    scratch.write("chapters", format!(";FFMETADATA1\n{chapter}"));
    for (name, words) in [("speech.srt", "Hello"), ("flight.srt", "ISO 100, GPS (24.9384, 60.1699, 19)")] {
        scratch.write(name, format!("1\n00:00:00,000 --> 00:00:00,100\n{words}\n"));
    }
    for (ending, codec) in [("mkv", "srt"), ("mp4", "mov_text")] {
        scratch.ffmpeg(&format!(
            "-i plain.mp4 -i flight.srt -i speech.srt -i chapters -map 0 -map 1 -map 2 -c copy -c:s {codec} in.{ending}"
        ));
        let said = scratch.run(&format!("redact in.{ending} --output out.{ending}")).succeeds().stderr;
        assert!(said.contains("subtitles that give a position (stream 1)"), "{said}");
        assert_eq!(said.contains("tags (artist, location)"), ending == "mkv", "{said}");
        let copy = scratch.read(&format!("out.{ending}"));
        assert!(
            copy.contains("Hello")
                && !["Helsinki", "Annika", "60.1699"].iter().any(|word| copy.contains(word))
        );
        let chapters = probe(&scratch, &format!("out.{ending}"), "-show_chapters");
        assert_eq!(chapters["chapters"][0]["tags"], json!({"title": "Start"}));
    }
}

#[test]
fn subtitles_that_an_edit_list_cuts_out_are_not_in_the_copy() {
    let scratch = Scratch::new();
    let lines = ["Hello", "Secret", "Secret", "Goodbye"].into_iter().enumerate();
    let cues = lines.map(|(n, words)| format!("{n}\n00:00:0{n},000 --> 00:00:0{},000\n{words}\n\n", n + 1));
    scratch.write("words.srt", cues.collect::<String>());
    scratch.ffmpeg("-i words.srt -f lavfi -i color=s=64x48:r=10:d=2 -map 0 -map 1 -c:s mov_text in.mp4");
    set_edits(&scratch, "in.mp4", 1_000_000, [[0, 1], [3, 4]]);
    scratch.run("redact in.mp4 --output out.mp4").succeeds();
    let copy = scratch.read("out.mp4");
    assert!(copy.contains("Hello") && copy.contains("Goodbye") && !copy.contains("Secret"));
}

#[test]
fn closed_captions_are_dropped_and_named_wherever_they_start() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i color=s=64x48:r=10:d=9 -bf 0 -x264-params aud=1 plain.h264");
    patch(&scratch, "plain.h264", |bytes| {
        let last_frame = bytes.windows(5).rposition(|start| start == b"\0\0\0\x01\x09").unwrap() + 6;
        let captions = b"\0\0\0\x01\x06\x04\x0e\xb5\0\x31GA94\x03\x41\xff\xfc\xc8\xe9\xff\x80";
        bytes.splice(last_frame..last_frame, *captions);
    });
    scratch.ffmpeg("-r 10 -i plain.h264 -c copy in.mp4");
    let said = scratch.run("redact in.mp4 --output out.mp4").succeeds().stderr;
    assert!(said.contains("dropped closed captions"), "{said}");
    assert!(scratch.read("in.mp4").contains("GA94") && !scratch.read("out.mp4").contains("GA94"));
}

#[test]
fn an_animated_avif_stays_animated() {
    let scratch = Scratch::new();
    scratch.clip("frames.y4m", "-frames:v 3");
    scratch.shell("avifenc --speed 10 frames.y4m in.avif").succeeds();
    scratch.run("redact in.avif --output out.avif").succeeds();
    let streams = probe(&scratch, "out.avif", "-show_entries stream=index,nb_frames")["streams"].clone();
    let animation = streams.as_array().unwrap().iter().find(|stream| stream["nb_frames"] == "3").unwrap();
    scratch.ffmpeg(&format!("-i out.avif -map 0:{} out.y4m", animation["index"]));
    scratch.frames_of("out.y4m").iter().for_each(|frame| assert_hidden(&portrait(), frame, &FACE));
    assert!(
        poses(&frames(&scratch.run("detect out.avif").succeeds().stdout)[0]).is_empty(),
        "its still shows a face"
    );
    assert_eq!(frames(&scratch.run("run in.avif --headless --log -").succeeds().stdout).len(), 3);
}

#[test]
fn a_missing_encoder_is_replaced_by_another_or_named_before_the_search() {
    let scratch = Scratch::new();
    scratch.clip("in.mov", "-frames:v 3");
    let path = path_with_altered_ffmpeg(&scratch, "libx264", "absent");
    let said = scratch.run("redact in.mov --output out.mov").env("PATH", &path).succeeds().stderr;
    assert!(said.contains("h264 is written as mpeg4"), "{said}");
    assert_hidden(&portrait(), &first_frame(&scratch, "out.mov"), &FACE);
    scratch.run("run in.mov --headless --output run.mp4").env("PATH", &path).succeeds();
    assert_eq!(probe(&scratch, "run.mp4", "-show_streams")["streams"][0]["codec_name"], "vp9");

    let path = path_with_altered_ffmpeg(&scratch, "wmv2", "absent");
    let mut redact = scratch.run("redact in.mov --output out.wmv --log -");
    assert!(frames(&redact.env("PATH", path).fails(1, "install an ffmpeg that has it").stdout).is_empty());
}

#[test]
fn every_ending_is_written_with_its_sound() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i testsrc=s=64x48:d=0.4 -f lavfi -i sine=d=0.4 -pix_fmt yuv420p in.mp4");
    for ending in "m4v mov 3gp mkv webm avi wmv ts m2ts mpg mxf flv ogv y4m gif apng avif".split(' ') {
        scratch.run(&format!("redact in.mp4 --output out.{ending} {NO_FACES}")).succeeds();
        let sound = probe(&scratch, &format!("out.{ending}"), "-select_streams a -show_streams");
        let is_silent = ["y4m", "gif", "apng", "avif"].contains(&ending);
        assert_eq!(sound["streams"].as_array().unwrap().len(), usize::from(!is_silent), "{ending}");
    }
}
