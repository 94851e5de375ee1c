//! The order of the doubts, and the review page that lists them.

use std::collections::BTreeMap;
use std::process::Stdio;

use faceswarm::Pose;
use faceswarm_core::covers::hides;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::editor::Editor;
use crate::support::*;

#[test]
fn the_review_page_warns_puts_a_lost_face_first_and_gives_a_command_that_works() {
    let (scratch, stage, name) = (Scratch::new(), Stage::new(320, 240), "<img src=x> it's.y4m");
    let two = [Pose { cx: 70.0, size: 60.0, ..FACE }, Pose { cx: 240.0, size: 60.0, ..FACE }];
    write_y4m(&scratch.path(name), (0..75).map(|frame| stage.picture(&two[..if frame < 6 { 2 } else { 1 }])));
    let said =
        scratch.run("redact --output out.y4m --review page.html --log=a.jsonl").arg(name).succeeds().stderr;
    assert!(said.contains("up to 2 people hidden at a time") && said.contains("do not publish"), "{said}");
    let address = format!("file://{}", scratch.path("page.html").display());
    let mut browser = Browser::open(&address);
    browser.wait_for("The result");
    let text = browser.text();
    let order =
        ["shows the faces", "--edit", "→ out.y4m", "A cover has ended", "The result", "Track numbers"];
    let places = order.map(|words| text.find(words).unwrap_or_else(|| panic!("no {words:?} in {text}")));
    assert!(places.is_sorted() && text.contains(name), "{text}");
    assert_eq!(browser.value("[...document.images].filter(image => image.naturalWidth).length > 8"), true);
    browser.become_phone();
    browser.assert_fits_phone();
    browser.assert_quiet(&address);

    let command = browser.value("document.querySelector('pre').innerText");
    let _editor = Running::start(
        scratch.shell(&format!("cd / && {} > address", command.as_str().unwrap())).stdin(Stdio::null()),
    );
    wait_until("the editor starts", || scratch.read("address").starts_with("http://127.0.0.1:"));
    assert!(frames(&scratch.read("out.y4m.edits.jsonl")).iter().all(|frame| frame["evaluations"] == 0));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn the_group_of_29_is_counted_in_people() {
    let scratch = Scratch::new();
    let said = scratch.run("redact --output out.jpg").arg(data("formats/group-of-29.jpg")).succeeds().stderr;
    assert!(said.contains("out.jpg: 29 people hidden"), "{said}");
}

/// Ten tracks of `log`, spread over it, lose their covers. They are sure, and under no other cover, for ten frames. Their
/// detections now score just too little. Gives each one's place in each frame.
fn turn_into_near_misses(log: &mut [Value]) -> Vec<BTreeMap<u64, Pose>> {
    let (mut sure_frames, mut paths) =
        (BTreeMap::<u64, usize>::new(), BTreeMap::<u64, BTreeMap<_, _>>::new());
    for line in log.iter().filter(|line| line["type"] == "frame") {
        let places = poses(line);
        for (face, pose) in line["faces"].as_array().unwrap().iter().zip(&places) {
            let is_alone = places.iter().filter(|other| hides(other, pose)).count() == 1;
            *sure_frames.entry(face["id"].as_u64().unwrap()).or_default() +=
                usize::from(is_alone && face["score"].as_f64() > Some(0.9));
        }
    }
    let sure: Vec<_> =
        sure_frames.into_iter().filter(|(_, frames)| *frames >= 10).map(|(id, _)| id).collect();
    let chosen: Vec<_> = (0..10).map(|tenth| sure[tenth * sure.len() / 10]).collect();
    for line in log.iter_mut().filter(|line| line["type"] == "frame") {
        let (frame, places) = (line["frame"].as_u64().unwrap(), poses(line));
        for (face, pose) in std::mem::take(line["faces"].as_array_mut().unwrap()).into_iter().zip(places) {
            let id = face["id"].as_u64().unwrap();
            if !chosen.contains(&id) {
                line["faces"].as_array_mut().unwrap().push(face);
                continue;
            }
            paths.entry(id).or_default().insert(frame, pose);
            if face["followed"] != true {
                let mut misses = line["near_misses"].as_array().cloned().unwrap_or_default();
                misses.push(json!({"cx": pose.cx, "cy": pose.cy, "size": pose.size, "score": 0.036}));
                line["near_misses"] = misses.into();
            }
        }
    }
    paths.into_values().collect()
}

/// How many of them the first 20 doubts point at. `a.jsonl` is the log of `video`.
pub fn near_misses_among_the_first_doubts(scratch: &Scratch, video: &str) -> usize {
    let mut log = records(&scratch.read("a.jsonl"));
    let paths = turn_into_near_misses(&mut log);
    scratch.write("b.jsonl", log.iter().map(|line| format!("{line}\n")).collect::<String>());
    let overview =
        Editor::open(scratch, &format!("{video} --output edited.mp4 --replay b.jsonl")).ask("overview");
    let is_at = |path: &BTreeMap<u64, Pose>, doubt: &Value| {
        let [cx, cy, size] = serde_json::from_value(doubt["place"].clone()).unwrap();
        path.get(&doubt["frame"].as_u64().unwrap())
            .is_some_and(|pose| pose.is_same_place(&Pose { cx, cy, size, roll: 0.0 }))
    };
    let doubts = overview["doubts"].as_array().unwrap();
    let ranks: Vec<_> = paths.iter().map(|path| doubts.iter().position(|doubt| is_at(path, doubt))).collect();
    println!("of {} doubts, the near misses are numbers {ranks:?}", doubts.len());
    ranks.into_iter().flatten().filter(|&rank| rank < 20).count()
}
