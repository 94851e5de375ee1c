//! A fixed camera's hard cases: flicker, far faces, posters and brief visits.

use faceswarm::Pose;
use serde_json::Value;

use crate::support::*;

const POSTER: Pose = Pose { cx: 80.0, cy: 100.0, size: 80.0, roll: 0.0 };

fn arrivals(events: &str) -> Vec<Value> {
    records(events).into_iter().filter(|event| event["type"] == "arrive").collect()
}

/// Eight seconds of a poster, beside which someone smaller sways.
fn poster_and_person(scratch: &Scratch) {
    let stage = Stage::new(320, 240);
    let person = |n: u32| Pose { cx: 245.0 + 15.0 * (n as f32 / 8.0).sin(), size: 56.0, ..POSTER };
    write_y4m(&scratch.path("clip.y4m"), (0..240).map(|n| stage.picture(&[POSTER, person(n)])));
}

fn crop_centres(scratch: &Scratch, flags: &str) -> Vec<f64> {
    let mut follow = scratch.run(&format!("follow clip.y4m --headless --output-size 90x160 --log - {flags}"));
    frames(&follow.succeeds().stdout).iter().map(|frame| frame["crop"]["cx"].as_f64().unwrap()).collect()
}

#[test]
fn an_ignored_poster_occupies_nothing() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("clip.y4m"), vec![Stage::new(320, 240).picture(&[POSTER]); 15]);
    let run = |flags: &str| scratch.run(&format!("run clip.y4m --headless --events - {flags}"));
    assert_eq!(arrivals(&run("--ignore 200,0,120,240").succeeds().stdout).len(), 1);
    assert_eq!(run("--ignore 200,0,120,240 --ignore 30,50,100,100").succeeds().stdout, "");
    run("--ignore 400,0,10,10").fails(2, "outside the picture, which is 320x240");
    run("--ignore 30,50,100").fails(2, "left, top, width and height");
}

#[test]
fn follow_prefers_a_face_that_moves_unless_the_other_is_pointed_at() {
    let scratch = Scratch::new();
    poster_and_person(&scratch);
    assert!(crop_centres(&scratch, "")[239] > 210.0);
    assert!(crop_centres(&scratch, "--ignore 30,50,100,100")[0] > 210.0);
    let pointed = crop_centres(&scratch, "--who 85,95@0:02");
    assert!((pointed[59] - 160.0).abs() < 1.0 && pointed[239] < 100.0, "{pointed:?}");
    assert!(
        scratch.run("follow clip.y4m --headless --who 5,235@7").succeeds().stderr.contains("no face was at")
    );
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn a_camera_whose_every_other_frame_is_dark_sees_one_arrival() {
    let scratch = Scratch::new();
    let flicker = "-vf lut=y=val/100:enable='mod(n+1,2)' -frames:v 500 -pix_fmt yuv420p";
    scratch.ffmpeg(&format!("-i {} {flicker} flicker.y4m", data("video/one-person.mp4").display()));
    for seed in 0..5 {
        let events =
            scratch.run(&format!("run flicker.y4m --headless --events - --seed {seed}")).succeeds().stdout;
        assert!(
            matches!(&arrivals(&events)[..], [first] if first["time"].as_f64() < Some(2.0)),
            "{seed}: {events}"
        );
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn three_people_in_a_corner_of_a_large_frame_arrive() {
    // The first half second is black, so that they are not found by the search of a first frame.
    let filters = "scale=320:240,pad=1920:1080:900:500,drawbox=t=fill:c=black:enable='lt(t,0.5)'";
    let line = format!(
        "ffmpeg -v error -t 5 -i {} -vf \"{filters}\" -f yuv4mpegpipe - | faceswarm run - --headless --events -",
        data("video/three-people.avi").display()
    );
    let arrivals = arrivals(&Scratch::new().shell(&line).succeeds().stdout);
    // The third is under the least size until he comes forward.
    assert!(arrivals.len() == 3 && arrivals[1]["time"].as_f64() < Some(2.5), "{arrivals:?}");
}
