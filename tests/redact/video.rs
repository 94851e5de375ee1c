//! A video keeps all but its faces, and loses what could undo the hiding.

use crate::looking::*;
use crate::patching::set_rotation;
use crate::support::*;

const STREAMS: &str = "-count_frames -show_entries stream=codec_name,codec_type,width,height,pix_fmt,sample_aspect_ratio,\
    color_range,color_space,color_transfer,color_primaries,field_order,time_base,start_time,nb_read_frames\
    :stream_tags=language:stream_side_data=rotation:stream_disposition=default";
const TIMES: &str = "-select_streams v -show_entries frame=best_effort_timestamp_time:frame_side_data=max_luminance,red_x,max_content";
const SOUND: &str = "-select_streams a -show_data_hash md5 -show_entries packet=pts,data_hash";

#[test]
fn hdr_at_a_variable_rate_with_two_sound_tracks_keeps_its_counts_times_and_tags() {
    let scratch = Scratch::new();
    scratch.save("still.png", &portrait());
    scratch.ffmpeg(
        "-framerate 30 -t 0.6 -loop 1 -i still.png -f lavfi -i sine=440:d=0.6 -f lavfi -i sine=880:d=0.6 -map 0 -map 1 -map 2 \
        -vf select='lt(mod(n,7),4)',settb=1/600,setpts='PTS+mod(N,3)',scale=240:240,transpose=clock,format=yuv420p10le \
        -fps_mode passthrough -enc_time_base:v 1:600 -c:v libx265 -preset ultrafast -color_trc arib-std-b67 -colorspace bt2020nc \
        -color_primaries bt2020 -x265-params log-level=0:max-cll=1000,400:master-display=\
        G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1) -c:a:1 ac3 -metadata:s:a:1 language=fin flat.mov",
    );
    scratch.ffmpeg("-i flat.mov -map 0 -c copy in.mov");
    set_rotation(&scratch, "in.mov", [0, -1, 1, 0]);
    scratch.run("redact in.mov --output out.mov").succeeds();
    for question in [STREAMS, TIMES, SOUND] {
        assert_eq!(probe(&scratch, "out.mov", question), probe(&scratch, "in.mov", question));
    }
    // The last frame's length may differ by a tick.
    let [was, is] =
        ["in.mov", "out.mov"].map(|video| probe(&scratch, video, "-show_entries stream=duration_ts"));
    for stream in 0..3 {
        let [was, is] = [&was, &is].map(|found| found["streams"][stream]["duration_ts"].as_u64().unwrap());
        assert!(was.abs_diff(is) <= u64::from(stream == 0), "{was} became {is}");
    }
    let (before, after) = (first_frame(&scratch, "in.mov"), first_frame(&scratch, "out.mov"));
    assert_hidden(&before, &after, &FACE);
    assert!(change_elsewhere(&before, &after) < 3.0);
}

#[test]
fn each_kind_of_video_keeps_its_codec_times_and_colours() {
    let scratch = Scratch::new();
    for (name, options) in [
        ("a.mkv", "-pix_fmt yuvj420p -output_ts_offset 2"),
        ("b.webm", "-deadline realtime"),
        ("c.avi", "-q:v 2"),
        ("d.mov", "-c:v prores_ks -pix_fmt yuv422p10le"),
        ("e.ts", "-c:v libx264 -flags +ildct -vf setfield=tff"),
        ("f.gif", "-pix_fmt rgb8"),
    ] {
        scratch.clip(name, &format!("-frames:v 4 {options}"));
        let copy = format!("copy-{name}");
        scratch.run(&format!("redact {name} --output {copy} --style solid")).succeeds();
        let question = "-show_entries stream=codec_name,pix_fmt,color_range,field_order:frame=best_effort_timestamp_time:frame_side_data=";
        let [was, is] = [name, &copy].map(|video| probe(&scratch, video, question));
        let times = |probe: &serde_json::Value| -> Vec<_> {
            probe["frames"]
                .as_array()
                .unwrap()
                .iter()
                .map(|frame| frame["best_effort_timestamp_time"].clone())
                .collect()
        };
        assert_eq!((&is["streams"], times(&is)), (&was["streams"], times(&was)), "{name}");
        let (before, after) = (first_frame(&scratch, name), first_frame(&scratch, &copy));
        assert!(after.get_pixel(150, 110).0.iter().all(|&level| level < 8), "{name}");
        assert!(change_elsewhere(&before, &after) < 3.0, "{name}");
    }
}

