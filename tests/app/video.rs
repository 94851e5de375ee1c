//! The shape, colours and soundness of video, read and written.

use faceswarm::Pose;
use image::{Rgb, RgbImage};
use serde_json::Value;

use crate::support::*;

fn logged(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    frames(&scratch.run(&format!("run {arguments} --headless --log -")).succeeds().stdout)
}

fn size_of(frame: &Value) -> [u64; 2] {
    ["width", "height"].map(|side| frame[side].as_u64().unwrap())
}

#[test]
fn a_video_that_turns_upright_midway_is_searched_and_written_in_its_true_shape() {
    let scratch = Scratch::new();
    scratch.clip("wide.h264", "");
    scratch.clip("tall.h264", "-vf crop=240:240:30:0,pad=240:320:color=white");
    scratch.shell("cat wide.h264 tall.h264 > both.h264").succeeds();
    let frames = logged(&scratch, "both.h264 --output out.mkv");
    assert_eq!((frames.len(), size_of(&frames[19]), size_of(&frames[20])), (40, [320, 240], [240, 320]));
    assert_eq!(frames[39]["time"], 1.56);
    assert_holds(&frames[19], &FACE);
    assert_holds(&frames[39], &Pose { cx: FACE.cx - 30.0, ..FACE });
    // At three quarters of its size, its white foot is 180 pixels wide, between black bars.
    let written = scratch.frames_of("out.mkv").pop().unwrap();
    let white: Vec<_> = (0..320).filter(|&x| written[(x, 220)][1] > 128).collect();
    assert_eq!(white, (70..250).collect::<Vec<_>>());
}

#[test]
fn pixels_that_are_not_square_are_searched_logged_and_written_square() {
    let scratch = Scratch::new();
    for (name, stored) in [("narrow.mp4", "160:240"), ("flat.mkv", "320:160"), ("narrow.y4m", "160:240")] {
        scratch.clip(name, &format!("-vf setsar=1,scale={stored}"));
        let last = logged(&scratch, &format!("{name} --output {name}.mp4")).pop().unwrap();
        assert_eq!(size_of(&last), [320, 240], "{name}");
        assert_holds(&last, &FACE);
        let written = logged(&scratch, &format!("{name}.mp4 --frames 1"));
        assert_eq!(size_of(&written[0]), [320, 240], "{name}");
    }
}

#[test]
fn the_default_video_stream_is_played() {
    let scratch = Scratch::new();
    let inputs = "-f lavfi -i color=s=64x48:d=0.1 -f lavfi -i color=s=32x24:d=0.1 -map 0 -map 1";
    for (name, defaults, size) in
        [("second.mkv", ["0", "default"], [32, 24]), ("first.mp4", ["default", "0"], [64, 48])]
    {
        scratch.ffmpeg(&format!(
            "{inputs} -disposition:v:0 {} -disposition:v:1 {} {name}",
            defaults[0], defaults[1]
        ));
        assert_eq!(size_of(&logged(&scratch, name)[0]), size, "{name}");
    }
}

/// Skin, foliage, sky and a strong red, all short of the brightness at which HDR is compressed.
const SWATCHES: [[u8; 3]; 4] = [[200, 140, 110], [60, 170, 70], [90, 120, 200], [200, 40, 40]];

/// How far the swatches are off, at worst, once encoded by `options`, run, and written to `output`.
fn colour_error(options: &str, output: &str) -> u8 {
    let scratch = Scratch::new();
    scratch.save("swatches.png", &RgbImage::from_fn(128, 32, |x, _| Rgb(SWATCHES[x as usize / 32])));
    scratch.ffmpeg(&format!("-i swatches.png {options} -c:v ffv1 in.mkv"));
    logged(&scratch, &format!("in.mkv --output {output}"));
    let written = scratch.frames_of(output).remove(0);
    let found = (0..4).flat_map(|swatch| written[(written.width() * (2 * swatch + 1) / 8, 16)].0);
    found.zip(SWATCHES.as_flattened()).map(|(found, wanted)| found.abs_diff(*wanted)).max().unwrap()
}

#[test]
fn each_matrix_and_range_gives_the_true_colours() {
    for (matrix, tag) in [("bt601", "smpte170m"), ("bt709", "bt709"), ("bt2020", "bt2020nc")] {
        for range in ["tv", "pc"] {
            let filter = format!("scale=out_color_matrix={matrix}:out_range={range}");
            let options = format!("-vf {filter} -pix_fmt yuv420p -colorspace {tag} -color_range {range}");
            let error = colour_error(&options, "out.png");
            assert!(error <= 3, "{matrix} {range}: {error}");
        }
    }
    let untagged_and_wide =
        "-vf scale=1280:32:out_color_matrix=bt709,setsar=1 -pix_fmt yuv420p -colorspace unknown";
    assert!(colour_error(untagged_and_wide, "out.png") <= 3);
    assert_eq!(colour_error("-vf scale=1280:32:flags=neighbor,setsar=1 -pix_fmt bgr0", "out.png"), 0);
}

