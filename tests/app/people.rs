//! `run --people`. Its rules are tested beside the code, on made-up embeddings.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::*;

/// The person of each track that has one. It also checks that no frame has a person twice.
fn persons_by_track(log: &str) -> BTreeMap<u64, u64> {
    let mut persons = BTreeMap::new();
    for faces in faces_of(log) {
        let named = || {
            faces
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|face| face["id"].as_u64().zip(face["person"].as_u64()))
        };
        assert!(
            named().all(|(_, person)| named().filter(|(_, other)| *other == person).count() == 1),
            "{faces}"
        );
        persons.extend(named());
    }
    persons
}

#[test]
fn a_return_is_the_same_person_in_the_log_the_events_and_the_table() {
    let scratch = Scratch::new();
    let [present, absent] = [portrait(), Stage::new(320, 240).picture(&[])];
    write_y4m(
        &scratch.path("clip.y4m"),
        [vec![present.clone(); 15], vec![absent; 60], vec![present; 20]].concat(),
    );
    let run = |flags: &str| scratch.run(&format!("run clip.y4m --headless {flags}")).succeeds().stdout;
    let events = records(&run("--people --log log.jsonl --events - --leave-after 1"));
    let log = scratch.read("log.jsonl");
    assert_eq!(persons_by_track(&log), [(1, 1), (2, 1)].into());
    let keys = |face: &Value| face.as_object().unwrap().len();
    assert_eq!(keys(&faces_of(&log)[0][0]) + 1, keys(&faces_of(&log)[14][0]), "a number is all that it adds");
    let arrivals = events.iter().filter(|event| event["type"] == "arrive");
    assert_eq!(arrivals.map(|event| [&event["id"], &event["person"]]).collect::<Vec<_>>(), [[1, 1], [2, 1]]);

    run("--replay log.jsonl --log log.csv");
    assert!(scratch.read("log.csv").contains(",yaw,pitch,person,followed,started,live,unlogged\n"));
    assert_eq!(faces_of(&run("--replay log.csv --log -")), faces_of(&log));
    scratch.run("report log.csv --leave-after 1 --output people.csv").succeeds();
    let table = scratch.read("people.csv");
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!((rows.len(), &rows[1][..3], rows[1][5]), (2, &["1", "1 2", "0.0"][..], "2"), "{table}");
    assert!(!run("--log - --frames 15").contains("person"));
}

#[test]
fn a_face_is_drawn_in_its_persons_colour() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "frame,id,cx,cy,size,person\n0,1,160,120,100,3\n");
    scratch.run("run demo --headless --frames 1 --size 320x240 --replay log.csv --output out.png").succeeds();
    let [red, green, blue] = scratch.picture("out.png")[(110, 120)].0;
    assert_eq!(u32::from_be_bytes([0, red, green, blue]), faceswarm_sinks::overlay::track_colour(Some(3)));
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn three_people_are_three_persons_through_three_blackouts() {
    let blackouts = "drawbox=t=fill:c=black:enable='between(t,3,6)+between(t,9,12)+between(t,16,19)'";
    let video = data("video/three-people.avi");
    let line = format!(
        "ffmpeg -v error -i {} -vf \"{blackouts}\" -f yuv4mpegpipe - | faceswarm run - --headless --people --log -",
        video.display()
    );
    let persons = persons_by_track(&Scratch::new().shell(&line).succeeds().stdout);
    assert!(persons.len() >= 10 && persons.values().max() == Some(&3), "{persons:?}");
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn five_people_who_each_come_twice_at_different_yaws_are_five_persons() {
    let scratch = Scratch::new();
    let visit = |name: String| {
        let photo = image::open(data(&format!("test/poses/images/person0{name}.jpg"))).unwrap().into_rgb8();
        [vec![photo; 15], vec![image::RgbImage::new(384, 288); 20]].concat()
    };
    let names = ["146+0+0", "148+0+30"]
        .into_iter()
        .flat_map(|pose| (1..=5).map(move |person| format!("{person}{pose}")));
    for (number, picture) in names.flat_map(visit).enumerate() {
        scratch.save(&format!("frames/{number}.bmp"), &picture);
    }
    let log = scratch.run("run frames --fps 10 --headless --people --log -").succeeds().stdout;
    assert_eq!(persons_by_track(&log).into_values().collect::<Vec<_>>(), [1, 2, 3, 4, 5, 1, 2, 3, 4, 5]);
}
