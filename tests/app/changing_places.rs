//! One person takes another's place in the picture, and every job must notice.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

fn values(frames: &[Value], key: &str) -> BTreeSet<u64> {
    let faces = frames.iter().flat_map(|frame| frame["faces"].as_array().unwrap());
    faces.filter_map(|face| face[key].as_u64()).collect()
}

/// Three seconds of one man, then the transition, then three of another. `frame` is applied to the result.
fn two_men(scratch: &Scratch, transition: &str, seconds: f64, frame: &str) {
    let [first, second] = ["one-person.mp4", "moving-light.wmv"].map(|name| data(&format!("video/{name}")));
    let fit = format!("fps=25,scale=320:240,setsar=1,trim=end={}", 3.0 + seconds);
    scratch.ffmpeg(&format!(
        "-y -i {} -i {} -an -lavfi [0]{fit}[a];[1]{fit}[b];[a][b]xfade={transition}:duration={seconds}:offset=3{frame} \
         -pix_fmt yuv420p two.y4m",
        first.display(),
        second.display()
    ));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_dissolve_a_wipe_and_a_speakers_tile_each_give_two_people_and_a_new_framing() {
    let (scratch, tile) = (Scratch::new(), ",pad=640:480:0:0:gray");
    for (transition, seconds, frame) in [
        ("fade", 0.3, ""),
        ("fade", 1.0, ""),
        ("fade", 2.0, ""),
        ("wipeleft", 1.0, ""),
        ("fade", 0.04, tile),
        ("fade", 1.0, tile),
    ] {
        two_men(&scratch, transition, seconds, frame);
        let case = format!("{transition} of {seconds} s {frame}");
        let log = frames(&scratch.run("run two.y4m --headless --people --log -").succeeds().stdout);
        let (before, after) = (&log[..75], &log[log.len() - 50..]);
        for key in ["id", "person"] {
            let [before, after] = [before, after].map(|part| values(part, key));
            assert!(
                before.len() == 1 && after.len() == 1 && before != after,
                "{case}: {key} {before:?} {after:?}"
            );
        }
        assert_eq!(values(&log, "person").len(), 2, "{case}");

        let log = frames(&scratch.run("follow two.y4m --headless --log -").succeeds().stdout);
        for frame in &log[log.len() - 25..] {
            let (crop, face) = (&frame["crop"], &frame["faces"][0]);
            let off = (crop["cx"].as_f64().unwrap() - face["cx"].as_f64().unwrap()).abs();
            assert!(off < crop["width"].as_f64().unwrap() / 4.0, "{case}: {frame}");
        }
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn sparing_the_first_man_of_a_dissolve_leaves_the_second_hidden() {
    let scratch = Scratch::new();
    for seconds in [0.3, 2.0] {
        two_men(&scratch, "fade", seconds, "");
        scratch.ffmpeg("-y -i two.y4m -frames:v 1 first.png");
        scratch.run("redact two.y4m --keep first.png --output out.y4m --overwrite").succeeds();
        let seen = frames(&scratch.run("run out.y4m --headless --log -").succeeds().stdout);
        let shows = |frame: &Value| {
            frame["faces"].as_array().unwrap().iter().any(|face| face["score"].as_f64() > Some(0.9))
        };
        let second = 75 + (25.0 * seconds) as usize;
        assert!(seen[..50].iter().all(shows) && !seen[second..].iter().any(shows), "{seconds} s");
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_track_that_is_spared_by_its_number_ends_where_a_tile_changes_speaker() {
    let scratch = Scratch::new();
    two_men(&scratch, "fade", 0.04, ",pad=640:480:0:0:gray");
    let log = frames(&scratch.run("redact two.y4m --output out.y4m --log -").succeeds().stdout);
    let first = log[0]["faces"][0]["id"].as_u64().unwrap();
    assert!(values(&log[50..51], "id").contains(&first) && !values(&log[76..], "id").contains(&first));
}

#[cfg(feature = "gallery")]
#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_gallery_keeps_both_men_of_a_dissolve() {
    let scratch = Scratch::new();
    two_men(&scratch, "fade", 1.0, "");
    scratch.run("gallery add two.y4m --gallery faces").succeeds();
    for (frame, times) in [(0, 0.0..3.5), (170, 3.5..7.0)] {
        scratch.ffmpeg(&format!("-y -i two.y4m -vf select=eq(n\\,{frame}) -frames:v 1 man.png"));
        let found = records(&scratch.run("gallery find man.png --gallery faces --json").succeeds().stdout);
        let best = &found[0]["matches"][0];
        assert!(best["same"] == true && times.contains(&best["time"].as_f64().unwrap()), "{found:?}");
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn follow_finds_its_person_within_a_second_when_two_swap_seats() {
    let scratch = Scratch::new();
    let photo = |name: &str| data(&format!("test/poses/images/person{name}.jpg")).display().to_string();
    let [one, other] = ["01146+0+0", "02146+0+0"].map(photo);
    scratch.ffmpeg(&format!(
        "-loop 1 -t 3 -i {one} -loop 1 -t 3 -i {other} \
         -lavfi [0][1]hstack[a];[1][0]hstack[b];[a][b]concat -pix_fmt yuv420p swap.y4m"
    ));
    let mut follow = scratch.run("follow swap.y4m --headless --output-size 90x160 --log - --who");
    let log = frames(&follow.arg(photo("01145+0-15")).succeeds().stdout);
    let is_left = |frame: &Value| frame["crop"]["cx"].as_f64() < Some(384.0);
    assert!(log[..75].iter().all(is_left) && !log[100..].iter().any(is_left));
}
