//! `--append`, date patterns, `--log-every` and the snapshot of an arrival.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::names::write_scenes;
use crate::support::*;

/// Each event's type and id.
fn story(events: &str) -> String {
    let told = |event: &Value| {
        format!(
            "{}{}",
            event["type"].as_str().unwrap(),
            event.get("id").map(Value::to_string).unwrap_or_default()
        )
    };
    Vec::from_iter(records(events).iter().map(told)).join(" ")
}

fn table(scratch: &Scratch, log: &str) -> String {
    scratch.run(&format!("report {log} --output people.csv --overwrite")).succeeds();
    scratch.read("people.csv")
}

/// The program, which has been sent this video and waits for more.
fn feed(scratch: &Scratch, video: &str, command: &mut std::process::Command) -> Running {
    let mut program = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    program.0.stdin.as_mut().unwrap().write_all(&std::fs::read(scratch.path(video)).unwrap()).unwrap();
    program
}

#[test]
fn an_arrivals_snapshot_is_there_when_its_line_is() {
    let scratch = Scratch::new();
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 1)]);
    let mut program =
        feed(&scratch, "clip.y4m", &mut scratch.run("run - --headless --events - --crops crops"));
    let arrival = BufReader::new(program.0.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    let snapshot = image::open(records(&arrival)[0]["crop"].as_str().unwrap()).unwrap();
    assert!((130..170).contains(&snapshot.width()), "{arrival}");
}

#[test]
fn a_killed_run_is_gone_on_with_and_the_report_reads_both() {
    for log in ["log.jsonl", "log.csv"] {
        let scratch = Scratch::new();
        write_scenes(&scratch, "clip.y4m", &[(Some(0), 20)]);
        let flags = format!("--headless --people --log {log} --events events --crops crops");
        let killed = feed(&scratch, "clip.y4m", &mut scratch.run(&format!("run - {flags}")));
        wait_until("all is logged", || scratch.read(log).lines().count() == 21);
        scratch.run(&format!("run clip.y4m {flags} --append")).fails(1, "being written by another program");
        drop(killed);
        scratch.run(&format!("run clip.y4m {flags}")).fails(1, "--append");
        scratch.write("events", scratch.read("events") + r#"{"type":"lea"#);
        scratch.run(&format!("run clip.y4m {flags} --append")).succeeds();

        assert_eq!(
            story(&scratch.read("events")),
            "occupied arrive1 leave1 vacant occupied arrive2 leave2 vacant"
        );
        let events = records(&scratch.read("events"));
        assert_eq!(
            json!([events[2]["interrupted"], events[2]["time"], events[5]["person"]]),
            json!([true, 1.9, 2])
        );
        let table = table(&scratch, log);
        assert!(table.contains("\n1,1,0.0,2.0,2.0,1,") && table.contains("\n2,2,2.0,4.0,2.0,1,"), "{table}");
        let page = scratch.run(&format!("report {log} --crops crops --output -")).succeeds().stdout;
        assert_eq!(page.matches("<img").count(), 2);
        scratch.run(&format!("run clip.y4m --headless --replay {log}")).fails(1, "more than one run");
    }
}

#[test]
fn nothing_is_added_to_a_file_of_another_kind_or_cut_from_it() {
    let scratch = Scratch::new();
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 2)]);
    let run = |flags: &str| scratch.run(&format!("run clip.y4m --headless --append {flags}"));
    run("--log log --events events").succeeds();
    run("--log log.csv").succeeds();
    scratch.write("notes", "buy milk");
    scratch.write("notes.csv", "milk,2\neggs,1");
    scratch.write("line.csv", "name,id,size");
    scratch.write("map", r#"{"type":"FeatureCollection"} // mine"#);
    for (flags, words) in [
        ("--log line.csv", "other columns"),
        ("--events map", "not an event"),
        ("--log events", "not a log"),
        ("--events log", "not an event"),
        ("--log notes", "not a faceswarm log"),
        ("--events notes", "not an event"),
        ("--log notes.csv", "not a faceswarm log"),
        ("--log log.csv --people", "other columns"),
    ] {
        let file = flags.split(' ').nth(1).unwrap();
        let before = scratch.read(file);
        run(flags).fails(1, words);
        assert_eq!(scratch.read(file), before);
    }
    run("--log clip.y4m").fails(2, "the input itself");
    run("--log %F-%M.jsonl").fails(2, "date pattern");
}

/// A time zone in which midnight comes in so many seconds, or came so many ago.
fn zone_with_midnight_in(seconds: i64) -> String {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs() as i64;
    let west = (now + seconds).rem_euclid(86_400);
    format!("ZZZ{}:{:02}:{:02}", west / 3600, west / 60 % 60, west % 60)
}

