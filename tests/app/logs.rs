use proptest::prelude::*;
use serde_json::{Value, json};

use crate::every_parser::parse_as_everything;
use crate::support::*;

/// The faces of frames 0 to 3 as the program reads them from `log`, or its message.
fn read_back(log: impl AsRef<[u8]>) -> Result<Vec<Value>, String> {
    let scratch = Scratch::new();
    scratch.write("log", log);
    let outcome = scratch.run("run demo --headless --frames 4 --replay log --log -").outcome();
    if outcome.status == Some(0) { Ok(faces_of(&outcome.stdout)) } else { Err(outcome.stderr) }
}

fn text(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

#[test]
fn a_log_has_the_fields_that_outside_programs_rely_on() {
    let log = records(
        &Scratch::new()
            .run("run demo --headless --frames 20 --seed 3 --effort 1.1 --log -")
            .succeeds()
            .stdout,
    );
    let keys = |record: &Value| {
        record
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(keys(&log[0]), "format settings source started type version");
    assert_eq!(log[0]["settings"], json!({"model": "default", "seed": 3, "effort": 1.1, "smoothing": 1.0}));
    assert_eq!(keys(&log[20]), "evaluations faces frame height latency_ms search_ms time type width");
    assert_eq!(keys(&log[20]["faces"][0]), "cx cy id landmarks pitch roll score size yaw");
    assert!(log[20]["latency_ms"].as_f64() >= log[20]["search_ms"].as_f64());
    assert_eq!(log[21], json!({"type": "end", "frames": 20, "dropped": 0}));
}

#[test]
fn format_1_is_read_as_json_lines_and_as_csv() {
    let mut wanted = faces_of(&text("format-1.jsonl"));
    wanted.insert(2, json!([]));
    assert_eq!(read_back(text("format-1.jsonl")).unwrap(), wanted);
    assert_eq!(read_back(text("format-1.csv")).unwrap(), wanted);
}

#[test]
fn csv_is_written_as_format_1_has_it() {
    let scratch = Scratch::new();
    scratch
        .run("run demo --headless --frames 4 --log out.csv --replay")
        .arg(fixture("format-1.jsonl"))
        .succeeds();
    let without_latency = |log: String| {
        log.lines()
            .map(|row| {
                row.split(',')
                    .enumerate()
                    .filter(|&(column, _)| column != 22 && column < 25)
                    .map(|(_, cell)| format!("{cell},"))
                    .collect()
            })
            .collect::<Vec<String>>()
    };
    assert_eq!(without_latency(scratch.read("out.csv")), without_latency(text("format-1.csv")));
}

#[test]
fn logs_read_the_same_as_people_save_them() {
    let (json, csv) = (text("format-1.jsonl"), text("format-1.csv"));
    let wanted = read_back(&json).unwrap();
    let future = "{\"type\":\"weather\",\"frame\":\"wet\"}\n";
    for variant in [
        format!("\u{feff}\r\n{}", json.replace('\n', "\r\n\r\n")).into_bytes(),
        format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("{future}{}", json.replace("\"cx\"", "\"mood\":[1],\"cx\"")).into(),
        format!("{json}{{\"type\":\"frame\",\"fra").into(),
        format!(
            "\u{feff}{}",
            csv.to_uppercase().replace(',', ";").replace('.', ",").replace('\n', "\r\n;;\r\n")
        )
        .into(),
        csv.replace(',', "\t").trim_end().into(),
        csv.replace('-', "\u{2212}").into(),
        json.replace("\"id\":1,", "\"id\":1.0,").replace(":\"frame\"", ":\" frame \"").into(),
        csv.replace("left_eye_x", "Left Eye X").replace("nose_y", "noseY").into(),
        json.replace("\"type\":\"frame\"", "\"Type\":\"FRAME\"").replace("landmarks", "Landmarks").into(),
        format!("{csv}4,0.13,640,480,1,31").into(),
    ] {
        assert_eq!(read_back(&variant).as_ref(), Ok(&wanted), "{}", String::from_utf8_lossy(&variant));
    }
}

#[test]
fn a_bad_log_is_refused_with_its_line_and_the_cause() {
    let (json, csv) = (text("format-1.jsonl"), text("format-1.csv"));
    for (log, words) in [
        (json.replace("\"format\":1", "\"format\":2"), "line 1: the log is in format 2"),
        (csv.replace(",1\n", ",2\n"), "line 2: the log is in format 2"),
        (json.replace("\"faces\":[],", ""), "line 3: not a line of a faceswarm log"),
        (csv.replace("60.25", "wide"), "line 3: `size` is \"wide\""),
        (format!("My recording\n{csv}"), "line 1: not a faceswarm log"),
        ("x".repeat(17 << 20), "line 1: the line is past the limit of 16 MiB"),
        (String::new(), "the log is empty"),
    ] {
        let message = read_back(log).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn faces_on_a_line_of_unknown_type_are_not_dropped_in_silence() {
    let scratch = Scratch::new();
    scratch.write("log", text("format-1.jsonl").replacen(":\"frame\"", ":\"frmae\"", 1));
    let said = scratch.run("run demo --headless --frames 1 --replay log").succeeds().stderr;
    assert!(said.contains("line 2: the line has faces, but is left out"), "{said}");
}

#[test]
fn file_names_stay_text_in_csv() {
    let scratch = Scratch::new();
    let names = ["=SUM(1,2).png", "@a \"b\".png"];
    names.iter().for_each(|name| scratch.save(name, &portrait()));
    scratch.run("detect --log out.csv").args(names).succeeds();
    let log = scratch.read("out.csv");
    let starts = ["file,frame,", "\"./=SUM(1,2).png\",0,", "\"./@a \"\"b\"\".png\",1,"];
    assert!(
        log.lines().count() == 3 && log.lines().zip(starts).all(|(row, start)| row.starts_with(start)),
        "{log}"
    );
}

#[test]
fn the_manuals_jq_lines_work() {
    let scratch = Scratch::new();
    scratch.write("today.jsonl", text("format-1.jsonl"));
    let lines = include_str!("../../docs/log.md").lines().filter(|line| line.starts_with("jq "));
    let answers: Vec<_> = lines.map(|line| scratch.shell(line).succeeds().stdout).collect();
    assert_eq!(answers, ["0\t1\t-12.4\n0\t2\t180\n0.1\t1\t-10\n", "2\n"].map(|answer| answer.to_owned()));
}

fn edited_fixture() -> impl Strategy<Value = Vec<u8>> {
    let names = prop::sample::select(&["format-1.jsonl", "format-1.csv", "tiny.y4m", "tiny.jpg"][..]);
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"0123456789-e.,;:\"\n\r {}[]\xff"[..])];
    let edit = (any::<prop::sample::Index>(), 0..4usize, prop::collection::vec(byte, 0..4));
    (names, prop::collection::vec(edit, 1..5)).prop_map(|(name, edits)| {
        let mut bytes = std::fs::read(fixture(name)).unwrap();
        for (place, removed, added) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), added);
        }
        bytes
    })
}

#[test]
fn the_fixtures_are_whole_inputs_for_the_parsers() {
    let read = ["format-1.jsonl", "format-1.csv", "tiny.y4m", "tiny.jpg"]
        .map(|name| parse_as_everything(&std::fs::read(fixture(name)).unwrap()));
    assert_eq!(read, [6, 2, 2, 1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, cases: 5000, ..Default::default() })]

    #[test]
    fn no_edit_to_an_input_makes_a_parser_panic_or_run_on(bytes in edited_fixture()) {
        prop_assert!(parse_as_everything(&bytes) <= 8);
    }

    #[test]
    fn a_log_cut_anywhere_after_its_first_line_gives_its_whole_lines(cut in any::<prop::sample::Index>()) {
        let log = text("format-1.jsonl");
        let first = log.find('\n').unwrap();
        let kept = &log[..first + cut.index(log.len() - first)];
        let whole = kept.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count();
        prop_assert_eq!(parse_as_everything(kept.as_bytes()), whole);
    }
}
