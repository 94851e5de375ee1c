//! Copies of a person's photos, and names traded with `exiftool` through XMP.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::common::Run;
use crate::folder::{TestFolder, couple_photo, photo};

fn exiftool(folder: &TestFolder, arguments: &[&str]) -> String {
    Command::new("exiftool").current_dir(folder.path("")).args(arguments).succeeds().stdout
}

fn tag(folder: &TestFolder, file: &str, name: &str, cx: f32) {
    let area = format!("{{X={cx},Y=0.48,W=0.25,H=0.55,Unit=normalized}}");
    let regions = format!("-XMP-mwg-rs:RegionInfo={{RegionList=[{{Name={name},Type=Face,Area={area}}}]}}");
    exiftool(folder, &["-overwrite_original", "-XMP-dc:Title=Summer", &regions, file]);
}

fn listing(folder: &TestFolder, name: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path(name)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_persons_photos_are_copied_once_and_replace_nothing() {
    let folder = TestFolder::with_couple();
    fs::create_dir(folder.path("photos/more")).unwrap();
    photo(0, 9).save(folder.path("photos/more/0.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    folder.gallery(&["name", "1", "../Ann"]).succeeds();
    let export = || folder.gallery(&["export", "../ann", "--output", "out"]);
    assert!(export().succeeds().stderr.contains("files copied: 4"));
    assert!(export().succeeds().stderr.contains("there already: 4"));
    assert_eq!(listing(&folder, "out"), ["0 (2).png", "0.png", "2.png", "4.png"]);
    let facts = |name| {
        (fs::read(folder.path(name)).unwrap(), folder.path(name).metadata().unwrap().modified().unwrap())
    };
    assert_eq!(facts("out/0 (2).png"), facts("photos/more/0.png"));

    photo(2, 0).save(folder.path("photos/2.png")).unwrap();
    folder.gallery(&["export", "1", "--output", "again"]).fails(1, "2.png has moved or changed");
    assert_eq!(listing(&folder, "again"), ["0 (2).png", "0.png", "4.png"]);
    folder.gallery(&["export", "2", "--xmp"]).fails(1, "person 2 has no name");
    folder.gallery(&["export", "--output", "out"]).fails(2, "PERSON");
}

#[test]
fn sidecars_name_the_confirmed_faces_and_keep_what_they_held() {
    let folder = TestFolder::new();
    couple_photo().save(folder.path("both.jpg")).unwrap();
    tag(&folder, "both.jpg.xmp", "Al", 0.75);
    let original = fs::read(folder.path("both.jpg")).unwrap();
    folder.gallery(&["add", "both.jpg"]).succeeds();
    let (name, unnamed) =
        ("Zoë <b> & \"Co\"", folder.column::<i64>("SELECT id FROM people WHERE name ISNULL")[0]);
    folder.gallery(&["name", &unnamed.to_string(), name]).succeeds();
    photo(0, 1).save(folder.path("later.png")).unwrap();
    folder.gallery(&["add", "later.png"]).succeeds();

    assert!(
        folder.gallery(&["export", "--xmp"]).succeeds().stderr.contains("unconfirmed faces left unnamed: 1")
    );
    let read: Value = serde_json::from_str(&exiftool(&folder, &["-j", "-struct", "both.jpg.xmp"])).unwrap();
    let regions = read[0]["RegionInfo"]["RegionList"].as_array().unwrap();
    assert!(read[0]["Title"] == "Summer" && regions.len() == 2 && regions[0]["Name"] == "Al", "{read}");
    let is_near =
        |field: &str, wanted: f64| (regions[1]["Area"][field].as_f64().unwrap() - wanted).abs() < 0.04;
    assert!(
        regions[1]["Name"] == name && is_near("X", 0.25) && is_near("Y", 0.5) && is_near("W", 0.25),
        "{read}"
    );
    assert!(fs::read(folder.path("both.jpg")).unwrap() == original && !folder.path("later.png.xmp").exists());
    assert!(folder.gallery(&["export", "--xmp"]).succeeds().stderr.contains("up to date already: 1"));
}

#[test]
fn names_come_from_a_file_or_a_later_sidecar_and_never_overrule_the_user() {
    let folder = TestFolder::with_couple();
    couple_photo().save(folder.path("photos/both.jpg")).unwrap();
    tag(&folder, "photos/both.jpg", "Ann", 0.25);
    let add = || folder.gallery(&["add", "photos"]);
    assert!(add().succeeds().stderr.contains("1 named from XMP regions"));
    assert_eq!(folder.people(), ["Ann: 0? 2? 4? both", "2: 1? 3? 5? both?"]);

    folder.gallery(&["reject", "Ann", "3"]).succeeds();
    for (file, name, cx) in [("1", "Al", 0.5), ("2", "Ann", 0.5), ("0", "007", 0.5), ("4", "Nobody", 0.05)] {
        tag(&folder, &format!("photos/{file}.xmp"), name, cx);
    }
    assert!(add().succeeds().stderr.contains("4.png names \"Nobody\", but no face was found there"));
    let people = folder.people();
    assert!(people[..2] == ["Al: 1 3? 5? both?", "Ann: 0? 4? both"] && people.len() == 3, "{people:?}");

    fs::write(
        folder.path("photos/0.xmp"),
        "<x:xmpmeta mwg-rs:Regions http://www.metadataworkinggroup.com/schemas/regions/",
    )
    .unwrap();
    add().fails(1, "cannot take the names in");
}

#[test]
fn our_own_sidecars_undo_nothing_and_a_name_that_changes_in_one_is_taken_or_left_alone() {
    let folder = TestFolder::with_couple();
    let run = |commands: &str| {
        for command in commands.split("; ") {
            folder.gallery(&command.split(' ').collect::<Vec<_>>()).succeeds();
        }
    };
    run("name 1 Ann; export --xmp; reject Ann 5; name Ann Annie");
    exiftool(&folder, &["-overwrite_original", "-Rating=3", "photos/4.png.xmp", "photos/2.png.xmp"]);
    photo(2, 9).save(folder.path("photos/0.png")).unwrap();
    run("add photos");
    assert_eq!(folder.people(), ["2: 0? 1? 3? 5?", "Annie: 2", "3: 4?"]);

    tag(&folder, "photos/2.png.xmp", "Beth", 0.5);
    folder.gallery(&["export", "--xmp"]).fails(1, "\"Beth\" for \"Annie\"");
    run("name Annie Ann; add photos");
    assert_eq!(folder.people()[1], "Beth: 2");

    fs::create_dir(folder.path("backup")).unwrap();
    fs::copy(folder.path("photos/1.png"), folder.path("backup/1.png")).unwrap();
    tag(&folder, "backup/1.png.xmp", "Al", 0.5);
    run("add backup");
    assert_eq!(folder.people()[0], "Al: 0? 1 3? 5?");
}