#[test]
fn a_date_pattern_starts_new_files_at_midnight_and_a_later_run_finds_the_earlier_ones() {
    let flags =
        "--headless --append --people --log days/%F/log --events days/%F/events --crops days/%F/crops";
    // A busy machine may need a longer run-up.
    let (scratch, zone, mut program) = [3, 12, 48]
        .into_iter()
        .find_map(|seconds| {
            let (scratch, zone, start) =
                (Scratch::new(), zone_with_midnight_in(seconds), std::time::Instant::now());
            write_scenes(&scratch, "clip.y4m", &[(Some(0), 10)]);
            let program = feed(&scratch, "clip.y4m", scratch.run(&format!("run - {flags}")).env("TZ", &zone));
            wait_until("all is logged", || {
                scratch.shell("grep -q '\"frame\":9' days/*/log").outcome().status == Some(0)
            });
            let left = Duration::from_secs(seconds as u64 - 1).checked_sub(start.elapsed())?;
            std::thread::sleep(left + Duration::from_secs(1));
            Some((scratch, zone, program))
        })
        .unwrap();
    let video = std::fs::read(scratch.path("clip.y4m")).unwrap();
    let frames_alone = video.splitn(2, |&byte| byte == b'\n').nth(1).unwrap();
    program.0.stdin.as_mut().unwrap().write_all(frames_alone).unwrap();
    wait_until("all is logged", || {
        scratch.shell("grep -q '\"frame\":19' days/*/log").outcome().status == Some(0)
    });
    drop(program);
    scratch.run(&format!("run clip.y4m {flags}")).env("TZ", zone).succeeds();

    let days = scratch.names_in("days");
    let read =
        |file: &str| Vec::from_iter(days.iter().map(|day| scratch.read(&format!("days/{day}/{file}"))));
    let stories = Vec::from_iter(read("events").iter().map(|events| story(events)));
    assert_eq!(stories, ["occupied arrive1", "leave1 vacant occupied arrive2 leave2 vacant"]);
    let (first, second) = (records(&read("log")[0]), records(&read("log")[1]));
    assert_eq!(first.last(), Some(&json!({"type": "end", "frames": 10, "dropped": 0})));
    assert_eq!(json!([second[0]["after"], second[1]["frame"]]), json!([{"id": 1, "person": 1}, 10]));
    scratch.write("both", read("log").concat());
    let table = table(&scratch, "both");
    assert!(table.contains("\n1,1,0.0,2.0,2.0,1,") && table.contains("\n2,2,2.0,3.0,1.0,1,"), "{table}");
}

#[test]
fn a_thinned_log_is_short_and_gives_the_same_times() {
    let scratch = Scratch::new();
    write_scenes(&scratch, "clip.y4m", &[(None, 43), (Some(0), 64), (None, 51), (Some(2), 42)]);
    let run = |flags: &str| scratch.run(&format!("run clip.y4m --headless {flags}"));
    run("--people --log whole.jsonl").succeeds();
    let times = |log| {
        Vec::from_iter(table(&scratch, log).lines().map(|row| row.rsplitn(4, ',').last().unwrap().to_owned()))
    };
    assert_eq!(times("whole.jsonl").len(), 3);
    for log in ["thin.jsonl", "thin.csv"] {
        run(&format!("--replay whole.jsonl --log {log} --log-every 4")).succeeds();
        assert!(scratch.read(log).lines().count() <= 20, "{}", scratch.read(log));
        assert_eq!(times(log), times("whole.jsonl"));
        run(&format!("--replay {log} --blur")).fails(1, "was thinned");
    }
    scratch.write("killed", scratch.read("thin.jsonl").rsplit_once("{\"type\":\"end\"").unwrap().0);
    let page = scratch.run("report killed --output -").succeeds().stdout;
    for tile in ["Frames</dt><dd>200<", "Dropped</dt><dd>0<", "10.0 fps"] {
        assert!(page.contains(tile), "{tile} is not in {page}");
    }
    run("--log-every 4").fails(2, "--log");
}

/// `make bench-door` plays the whole day.
#[test]
#[cfg(target_os = "linux")]
fn two_kills_and_a_broker_restart_lose_and_double_no_event() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/door/day.py");
    let mut day = std::process::Command::new("python3");
    let outcome = day.args([script, env!("CARGO_BIN_EXE_faceswarm"), "--visits", "9"]).outcome();
    assert!(outcome.status == Some(0) && outcome.stdout.contains("| 40 of 40 |"), "{outcome:?}");
}