#[test]
fn location_cover_art_and_a_second_video_are_dropped_and_named() {
    let scratch = Scratch::new();
    scratch.clip("plain.mp4", "-frames:v 3");
    scratch.write("words.srt", "1\n00:00:00,000 --> 00:00:00,100\nHello\n");
    scratch.ffmpeg(
        "-i plain.mp4 -i still.png -i words.srt -map 0 -map 0 -map 1 -map 2 -c copy -c:s mov_text -disposition:v:2 attached_pic \
        -metadata location=+60.1+024.9/ -metadata comment=Helsinki -metadata title=Protest in.mp4",
    );
    let said = scratch.run("redact in.mp4 --output out.mp4").succeeds().stderr;
    for words in ["another video", "cover art", "comment, location", "kept its subtitles, titles"] {
        assert!(said.contains(words), "{said}");
    }
    let copy = probe(&scratch, "out.mp4", "-show_entries stream=codec_name:format_tags");
    assert_eq!(copy["streams"], serde_json::json!([{"codec_name": "h264"}, {"codec_name": "mov_text"}]));
    assert_eq!(copy["format"]["tags"]["title"], "Protest");
    assert!(!copy.to_string().contains("location") && !scratch.read("out.mp4").contains("Helsinki"));
}

#[test]
fn another_kind_of_file_gets_the_rotation_in_its_pixels_and_sound_that_it_can_hold() {
    let scratch = Scratch::new();
    scratch.clip("flat.mov", "-frames:v 3 -vf transpose=cclock");
    scratch.ffmpeg("-i flat.mov -f lavfi -i sine=d=0.12 -c:v copy -c:a pcm_s16le in.mov");
    set_rotation(&scratch, "in.mov", [0, 1, -1, 0]);
    let said = scratch.run("redact in.mov --output out.webm").succeeds().stderr;
    assert!(said.contains("sound is encoded again") && said.contains("rotation is applied"), "{said}");
    assert_eq!(probe(&scratch, "out.webm", "-show_streams")["streams"][1]["codec_name"], "opus");
    let after = first_frame(&scratch, "out.webm");
    assert_hidden(&portrait(), &after, &FACE);
    assert!(change_elsewhere(&portrait(), &after) < 4.0);
}

#[test]
#[cfg(target_os = "linux")]
fn memory_does_not_grow_with_the_length_of_the_video() {
    let scratch = Scratch::new();
    scratch.save("still.png", &Stage::new(160, 120).picture(&demo_poses(160, 120, 0.0)));
    let [short, long] = [3, 30].map(|seconds| {
        scratch.ffmpeg(&format!(
            "-y -loop 1 -i still.png -t {seconds} -pix_fmt yuv420p -preset ultrafast in.mp4"
        ));
        // The peak of this process alone, which ffmpeg's would mask.
        let line = "faceswarm redact in.mp4 --output out.mp4 --overwrite & \
            while grep -s VmHWM /proc/$!/status; do sleep 0.05; done; wait $!";
        let peaks = scratch.shell(line).succeeds().stdout;
        peaks.split_whitespace().filter_map(|word| word.parse::<u64>().ok()).max().unwrap()
    });
    println!("{short} kB, and {long} kB at ten times the length");
    assert!(long * 10 <= short * 12);
}
