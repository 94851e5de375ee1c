use std::fs;
use std::path::Path;
use std::process::Command;

use image::{Rgb, RgbImage};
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
        "4</th><td>10.0 s",
        "9</th><td>3.0 s",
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
    assert!(page.contains("4</th><td>5.0 s") && page.contains("no end line"), "{page}");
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

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = tempdir().unwrap();
    for name in ["x.xlsx", "x.TSV", "x.json", "x.pdf"] {
        report(folder.path(), &recording("clip.mp4"))
            .args(["--output", name])
            .fails(2, "end --output in .html");
        assert!(!folder.path().join(name).exists());
    }
}

#[test]
fn the_page_says_whether_the_run_kept_up() {
    // Every `step`th of 300 frames, at 30 a second.
    let log = |step: usize, search_ms: u32, end: Option<u32>| {
        let frame = |n: u32| json!({"type": "frame", "frame": n, "time": f64::from(n) / 30.0, "faces": [], "search_ms": search_ms});
        let lines =
            [json!({"type": "run", "format": 1})].into_iter().chain((0..300).step_by(step).map(frame));
        lines
            .chain(end.map(|dropped| json!({"type": "end", "dropped": dropped})))
            .map(|line| format!("{line}\n"))
            .collect()
    };
    let cases: [(String, _, _); 7] = [
        (log(1, 2, Some(0)), "Yes", "the search took 2.00 ms, and a frame came every 33.3 ms"),
        (log(1, 2, Some(1)), "Nearly", "dropped 1 of its 301 frames (0.3%)"),
        (log(1, 50, Some(0)), "No", "dropped no frame, but was slower than real time"),
        (log(3, 90, Some(200)), "No", "dropped 200 of its 300 frames (66.7%)"),
        (log(3, 90, None), "No", "dropped 198 of its 298 frames"),
        (log(30, 990, Some(290)), "No", "<dd>1.0 fps"),
        ("frame,time,cx,cy,size\n0,0,1,2,3\n9,0.3,1,2,3\n".into(), "Unknown", "A CSV log does not say"),
    ];
    for (log, verdict, words) in cases {
        let page = page(&log);
        assert!(
            page.contains(&format!("Kept up</dt><dd>{verdict}<")) && page.contains(words),
            "{words}: {page}"
        );
    }
}

/// The table's row for a track.
fn row(page: &str, id: u64) -> &str {
    page.split("<tr>")
        .find(|row| row.contains(&format!("</i>{id}</th>")))
        .unwrap()
        .split("</tr>")
        .next()
        .unwrap()
}

#[test]
fn a_track_has_the_colour_that_it_has_in_the_annotated_video() {
    let page = page(&recording("clip.mp4"));
    for id in [4, 9] {
        let style = format!("style=\"color:#{:06x}\"", faceswarm_sinks::overlay::track_colour(Some(id)));
        assert!(row(&page, id).contains(&style));
        assert!(
            page.contains(&format!("class=\"bar\" {style}"))
                && page.contains(&format!("class=\"line\" {style}"))
        );
    }
}

#[test]
fn rows_show_the_crops_of_their_own_tracks_and_the_rest_is_said() {
    let (folder, log) = (tempdir().unwrap(), recording("clip.mp4"));
    let crops = folder.path().join("crops");
    let with_crops = |log: &str| {
        let mut command = report(folder.path(), log);
        command.args(["--crops", "crops", "--output", "-"]);
        command
    };
    with_crops(&log).fails(1, "cannot read the folder crops");
    fs::create_dir(&crops).unwrap();
    // Track 9 was not in view in frame 200, so that crop is an earlier run's.
    for name in ["track-4-frame-17.png", "track-9-frame-200.png", "track-49-frame-70.png"] {
        RgbImage::from_pixel(30, 30, Rgb([200, 0, 0])).save(crops.join(name)).unwrap();
    }
    let made = with_crops(&log).succeeds();
    assert!(
        row(&made.stdout, 4).contains("<img src=\"data:image/jpeg;base64,")
            && !row(&made.stdout, 9).contains("<img")
    );
    assert!([made.stdout, made.stderr].iter().all(|text| text.contains("no face for 1 of these 2 tracks")));
    let joined = with_crops(&log.repeat(2)).succeeds().stdout;
    assert!(joined.contains("one of several runs") && !joined.contains("<img"));
    fs::write(crops.join("track-9-frame-70.png"), "words").unwrap();
    assert!(with_crops(&log).fails(1, "track-9-frame-70.png").stdout.contains("<img"));
}

