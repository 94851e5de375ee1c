//! `--known`. The rules for naming are tested beside the code, on made-up embeddings.

use faceswarm::Pose;
use image::{RgbImage, imageops};
use serde_json::{Value, json};

use crate::support::*;

/// A name that is markup, a formula and a wildcard, with an accent as macOS stores it.
const ODD: [&str; 2] = ["=<i>Zoe\u{308}, \"#1\" + co", "=<i>Zoë, \"#1\" + co"];

/// One of the demo's three faces.
pub fn portrait_of(face: usize) -> RgbImage {
    let mut poses = [Pose { cx: -999.0, ..FACE }; 3];
    poses[face] = FACE;
    Stage::new(320, 240).picture(&poses)
}

/// At 10 frames a second, each picture for so many.
pub fn write_scenes(scratch: &Scratch, name: &str, scenes: &[(Option<usize>, usize)]) {
    let picture = |face: Option<usize>| face.map_or_else(|| Stage::new(320, 240).picture(&[]), portrait_of);
    write_y4m(&scratch.path(name), scenes.iter().flat_map(|&(face, frames)| vec![picture(face); frames]));
    let mut video = std::fs::read(scratch.path(name)).unwrap();
    let rate = video.windows(3).position(|bytes| bytes == b"F30").unwrap();
    video[rate + 1] = b'1';
    scratch.write(name, video);
}

fn names_of<'a>(events: &'a [Value], kind: &str) -> Vec<Option<&'a str>> {
    events.iter().filter(|event| event["type"] == kind).map(|event| event["name"].as_str()).collect()
}

#[test]
fn a_name_is_in_the_log_the_events_and_the_report_and_stays_text() {
    let (scratch, [stored, name]) = (Scratch::new(), ODD);
    scratch.save(&format!("known/{stored}/2019/a.png"), &portrait_of(0));
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 10), (None, 30), (Some(2), 20)]);
    let run = |flags: &str| scratch.run(&format!("run clip.y4m --headless {flags}")).succeeds().stdout;
    let events = records(&run("--known known --log log.csv --events - --leave-after 1 --crops crops"));
    assert_eq!([names_of(&events, "arrive"), names_of(&events, "leave")], [[Some(name), None]; 2]);
    assert!(scratch.names_in("crops").iter().all(|file| file.starts_with("track-")));

    let cell = "\"'=<i>Zoë, \"\"#1\"\" + co\"";
    assert!(scratch.read("log.csv").contains(cell));
    let faces = faces_of(&run("--replay log.csv --log -"));
    assert_eq!([&faces[9][0]["name"], &faces[59][0]["name"]], [&json!(name), &Value::Null]);
    assert_eq!(faces[59][0]["person"], 2);
    scratch.run("report log.csv --output people.csv").succeeds();
    assert!(scratch.read("people.csv").lines().nth(1).unwrap().ends_with(cell));
    let page = scratch.run("report log.csv --output -").succeeds().stdout;
    assert!(page.contains("=&lt;i&gt;Zoë, &quot;#1&quot; + co</th>") && !page.contains("<i>Zo"), "{page}");
}

#[test]
fn a_name_that_comes_after_the_arrival_is_an_event_of_its_own() {
    let scratch = Scratch::new();
    let row = |frame| format!("{frame},1,1,50,50,40,{}\n", if frame < 60 { "" } else { "Ann" });
    scratch.write(
        "log.csv",
        format!("frame,id,person,cx,cy,size,name\n{}", String::from_iter((0..70).map(row))),
    );
    let run = "run demo --size 64x48 --frames 70 --headless --replay log.csv --events -";
    let events = records(&scratch.run(run).succeeds().stdout);
    let story =
        Vec::from_iter(events.iter().map(|event| json!([event["type"], event["name"], event["time"]])));
    assert_eq!(
        story[1..4],
        [json!(["arrive", null, 1.5]), json!(["named", "Ann", 2.0]), json!(["leave", "Ann", 2.3])]
    );
}