#[test]
fn ten_bit_hdr_is_tone_mapped_back_to_the_colours_that_it_was_made_from() {
    for transfer in ["arib-std-b67", "smpte2084"] {
        let filter =
            format!("zscale=tin=bt709:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203:agamma=0");
        let tags = format!("-colorspace bt2020nc -color_primaries bt2020 -color_trc {transfer}");
        let error = colour_error(&format!("-vf format=gbrp,{filter},format=yuv420p10 {tags}"), "out.png");
        assert!(error <= 4, "{transfer}: {error}");
    }
}

#[test]
fn written_video_is_tagged_and_keeps_its_colours() {
    for output in ["out.mp4", "out.avi"] {
        let error = colour_error("-pix_fmt bgr0", output);
        assert!(error <= 4, "{output}: {error}");
    }
    let scratch = Scratch::new();
    for output in ["out.mp4", "out.webm"] {
        logged(&scratch, &format!("demo --size 64x48 --frames 1 --output {output}"));
        let tags = "stream=color_range,color_space,color_transfer,color_primaries";
        let probe =
            scratch.shell(&format!("ffprobe -v error -show_entries {tags} -of csv=p=0 {output}")).succeeds();
        assert_eq!(probe.stdout.trim(), "tv,bt709,bt709,bt709");
    }
}

#[test]
fn errors_that_cost_no_frame_do_not_make_a_video_damaged() {
    let scratch = Scratch::new();
    scratch.ffmpeg(
        "-f lavfi -i testsrc=s=64x48:d=4 -pix_fmt yuv420p -x264-params open-gop=1:keyint=30 whole.mp4",
    );
    scratch.ffmpeg("-ss 2.5 -i whole.mp4 -c copy trimmed.mp4");
    scratch.ffmpeg("-ss 2.5 -i whole.mp4 -c copy trimmed.mkv");
    scratch.ffmpeg("-i whole.mp4 -c:v libx264 -g 30 whole.ts");
    let packets = std::fs::read(scratch.path("whole.ts")).unwrap();
    scratch.write("late.ts", &packets[20 * 188..]);
    scratch.clip("part.ts", "");
    scratch.shell("cat part.ts part.ts > joined.ts").succeeds();
    for name in ["trimmed.mp4", "trimmed.mkv", "late.ts", "joined.ts"] {
        let alone = scratch
            .shell(&format!("ffmpeg -v warning -i {name} -fps_mode passthrough -f framecrc - | grep -c ^0"))
            .succeeds();
        assert!(!alone.stderr.is_empty(), "ffmpeg has nothing to say of {name}");
        assert_eq!(logged(&scratch, name).len().to_string(), alone.stdout.trim(), "{name}");
    }
}

#[test]
fn a_hole_in_the_middle_of_a_video_is_damage() {
    let scratch = Scratch::new();
    for name in ["clip.mp4", "clip.mkv"] {
        scratch.clip(name, "-g 1");
        let mut bytes = std::fs::read(scratch.path(name)).unwrap();
        let length = bytes.len();
        bytes[length * 4 / 10..length * 6 / 10].fill(0);
        scratch.write(name, bytes);
        scratch.run(&format!("run {name} --headless")).fails(1, &format!("{name} is damaged"));
    }
}

#[test]
fn a_video_past_the_limit_is_refused_by_name_and_plays_when_scaled_down() {
    let scratch = Scratch::new();
    scratch.ffmpeg("-f lavfi -i color=s=16386x2:d=0.08 -c:v ffv1 wide.mkv");
    scratch.run("run wide.mkv --headless").fails(1, "16386x2, past the limit of 16384 pixels a side");
    assert_eq!(logged(&scratch, "wide.mkv --size 8000x2").len(), 2);
    scratch.save("wide.png", &RgbImage::new(16386, 2));
    scratch.run("run wide.png --headless --output out.mp4").fails(1, "past the limit of 16384");
}

#[test]
fn every_frame_of_an_animation_is_played_at_its_own_time() {
    let scratch = Scratch::new();
    // ffmpeg drops a WebP frame that repeats the last.
    let shimmer = "-r 10 -frames:v 8 -vf noise=alls=4:allf=t";
    scratch.clip("moving.png", &format!("{shimmer} -pix_fmt rgb24 -f apng"));
    scratch.clip("moving.webp", shimmer);
    for name in ["moving.png", "moving.webp"] {
        let frames =
            frames(&scratch.run(&format!("run {name} --headless --log -")).env("PATH", "").succeeds().stdout);
        assert_eq!((frames.len(), &frames[7]["time"]), (8, &0.7.into()), "{name}");
        assert_holds(&frames[7], &FACE);
    }
}

#[test]
fn a_single_photo_is_a_video_of_one_frame_with_its_face() {
    let scratch = Scratch::new();
    scratch.save("photo.jpg", &portrait());
    assert_holds(&logged(&scratch, "photo.jpg")[0], &FACE);
}