#[test]
#[cfg(unix)]
fn the_page_of_a_real_run_fits_a_phone_and_shows_its_faces() {
    let folder = tempdir().unwrap();
    let run = ["run", "demo", "--headless", "--size", "320x240", "--frames", "20", "--log", "a.jsonl"];
    for command in [&run[..], &["report", "a.jsonl"]] {
        faceswarm().current_dir(&folder).args(command).args(["--crops", "crops"]).succeeds();
    }
    let mut browser = crate::browser::Browser::open(&format!("file://{}/a.html", folder.path().display()));
    browser.become_phone();
    browser.wait_for("Latency");
    browser.assert_fits_phone();
    assert_eq!(browser.boxes("[aria-label='Places scored per frame'] .line").len(), 1);
    assert_eq!(browser.value("[...document.images].map(image => image.naturalWidth)"), json!([96, 96, 96]));
    assert!(browser.boxes(".chart text").iter().all(|[_, top, _, bottom]| bottom - top >= 11.0));
    let times = browser.boxes("section:first-of-type:not(.pair *) .time");
    assert!(times.len() >= 3 && times.windows(2).all(|pair| pair[0][2] < pair[1][0]), "{times:?}");
}

#[test]
fn rows_in_any_order_give_the_same_page() {
    let row = |n: u32| format!("{},{},{},50,50,20\n", n / 2, f64::from(n / 2) / 10.0, 1 + n % 2);
    let log = |rows: String| format!("frame,time,id,cx,cy,size\n{rows}");
    let by_track = log((0..40).step_by(2).chain((1..40).step_by(2)).map(row).collect());
    assert_eq!(page(&by_track), page(&log((0..40).map(row).collect())));

    let folder = tempdir().unwrap();
    fs::write(folder.path().join("a.csv"), by_track).unwrap();
    let piped = fs::File::open(folder.path().join("a.csv")).unwrap();
    faceswarm().args(["report", "-"]).stdin(piped).fails(1, "frame 0 comes after frame 19");
}

#[test]
fn head_direction_is_drawn_when_the_log_has_it() {
    let log = recording("clip.mp4");
    assert!(!page(&log).contains("Head direction"));
    let page = page(&log.replace("\"id\":9", "\"id\":9,\"yaw\":45,\"pitch\":-15"));
    // The charts are 160 pixels high, and reach 60° and 30° each way.
    for (heading, height) in [("Head direction: yaw", " 20.0h0"), ("Head direction: pitch", " 120.0h0")] {
        let chart = page.split("<section>").find(|section| section.contains(heading)).unwrap();
        assert_eq!((chart.matches("h0").count(), chart.matches(height).count()), (1, 1), "{chart}");
    }
}

