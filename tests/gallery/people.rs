//! People from the command line, and how the user's decisions outlast whatever happens to the files.

use std::fs;

use image::imageops;
use serde_json::json;

use crate::common::{Run, records};
use crate::folder::{TestFolder, couple_photo, photo};
use crate::server::Server;

#[test]
fn everyone_is_listed_the_most_photographed_first() {
    let folder = TestFolder::with_couple();
    couple_photo().save(folder.path("photos/both.png")).unwrap();
    photo(2, 9).save(folder.path("photos/9.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.people(), ["2: 1? 3? 5? 9? both?", "1: 0? 2? 4? both?"]);
    let first = &records(&folder.gallery(&["people", "--json"]).succeeds().stdout)[0];
    let face = json!({"face": 2, "file": folder.path("photos/1.png"), "time": null, "confirmed": false});
    assert_eq!((first.get("name"), &first["faces"][0]), (Some(&json!(null)), &face));
}

#[test]
fn a_name_confirms_the_faces_of_the_moment_and_is_known_however_it_is_typed() {
    let folder = TestFolder::with_couple();
    folder.gallery(&["name", "1", " Zoë  <b>O'Neil"]).succeeds();
    photo(0, 9).save(folder.path("photos/9.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.people()[0], "Zoë <b>O'Neil: 0 2 4 9?");
    folder.gallery(&["name", "ZOE\u{308} <b>o'neil", "Zoë"]).succeeds();
    assert_eq!(folder.people()[0], "Zoë: 0 2 4 9?");
    folder.gallery(&["confirm", "zoë"]).succeeds();
    folder.gallery(&["name", "2", "Al"]).succeeds();

    let before = folder.bytes();
    folder.gallery(&["name", "Al", "zoë"]).fails(1, "someone else is called Zoë; if the two are one person");
    folder.gallery(&["name", "Al", "42"]).fails(1, "taken for a person's number");
    folder.gallery(&["name", "Bo", "Ben"]).fails(1, "nobody has the name or number Bo");
    folder.gallery(&["confirm", "Al", "1", "77"]).fails(1, "there is no face 77");
    folder.gallery(&["merge", "Al", "2"]).fails(1, "two different people");
    assert_eq!(folder.bytes(), before);

    folder.gallery(&["name", "Al", ""]).succeeds();
    folder.gallery(&["name", "2", "zoë"]).succeeds();
    assert_eq!(folder.people(), ["Zoë: 0 1 2 3 4 5 9"]);
}

#[test]
fn a_suggested_face_brings_its_group_and_a_rejected_one_is_not_offered_again() {
    let folder = TestFolder::with_couple();
    let apart = "INSERT INTO people (id) VALUES (3); UPDATE members SET person = 3 WHERE face IN (3, 5)";
    folder.database().execute_batch(apart).unwrap();
    let whole = folder.bytes();
    let suggested = || -> Vec<_> {
        let printed = folder.gallery(&["suggest", "1", "--json"]).succeeds().stdout;
        let mut faces: Vec<_> = records(&printed).iter().map(|it| it["face"].as_i64().unwrap()).collect();
        faces.retain(|face| face % 2 == 1);
        faces.sort_unstable();
        faces
    };
    assert_eq!(suggested(), [3, 5]);
    folder.gallery(&["confirm", "1", "3"]).succeeds();
    assert_eq!(folder.people()[0], "1: 0 2 4?");

    fs::write(folder.path("faceswarm.gallery"), whole).unwrap();
    folder.gallery(&["reject", "1", "5"]).succeeds();
    assert!(suggested().is_empty());
    folder.gallery(&["confirm", "1", "3"]).succeeds();
    assert_eq!(folder.people()[1..], ["1: 0 2", "3: 4?"]);
    folder.gallery(&["reject", "3", "5"]).fails(1, "no face and no name");
}

/// Ann has a face that does not look like her and lacks one that does, and someone else is hidden.
fn decided() -> (TestFolder, Vec<String>) {
    let folder = TestFolder::with_couple();
    for decision in ["name 1 Ann", "reject Ann 5", "hide 2", "confirm Ann 2"] {
        folder.gallery(&decision.split(' ').collect::<Vec<_>>()).succeeds();
    }
    let people = folder.people();
    assert_eq!(people, ["Ann: 0 1 2", "3: 4?"]);
    (folder, people)
}

#[test]
fn decisions_outlast_edits_moves_and_new_weights() {
    let (folder, _) = decided();
    let hidden =
        || records(&folder.gallery(&["people", "--hidden", "--json"]).succeeds().stdout)[0]["faces"].clone();
    let assert_stand = |after: &str, place: &str| {
        folder.gallery(&["add", place]).succeeds();
        let people = folder.people();
        assert!(
            people.len() == 2 && people[0] == "Ann: 0 1 2" && people[1].ends_with(": 4?"),
            "{after}: {people:?}"
        );
        assert_eq!(hidden().as_array().unwrap().len(), 2, "{after}");
    };
    let edit = |change: &dyn Fn(&std::path::Path)| {
        (0..6).for_each(|take| change(&folder.path(format!("photos/{take}.png"))))
    };
    edit(&|path| fs::write(path, [fs::read(path).unwrap(), b"five stars".into()].concat()).unwrap());
    assert_stand("new metadata", "photos");
    edit(&|path| {
        imageops::rotate90(&image::open(path).unwrap().crop_imm(9, 4, 148, 150).brighten(15))
            .save(path)
            .unwrap()
    });
    assert_stand("a crop and a turn", "photos");
    fs::rename(folder.path("photos"), folder.path("moved")).unwrap();
    assert_stand("a move", "moved");
    folder.database().execute_batch("UPDATE weights SET fingerprint = 'other'").unwrap();
    assert_stand("new weights", "moved");
}

#[test]
fn decisions_reach_a_file_that_is_edited_and_renamed_at_once() {
    let (folder, _) = decided();
    for (take, name) in [(1, "a"), (4, "b")] {
        let old = folder.path(format!("photos/{take}.png"));
        image::open(&old).unwrap().brighten(8).save(folder.path(format!("photos/{name}.png"))).unwrap();
        fs::remove_file(old).unwrap();
    }
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.people(), ["Ann: 0 1 2 a", "3: 4? b?"]);
}

#[test]
fn a_stranger_whose_photo_takes_a_files_name_does_not_take_its_person() {
    let folder = TestFolder::with_couple();
    folder.gallery(&["name", "1", "Ann"]).succeeds();
    photo(2, 0).save(folder.path("photos/0.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.people(), ["2: 0? 1? 3? 5?", "Ann: 2 4"]);
}

#[test]
fn decisions_find_a_file_again_after_its_name_was_reused_or_it_was_moved_and_retagged() {
    let (folder, _) = decided();
    fs::create_dir(folder.path("archive")).unwrap();
    for take in [1, 4] {
        let name = folder.path(format!("photos/{take}.png"));
        fs::rename(&name, folder.path(format!("archive/{take}.png"))).unwrap();
        image::RgbImage::new(90 + take, 60).save(name).unwrap();
    }
    let retagged = [fs::read(folder.path("photos/2.png")).unwrap(), b"five stars".into()].concat();
    fs::write(folder.path("archive/a.png"), retagged).unwrap();
    fs::remove_file(folder.path("photos/2.png")).unwrap();
    for place in ["photos", "archive"] {
        folder.gallery(&["add", place]).succeeds();
    }
    let people = folder.people();
    assert!(people.len() == 2 && people[0] == "Ann: 1 a 0" && people[1].ends_with(": 4?"), "{people:?}");
}

#[test]
fn only_the_faces_that_the_user_spoke_of_are_confirmed() {
    let folder = TestFolder::with_couple();
    Server::start(&folder, &[]).post("name", json!({"person": 1, "name": "Ann", "seen": 3}));
    assert_eq!(folder.people()[0], "Ann: 0 2 4?");
    for decision in ["confirm 2", "confirm Ann 2"] {
        folder.gallery(&decision.split(' ').collect::<Vec<_>>()).succeeds();
    }
    assert_eq!(folder.people(), ["Ann: 0 1 2 3? 4? 5?"]);
}

#[test]
fn a_merge_does_not_bring_back_a_rejected_face_that_had_drifted_to_the_other() {
    let folder = TestFolder::with_couple();
    for decision in ["name 1 Ann", "reject Ann 5"] {
        folder.gallery(&decision.split(' ').collect::<Vec<_>>()).succeeds();
    }
    folder.database().execute_batch("UPDATE members SET person = 2 WHERE face = 5").unwrap();
    folder.gallery(&["merge", "Ann", "2"]).succeeds();
    assert_eq!(folder.people()[0], "Ann: 0 1 2 3 5");
}

#[test]
fn a_name_outlasts_a_second_pass_over_its_video() {
    let folder = TestFolder::new();
    folder.draw_video(30);
    let run = ["run", "clip.y4m", "--headless", "--frames", "8", "--gallery", "faceswarm.gallery"];
    folder.faceswarm().args(run).succeeds();
    folder.gallery(&["name", "1", "Ann"]).succeeds();
    folder.gallery(&["add", "clip.y4m"]).succeeds();
    assert_eq!(folder.column::<i64>("SELECT min(id) > 3 FROM faces"), [1]);
    assert_eq!(folder.people()[0], "Ann: clip");
}

#[test]
fn forgetting_a_person_leaves_nothing_of_them() {
    let folder = TestFolder::with_couple();
    folder.gallery(&["name", "1", "Wilhelmina"]).succeeds();
    folder.gallery(&["name", "2", "Bartholomew"]).succeeds();
    let theirs = "SELECT identity FROM faces WHERE id % 2 UNION ALL SELECT substr(jpeg, -90) FROM crops WHERE face % 2";
    let mut traces: Vec<Vec<u8>> = folder.column(theirs);
    traces.push(b"ilhelmina".into());
    let holds = |trace: &[u8]| folder.bytes().windows(trace.len()).any(|part| part == trace);
    assert!(traces.iter().all(|trace| holds(trace)));
    folder.gallery(&["forget", "--person", "wilhelmina", "--person", "Bo"]).fails(1, "nothing was removed");
    folder.gallery(&["forget", "--person", "wilhelmina"]).succeeds();
    assert!(!traces.iter().any(|trace| holds(trace)));
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.people(), ["Bartholomew: 1 3 5"]);
    folder.gallery(&["forget", "photos"]).succeeds();
    assert!(!holds(b"artholomew"));
}

#[test]
fn add_passes_over_thumbnails_marked_folders_and_what_is_excluded() {
    let folder = TestFolder::new();
    let names = [
        "a/@eaDir/x.jpg/0",
        "a/chat/deep/1",
        "a/Trip [2019]/2",
        "a/b/Prive\u{301}/3",
        "a/4-Scan",
        "a/b/c/5",
        "a/c/6",
    ];
    for (take, name) in names.iter().enumerate() {
        let path = folder.path(format!("{name}.png"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        photo(0, take).save(path).unwrap();
    }
    fs::write(folder.path("a/chat/.nomedia"), "").unwrap();
    let excluded = ["Trip [2019]", "PRIVÉ/", "*-scan.PNG", "./a/b/c"].map(|pattern| ["--exclude", pattern]);
    folder.gallery(&["add", "a"]).args(excluded.concat()).succeeds();
    let named = ["add", "a/@eaDir", "a/chat", "a/b/Prive\u{301}/3.png"];
    assert_eq!(
        folder.gallery(&named).args(excluded[1]).succeeds().stderr.matches("is passed over").count(),
        3
    );
    assert_eq!(folder.files(), ["6.png"]);
}

#[test]
fn a_gallery_remembers_its_identity_model_and_never_mixes_two() {
    let (folder, people) = decided();
    let mut weights = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/models/identity.safetensors")).unwrap();
    *weights.last_mut().unwrap() ^= 1;
    fs::write(folder.path("other.safetensors"), weights).unwrap();
    let (other, find) = (["--identity-model", "other.safetensors"], ["find", "photos/0.png"]);
    folder.gallery(&find).args(other).fails(1, "knows people by the built-in identity model");
    assert!(
        folder.gallery(&["add", "photos"]).args(other).succeeds().stderr.contains("describing its 6 faces")
    );
    assert!(!folder.gallery(&find).succeeds().stderr.contains("describing"));

    fs::rename(folder.path("other.safetensors"), folder.path("moved.safetensors")).unwrap();
    folder.gallery(&find).fails(1, "other.safetensors, which cannot be used");
    assert_eq!(folder.people()[0], people[0]);
    folder.gallery(&find).args(["--identity-model", "moved.safetensors"]).succeeds();
    folder.gallery(&find).succeeds();
    folder.gallery(&find).args(["--identity-model", "default"]).fails(1, "cannot be compared");
    folder.gallery(&["add", "photos", "--identity-model", "default"]).succeeds();
    assert_eq!(folder.column::<i64>("SELECT count(*) FROM identity_model"), [0]);
}
