//! `run --events`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::servers::*;
use crate::support::*;

fn types(events: &[Value]) -> String {
    events.iter().map(|event| event["type"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_absence_is_a_departure_once_it_lasts_for_leave_after() {
    let scratch = Scratch::new();
    // At 10 frames a second: away for 2 s, which ends the track, and then for 4 s.
    let stage = Stage::new(320, 240);
    let [present, absent] = [stage.picture(&[FACE]), stage.picture(&[])];
    let is_present = |frame: u32| matches!(frame, 0..10 | 30..40 | 80..90);
    write_y4m(
        &scratch.path("30.y4m"),
        (0..90).map(|n| if is_present(n) { present.clone() } else { absent.clone() }),
    );
    scratch.shell("sed '1s/F30:1/F10:1/' 30.y4m > clip.y4m").succeeds();
    let events = |flags: &str| {
        records(&scratch.run(&format!("run clip.y4m --headless --events - {flags}")).succeeds().stdout)
    };

    let usual = events("");
    assert_eq!(types(&usual), "occupied arrive leave vacant occupied arrive leave vacant");
    let number = |line: usize, field: &str| usual[line][field].as_f64().unwrap();
    assert_eq!((&usual[1]["id"], &usual[2]["id"], &usual[5]["id"]), (&1.into(), &1.into(), &3.into()));
    assert_eq!((number(1, "time"), number(2, "seconds"), number(6, "time")), (0.0, 3.9, 8.9));
    assert!((6.85..7.05).contains(&number(2, "time")), "{usual:?}");
    assert!(
        usual
            .iter()
            .all(|event| event["at"].as_str().unwrap().ends_with('Z') && event.get("person").is_none())
    );
    assert_eq!(types(&events("--leave-after 1")).matches("arrive").count(), 3);
    assert_eq!(types(&events("--leave-after 5")), "occupied arrive leave vacant");
}

#[test]
fn a_line_goes_out_at_once_and_ctrl_c_ends_every_visit() {
    let scratch = Scratch::new();
    write_y4m(&scratch.path("clip.y4m"), [portrait()]);
    let mut program = Running::start(
        scratch.run("run - --headless --events -").stdin(Stdio::piped()).stdout(Stdio::piped()),
    );
    program.0.stdin.as_mut().unwrap().write_all(&std::fs::read(scratch.path("clip.y4m")).unwrap()).unwrap();
    let mut lines =
        BufReader::new(program.0.stdout.take().unwrap()).lines().flat_map(|line| records(&line.unwrap()));
    assert_eq!(types(&lines.by_ref().take(2).collect::<Vec<_>>()), "occupied arrive");
    program.signal("INT");
    assert_eq!((types(&lines.collect::<Vec<_>>()).as_str(), program.finish().0), ("leave vacant", Some(0)));
}

#[test]
fn a_cameras_gap_is_not_a_departure() {
    let scratch = Scratch::new();
    scratch.save("face.jpg", &portrait());
    scratch.save("nobody.jpg", &Stage::new(320, 240).picture(&[]));
    let [face, nobody] = ["face.jpg", "nobody.jpg"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    // Two refusals make the gap 1.75 s or more. The face is missing from the frames that follow it.
    let address = serve(move |number, mut client| match number {
        0 => send_mjpeg(&mut client, &face, 30),
        1 | 2 => answer_http(&mut client, "503 Service Unavailable"),
        _ => send_mjpeg(&mut client, &nobody, usize::MAX),
    });
    let mut command =
        scratch.run(&format!("run http://{address} --headless --log log --events events --leave-after 1"));
    let _program = Running::start(command.env_remove("http_proxy"));
    wait_until("the scene is vacant", || {
        scratch.read("events").ends_with("}\n") && scratch.read("events").contains("vacant")
    });
    let (events, log) = (records(&scratch.read("events")), scratch.read("log"));
    let back = records(log.rsplit_once("\"disconnected\"}\n").unwrap().1.lines().next().unwrap());
    assert_eq!(types(&events), "occupied arrive leave vacant");
    assert!(
        events[2]["time"].as_f64().unwrap() > back[0]["time"].as_f64().unwrap() + 0.99,
        "{events:?} {back:?}"
    );
}

#[test]
fn events_are_written_as_carefully_as_any_output() {
    let scratch = Scratch::new();
    scratch.save("empty.png", &Stage::new(64, 48).picture(&[]));
    scratch.write("events", "earlier");
    let run = |flags: &str| scratch.run(&format!("run empty.png --headless {flags}"));
    run("--events events").fails(1, "--overwrite");
    run("--events empty.png --overwrite").fails(2, "the input itself");
    run("--events same --log same").fails(2, "named twice");
    run("--events - --log -").fails(2, "cannot both be `-`");
    run("--events - --output -").fails(2, "cannot both be `-`");
    run("--events - --leave-after -1").fails(2, "--leave-after");
    run("--leave-after 1").fails(2, "--events");
    assert_eq!(scratch.read("events"), "earlier");
    run("--events events --overwrite").succeeds();
    assert_eq!(scratch.read("events"), "");
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn one_person_arrives_once_however_they_hide_and_nobody_never() {
    let visit = "occupied arrive leave vacant";
    for (video, story, end) in [("faceocc2", visit, 32.4), ("one-person", visit, 53.4), ("no-faces", "", 0.0)]
    {
        let mut command = faceswarm();
        command.args(["run", "--headless", "--events", "-"]).arg(data(&format!("video/{video}.mp4")));
        let events = records(&command.succeeds().stdout);
        assert_eq!(types(&events), story, "{video}: {events:?}");
        assert!(events.iter().skip(2).all(|event| event["time"].as_f64() > Some(end)), "{video}: {events:?}");
    }
}