#[test]
fn a_visit_leaves_without_a_name_that_was_withdrawn_or_has_gone_to_another_face() {
    let scratch = Scratch::new();
    let rows = |n| {
        if n < 10 { format!("{n},1,1,9,9,9,Ann\n") } else { format!("{n},1,1,9,9,9,\n{n},2,2,50,9,9,Ann\n") }
    };
    scratch.write(
        "log.csv",
        format!("frame,id,person,cx,cy,size,name\n{}", String::from_iter((0..30).map(rows))),
    );
    let run = "run demo --size 64x48 --frames 30 --headless --replay log.csv --events -";
    let events = records(&scratch.run(run).succeeds().stdout);
    assert_eq!(
        [names_of(&events, "arrive"), names_of(&events, "leave")],
        [[Some("Ann"); 2], [None, Some("Ann")]]
    );
    scratch.run("report log.csv --output people.csv").succeeds();
    let table = scratch.read("people.csv");
    let named: Vec<_> = table.lines().filter(|row| row.ends_with("Ann")).collect();
    assert!(named.len() == 1 && named[0].starts_with("2,2,"), "{table}");

    let rows = (0..70).map(|n| format!("{n},1,1,9,9,9,{}\n", if n < 10 { "Ann" } else { "" }));
    scratch.write("log.csv", format!("frame,id,person,cx,cy,size,name\n{}", String::from_iter(rows)));
    let events = records(&scratch.run(&run.replace("30", "70")).succeeds().stdout);
    assert_eq!([names_of(&events, "arrive"), names_of(&events, "leave")], [[Some("Ann")], [None]]);
}

#[test]
fn a_name_is_drawn_unless_its_face_is_hidden() {
    let scratch = Scratch::new();
    let drawn = |name: &str, flags: &str| {
        scratch.write("log.csv", format!("frame,id,cx,cy,size,name\n0,1,160,120,100,{name}\n"));
        let run =
            "run demo --headless --frames 1 --size 320x240 --replay log.csv --overwrite --output out.png";
        scratch.run(&format!("{run} {flags}")).succeeds();
        scratch.picture("out.png")
    };
    assert!(drawn("Zoë", "") != drawn("Zoé", ""));
    assert!(drawn("Zoë", "--blur") == drawn("", "--blur"));
}

#[test]
fn photos_that_cannot_name_anyone_are_said_and_never_guessed_at() {
    let (scratch, mut couple) = (Scratch::new(), RgbImage::new(640, 240));
    imageops::replace(&mut couple, &portrait_of(0), 10, 0);
    imageops::replace(&mut couple, &portrait_of(2), 330, 0);
    let run = |flags: &str| scratch.run(&format!("run demo --headless --frames 1 --size 64x48 {flags}"));
    run("--known known").fails(1, "--known cannot read known");
    scratch.save("known/loose.png", &portrait_of(1));
    run("--known known")
        .fails(1, "names nobody; --known takes a gallery, or a folder with a folder of photos");
    run("--known known/loose.png").fails(2, "a folder of photos for each name");
    scratch.save("known/Ann/couple.png", &couple);
    run("--known known --log log").fails(1, "no photo of Ann");
    scratch.save("known/Ann/alone.png", &portrait_of(0));
    scratch.save("known/@eaDir/loose.png/thumbnail.png", &portrait_of(1));
    scratch.write("known/Ann/broken.jpg", "words");
    run("--known known --log known/Ann/alone.png --overwrite").fails(2, "the input itself");
    let said = run("--known known").succeeds().stderr;
    for words in ["couple.png shows 2 faces", "broken.jpg", "1 of the photos", "knowing Ann\n"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(scratch.names_in("."), ["known"]);
    std::fs::create_dir(scratch.path("known/Bea")).unwrap();
    run("--known known").fails(1, "no photo of Bea");
}

#[test]
#[cfg(feature = "gallery")]
fn a_gallery_gives_its_names_to_a_run_of_its_own_model_which_may_add_to_it() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait_of(0));
    scratch.save("c.png", &portrait_of(2));
    write_scenes(&scratch, "clip.y4m", &[(Some(0), 10), (None, 30), (Some(2), 20)]);
    let run =
        |flags: &str| scratch.run(&format!("run clip.y4m --headless --events - --leave-after 1 {flags}"));
    scratch.run("gallery add a.png c.png --gallery g").succeeds();
    run("--known g").fails(1, "`gallery name`");
    let people = records(&scratch.run("gallery people --json --gallery g").succeeds().stdout);
    let first =
        people.iter().find(|person| person["faces"][0]["file"].as_str().unwrap().ends_with("a.png")).unwrap();
    scratch.run(&format!("gallery name {} Ann --gallery g", first["person"])).succeeds();
    let events = records(&run("--known g --gallery g").succeeds().stdout);
    assert_eq!(names_of(&events, "arrive"), [Some("Ann"), None]);

    run("--known g --log g --overwrite").fails(2, "the input itself");
    run("--known clip.y4m").fails(1, "--known takes a gallery");
    let mut weights =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/models/identity.safetensors")).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    scratch.write("other", weights);
    scratch.run("gallery add a.png --gallery g --identity-model other").succeeds();
    run("--known g").fails(1, "cannot be compared");
    assert!(run("--known g --identity-model other").succeeds().stdout.contains("Ann"));
}

