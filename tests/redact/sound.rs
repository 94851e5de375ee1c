//! A copy sounds as its source does, and holds no sound that the source does not play.

use crate::listening::*;
use crate::looking::probe;
use crate::patching::*;
use crate::support::*;

const PICTURE: &str = "-f lavfi -i color=s=64x48:r=10:d=4";

/// The codec and the channels of each sound track.
fn sound_of(scratch: &Scratch, video: &str) -> Vec<String> {
    let found = probe(scratch, video, "-select_streams a -show_entries stream=codec_name,channels");
    let describe = |track: &serde_json::Value| {
        format!("{} {}", track["codec_name"].as_str().unwrap(), track["channels"])
    };
    found["streams"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn sound_that_was_trimmed_off_is_not_in_the_copy() {
    let scratch = Scratch::new();
    let sound = beep(4.0, "between(t,1.8,2.5)+gte(t,3)");
    for (codec, source, copy) in
        [("aac", "a.mp4", "b.mp4"), ("aac", "c.mp4", "d.mkv"), ("alac", "e.mov", "f.mov")]
    {
        scratch.ffmpeg(&format!("-y {PICTURE} {sound} -c:a {codec} whole.mov"));
        scratch.ffmpeg(&format!("-ss 2.6 -i whole.mov -c copy {source}"));
        assert_eq!(beeps(&scratch, &format!("-ignore_editlist 1 -i {source}")).len(), 2);
        scratch.run(&format!("redact {source} --output {copy}")).succeeds();
        let everything = if copy.ends_with("mkv") { "" } else { "-ignore_editlist 1" };
        assert_eq!(beeps(&scratch, &format!("{everything} -i {copy}")).len(), 1, "{copy}");
        assert_beeps(&scratch, &format!("-i {copy}"), &[0.4]);
        assert_eq!(sound_of(&scratch, copy), [format!("{codec} 1")]);
    }
}

#[test]
fn sound_that_an_edit_list_cuts_out_is_not_in_the_copy() {
    let scratch = Scratch::new();
    let sound = beep(5.0, "between(t,1.1,2.9)+between(t,3.5,3.8)+gte(t,4.1)");
    for codec in ["aac", "pcm_s16le"] {
        scratch.ffmpeg(&format!("-y {sound} {PICTURE} -map 0 -map 1 -c:a {codec} in.mov"));
        set_edits(&scratch, "in.mov", 48_000, [[0, 1], [3, 4]]);
        scratch.run("redact in.mov --output out.mov --overwrite").succeeds();
        assert_beeps(&scratch, "-i out.mov", &[1.5]);
        assert_eq!(beeps(&scratch, "-ignore_editlist 1 -i out.mov").len(), 1, "{codec}");
    }
}

#[test]
fn sound_is_copied_where_that_plays_and_otherwise_encoded() {
    let scratch = Scratch::new();
    for (options, source, copy, codecs) in [
        ("-c:a pcm_bluray -ac 2", "a.m2ts", "copy.m2ts", &["pcm_bluray 2"][..]),
        ("-c:a pcm_bluray -ac 2", "b.m2ts", "copy.ts", &["aac 2"]),
        ("-c:a pcm_bluray -ac 2", "c.m2ts", "copy.mkv", &["aac 2"]),
        // As Sony's cameras write it. ffmpeg can do so since version 6.
        ("-c:a pcm_s16be -f mov -brand XAVC", "d.mp4", "copy.mp4", &["aac 1", "pcm_s16be 1"]),
        ("-c:a ac3 -ac 6", "e.mkv", "copy.webm", &["opus 6"]),
        ("-c:a flac", "f.mkv", "copy.mts", &["aac 1"]),
    ] {
        scratch
            .ffmpeg(&format!("{PICTURE} {} -t 2 -c:v libx264 {options} {source}", beep(2.0, "gte(t,1.5)")));
        scratch.run(&format!("redact {source} --output {copy}")).succeeds();
        assert!(matches!(&sound_of(&scratch, copy)[..], [one] if codecs.contains(&&**one)), "{source}");
        assert_beeps(&scratch, &format!("-i {copy}"), &[1.5]);
    }
}

#[test]
fn a_track_that_starts_late_is_kept() {
    let scratch = Scratch::new();
    let [early, late] = [beep(4.0, "0"), beep(1.0, "1")];
    scratch.ffmpeg(&format!("{PICTURE} {early} -itsoffset 3 {late} -map 0 -map 2 -map 1 -c:a ac3 in.mkv"));
    scratch.run("redact in.mkv --output out.mp4").succeeds();
    assert_eq!(sound_of(&scratch, "out.mp4"), ["ac3 1", "ac3 1"]);
    assert_beeps(&scratch, "-i out.mp4", &[3.0]);
}

#[test]
fn sound_goes_on_with_the_frames_where_recordings_were_joined() {
    let scratch = Scratch::new();
    scratch.ffmpeg(&format!(
        "{PICTURE} {} -t 1.2 -c:v libx264 -c:a mp2 part.ts",
        beep(1.2, "between(t,0.6,0.9)")
    ));
    scratch.shell("cat part.ts part.ts > in.ts").succeeds();
    scratch.run("redact in.ts --output out.mp4").succeeds();
    assert_beeps(&scratch, "-i out.mp4", &[0.6, 1.8]);
}

#[test]
fn a_track_that_ffmpeg_does_not_know_is_dropped_unless_it_is_the_only_sound() {
    let scratch = Scratch::new();
    for (name, tracks) in
        [("two.mov", "-map 1 -map 1 -c:a:1 adpcm_ima_qt"), ("one.mov", "-map 1 -c:a adpcm_ima_qt")]
    {
        scratch.ffmpeg(&format!("{PICTURE} {} -t 1 -map 0 {tracks} {name}", beep(1.0, "gte(t,0.5)")));
        // An iPhone's spatial sound.
        patch(&scratch, name, |bytes| {
            let at = find(bytes, 0, b"ima4");
            bytes[at..at + 4].copy_from_slice(b"apac");
        });
    }
    for command in ["redact", "follow --headless"] {
        let said = scratch.run(&format!("{command} two.mov --output out.mov --overwrite")).succeeds().stderr;
        assert!(said.contains("dropped sound that ffmpeg cannot carry (stream 2)"), "{said}");
        assert_eq!(sound_of(&scratch, "out.mov"), ["aac 1"]);
        let log =
            scratch.run(&format!("{command} one.mov --output no.mov --log -")).fails(1, "-an -c copy").stdout;
        assert!(frames(&log).is_empty() && !scratch.path("no.mov").exists());
    }
}

#[test]
fn a_copy_whose_sound_comes_out_short_gets_no_name() {
    let scratch = Scratch::new();
    scratch.ffmpeg(&format!("{PICTURE} {} in.mp4", beep(4.0, "1")));
    let path = path_with_altered_ffmpeg(&scratch, "async=1", "async=1,atrim=end=2");
    scratch
        .run("redact in.mp4 --output out.webm")
        .env("PATH", path)
        .fails(1, "lost some or all of its sound");
    assert_eq!(scratch.names_in("."), ["bin", "in.mp4"]);
}
