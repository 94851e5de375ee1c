use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::common::{Run, faceswarm};

/// Ten seconds at 30 frames a second. Track 4 is there throughout, and track 9 from 2 s to 5 s.
fn recording(source: &str) -> String {
    let face = |id| json!({"id": id, "cx": 100, "cy": 80, "size": 60, "roll": 10, "score": 0.9});
    let frame = |number: u32| {
        let faces: Vec<Value> =
            [4, 9].into_iter().filter(|&id| id == 4 || (60..150).contains(&number)).map(face).collect();
        let time = f64::from(number) / 30.0;
        json!({"type": "frame", "frame": number, "time": time, "width": 640, "height": 480, "faces": faces, "search_ms": 0.25})
    };
    let header = json!({"type": "run", "format": 1, "source": source, "started": source, "settings": {source: source}});
    let lines =
        [header].into_iter().chain((0..300).map(frame)).chain([json!({"type": "end", "frames": 300})]);
    lines.map(|line| format!("{line}\n")).collect()
}

fn report(folder: &Path, log: &str) -> Command {
    fs::write(folder.join("a.jsonl"), log).unwrap();
    let mut command = faceswarm();
    command.current_dir(folder).args(["report", "a.jsonl"]);
    command
}

fn page(log: &str) -> String {
    report(tempdir().unwrap().path(), log).args(["--output", "-"]).succeeds().stdout
}

#[test]
fn the_page_gives_each_tracks_time_the_frame_rate_and_the_latency() {
    let page = page(&recording("clip.mp4"));
    let expected = [
        "<th>4<td>10.0 s",
        "<th>9<td>3.0 s",
        "Track 9: 0:02.0 to 0:05.0",
        "30.0 fps",
        "<td>0.25 ms",
        "class=\"heat\"",
    ];
    for text in expected {
        assert!(page.contains(text), "{text} is not in {page}");
    }
    assert!(!page.contains("class=\"notice\""));
}

#[test]
fn names_stay_text_and_the_page_needs_nothing_from_outside() {
    let name = "</title><img src=x>&.mp4";
    let ending = [json!({"type": "gap", "time": 10, "reason": name}), json!({"type": "end", "error": name})];
    let page = page(&format!("{}{}\n{}\n", recording(name), ending[0], ending[1]));
    assert_eq!(
        page.matches("&lt;/title&gt;&lt;img src=x&gt;&amp;.mp4").count(),
        page.matches("src=x").count()
    );
    assert!(page.contains("src=x"));
    assert!(
        ["<img", "<script", "<link", "url(", "http:", "https:"].iter().all(|markup| !page.contains(markup))
    );
}

#[test]
fn a_killed_run_is_reported_up_to_its_last_whole_line() {
    let log = recording("clip.mp4");
    let page = page(&log[..log.find("\"frame\":150").unwrap()]);
    assert!(page.contains("<th>4<td>5.0 s") && page.contains("no end line"), "{page}");
}

#[test]
fn odd_logs_give_a_page_of_real_numbers() {
    let frame = |time: &str, face: &str| {
        format!(r#"{{"type":"frame","frame":0,"time":{time},"faces":[{face}],"search_ms":1e30}}"#)
    };
    let face = r#"{"id":1,"cx":-1e30,"cy":1e30,"size":0,"roll":-180}"#;
    let logs = [
        r#"{"type":"run","format":1}"#.to_owned(),
        frame("0", ""),
        frame("0", face),
        [frame("5", face), frame("-3", face), frame("1e300", face), frame("1e300", face)].join("\n"),
        "file,frame,cx,cy,size\na.jpg,0,1,2,3\nb.jpg,1,1,2,3\n".to_owned(),
    ];
    for log in logs {
        let page = page(&log);
        assert!(
            page.ends_with("</html>\n") && !page.contains("NaN") && !page.contains("inf"),
            "{log}: {page}"
        );
    }
}

#[test]
fn only_an_earlier_report_is_replaced_unasked() {
    let (folder, log) = (tempdir().unwrap(), recording("clip.mp4"));
    for _ in 0..2 {
        assert!(report(folder.path(), &log).succeeds().stderr.contains("a.html"));
    }
    fs::write(folder.path().join("a.html"), "mine").unwrap();
    report(folder.path(), &log).fails(1, "--overwrite");
    report(folder.path(), &log).args(["--output", "./a.jsonl", "--overwrite"]).fails(2, "the input itself");
    report(folder.path(), &format!("{log}oops\n")).arg("--overwrite").fails(1, "line 303");
    assert_eq!(fs::read_to_string(folder.path().join("a.html")).unwrap(), "mine");
}