#[test]
fn follow_takes_a_name() {
    let (scratch, mut couple) = (Scratch::new(), RgbImage::new(640, 240));
    for (name, face, left) in [("Ann", 0, 0), ("Cem", 2, 320)] {
        scratch.save(&format!("known/{name}/a.png"), &portrait_of(face));
        imageops::replace(&mut couple, &portrait_of(face), left, 0);
    }
    write_y4m(&scratch.path("two.y4m"), vec![couple; 60]);
    let follow =
        |flags: &str| scratch.run(&format!("follow two.y4m --headless --output-size 90x160 --log - {flags}"));
    for (name, middle) in [("ann", 150.0), ("Cem", 470.0)] {
        let last = frames(&follow(&format!("--known known --who {name}")).succeeds().stdout).pop().unwrap();
        assert!((last["crop"]["cx"].as_f64().unwrap() - middle).abs() < 60.0, "{name}: {last}");
    }
    follow("--known known --who Bea").fails(2, "one of these names: Ann, Cem");
    follow("--who Ann").fails(2, "a name needs --known");
}

/// Each is known from a pose in which they do not come.
#[test]
#[ignore = "needs FACESWARM_DATA"]
fn of_five_people_who_each_come_twice_the_three_known_get_their_names_and_the_others_none() {
    let scratch = Scratch::new();
    let photo = |person, pose| {
        image::open(data(&format!("test/poses/images/person0{person}{pose}.jpg"))).unwrap().into_rgb8()
    };
    let visit = |pose| {
        (1..=5).flat_map(move |person| {
            [vec![photo(person, pose); 20], vec![RgbImage::new(384, 288); 20]].concat()
        })
    };
    for (number, picture) in ["145+0-15", "148+0+30"].into_iter().flat_map(visit).enumerate() {
        scratch.save(&format!("frames/{number}.bmp"), &picture);
    }
    (1..=3).for_each(|person| scratch.save(&format!("known/{person}/a.png"), &photo(person, "146+0+0")));
    let run = "run frames --fps 10 --headless --known known --leave-after 1 --events - --log log";
    let events = records(&scratch.run(run).succeeds().stdout);
    // By the visit, since an ear may be taken for a face too.
    let mut visits = vec![None::<String>; 10];
    for arrival in events.iter().filter(|event| event["type"] == "arrive") {
        let names = visits[arrival["time"].as_f64().unwrap() as usize / 4].get_or_insert_default();
        names.push_str(arrival["name"].as_str().unwrap_or_default());
    }
    assert_eq!(
        Vec::from_iter(visits.iter().map(Option::as_deref)),
        ["1", "2", "3", "", ""].map(Some).repeat(2)
    );
    for (number, faces) in faces_of(&scratch.read("log")).iter().enumerate() {
        let own = (number / 40 % 5 + 1).to_string();
        let is_right = |face: &Value| face["name"].is_null() || face["name"] == own;
        assert!(faces.as_array().unwrap().iter().all(is_right), "frame {number}: {faces}");
    }
}