/// 20 seconds at 10 frames a second. Person 1 is tracks 1, 3 and 4, and track 5 is never known.
fn recording_of_people() -> String {
    let tracks = [
        (1, 0..20, Some(1), 10),
        (2, 10..200, Some(2), -5),
        (3, 40..60, Some(1), 20),
        (4, 100..140, Some(1), 45),
        (5, 150..153, None, 0),
    ];
    let frame = |number: u32| {
        let in_view = tracks.iter().filter(|track| track.1.contains(&number));
        let faces = in_view.map(|(id, frames, person, yaw)| {
            let person = person.filter(|_| number > frames.start + 2);
            json!({"id": id, "person": person, "cx": 9, "cy": 9, "size": 9, "yaw": yaw, "pitch": -2.5})
        });
        json!({"type": "frame", "frame": number, "time": f64::from(number) / 10.0, "faces": faces.collect::<Vec<_>>()})
    };
    let lines = [json!({"type": "run", "format": 1})]
        .into_iter()
        .chain((0..200).map(frame))
        .chain([json!({"type": "end"})]);
    lines.map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_table_has_a_row_for_each_person_or_else_track() {
    let (folder, log) = (tempdir().unwrap(), recording_of_people());
    let table = |log: &str, flags: &[&str]| {
        report(folder.path(), log).args(["--output", "t.CSV", "--overwrite"]).args(flags).succeeds();
        fs::read_to_string(folder.path().join("t.CSV")).unwrap()
    };
    assert_eq!(
        table(&log, &[]),
        "person,tracks,first_seen,last_seen,seconds,visits,mean_yaw,mean_pitch,run\n\
         1,1 3 4,0.0,14.0,8.0,2,30.0,-2.5,1\n\
         2,2,1.0,20.0,19.0,1,-5.0,-2.5,1\n\
         ,5,15.0,15.3,0.3,1,0.0,-2.5,1\n"
    );
    assert!(table(&log, &["--leave-after", "0"]).contains(",8.0,3,"));
    assert!(table(&log.repeat(2), &[]).contains("\n1,1 3 4,20.0,34.0,8.0,2,30.0,-2.5,2\n"));
    assert!(table(&recording("clip.mp4"), &[]).ends_with("\n,4,0.0,10.0,10.0,1,,,1\n,9,2.0,5.0,3.0,1,,,1\n"));
    report(folder.path(), &log).args(["--output", "t.CSV"]).fails(1, "--overwrite");
    report(folder.path(), &log).args(["--output", "u.csv", "--crops", "."]).fails(2, "--crops");
    report(folder.path(), "file,frame,cx,cy,size\na.jpg,0,1,2,3\n")
        .args(["--output", "u.csv"])
        .fails(1, "no tracks");
}

#[test]
fn the_page_gathers_a_persons_tracks_in_one_row() {
    let page = page(&recording_of_people());
    for text in [
        "People</dt><dd>2<",
        "P1</th><td>8.0 s",
        "<td>0:14.0</td><td>2</td><td>3</td>",
        "Person P1: 0:04.0 to 0:06.0",
        "#5</th><td>0.3 s",
    ] {
        assert!(page.contains(text), "{text} is not in {page}");
    }
}

/// A camera's two runs, an hour apart, in each of which someone with a long name comes twice.
fn recording_of_a_door() -> String {
    let run = |(started, after): (&str, u32)| {
        let frame = move |number: u32| {
            let name = "Maximiliane-Friederike-von-Hohenzollern-Sigmaringen";
            let face = json!({"id": after + 1 + number / 50, "person": after + 1, "name": name, "cx": 9, "cy": 9, "size": 9});
            let faces = Vec::from_iter((number % 80 < 20).then_some(face));
            json!({"type": "frame", "frame": number, "time": f64::from(number) / 10.0, "faces": faces})
        };
        let after = json!({"id": after, "person": after});
        [json!({"type": "run", "started": started, "live": true, "after": after})]
            .into_iter()
            .chain((0..100).map(frame))
    };
    let runs = [("2026-12-25T21:30:00Z", 0), ("2026-12-25T22:30:00Z", 2)];
    runs.into_iter().flat_map(run).map(|line| format!("{line}\n")).collect()
}

#[test]
fn a_cameras_visits_have_times_of_day_and_a_restart_is_no_time_in_view() {
    let folder = tempdir().unwrap();
    let mut command = report(folder.path(), &recording_of_a_door());
    let page = command.args(["--output", "-"]).env("TZ", "EET-2").succeeds().stdout.replace('\u{a0}', " ");
    for text in [
        "<td>Dec 25 23:30:00</td><td>Dec 25 23:30:02</td><td>2.0 s",
        "<td>Dec 25 23:30:08</td><td>Dec 25 23:30:10</td><td>2.0 s",
        "<td>Dec 26 00:30:00</td><td>Dec 26 00:30:02</td><td>2.0 s",
        "Sigmaringen</th><td>8.0 s",
        "in EET, from Friday 25 December 2026",
        ">23:50<",
        ">Dec 26<",
        "the program was not running",
    ] {
        assert!(page.contains(text), "{text} is not in {page}");
    }
    let of_a_file = self::page(&recording_of_people());
    assert!(of_a_file.contains("P1</td><td>0:10.0</td><td>0:14.0</td><td>4.0 s"), "{of_a_file}");
}

#[test]
#[cfg(unix)]
fn long_names_and_dates_fit_a_phone() {
    let folder = tempdir().unwrap();
    report(folder.path(), &recording_of_a_door()).env("TZ", "EET-2").succeeds();
    let mut browser = crate::browser::Browser::open(&format!("file://{}/a.html", folder.path().display()));
    browser.become_phone();
    browser.wait_for("Latency");
    browser.assert_fits_phone();
    let scrolls = "[...document.querySelectorAll('.scroll')].some(it => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.value(scrolls), false);
}
