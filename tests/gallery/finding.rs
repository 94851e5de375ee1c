//! `gallery find` and `gallery list`.

use std::fs;

use faceswarm::Pose;
use image::{RgbImage, imageops};
use serde_json::{Value, json};

use crate::common::{Run, Stage, data, records};
use crate::folder::{TestFolder, couple_photo, photo};
use crate::server::Server;

fn find(folder: &TestFolder, arguments: &[&str]) -> Vec<Value> {
    records(&folder.gallery(&["find", "--json"]).args(arguments).succeeds().stdout)
}

fn matches(finding: &Value) -> &[Value] {
    finding["matches"].as_array().unwrap()
}

#[test]
fn each_face_in_a_photo_gets_its_own_person_first_and_nothing_is_stored() {
    let folder = TestFolder::with_couple();
    couple_photo().save(folder.path("group.png")).unwrap();
    let before = folder.bytes();
    let findings = find(&folder, &["group.png", "--top", "5"]);
    assert_eq!(findings.len(), 2);
    for (character, finding) in findings.iter().enumerate() {
        assert!(finding["query"] == "group.png" && finding["cx"].is_f64() && finding["cy"].is_f64());
        let is_them = |it: &Value| (it["face"].as_u64().unwrap() as usize - 1) % 2 == character;
        let verdicts: Vec<_> = matches(finding).iter().map(|it| (is_them(it), it["same"] == true)).collect();
        assert_eq!(verdicts, [true, true, true, false, false].map(|it| (it, it)), "{finding}");
        assert!(matches(finding).is_sorted_by(|a, b| a["similarity"].as_f64() >= b["similarity"].as_f64()));
    }
    assert_eq!(folder.bytes(), before);

    let piped = folder
        .gallery(&["find", "-", "--top", "1"])
        .stdin(fs::File::open(folder.path("photos/4.png")).unwrap())
        .succeeds();
    let line = format!("1.00  same       face 5       {}\n", folder.path("photos/4.png").display());
    assert!(piped.stdout.ends_with(&line) && piped.stderr.contains("raise --top"), "{piped:?}");
}

/// The faces that each finding calls the same.
fn same(findings: &[Value]) -> Vec<Vec<&Value>> {
    let of =
        |finding| matches(finding).iter().filter(|it| it["same"] == true).map(|it| &it["face"]).collect();
    findings.iter().map(of).collect()
}

#[test]
fn two_faces_in_one_photo_are_never_one_person_but_two_on_separate_pages_may_be() {
    let (folder, mut twins) = (TestFolder::new(), RgbImage::new(320, 160));
    for take in 0..2 {
        imageops::replace(&mut twins, &photo(0, take), 160 * take as i64, 0);
        photo(0, take).save(folder.path(format!("{take}.tif"))).unwrap();
    }
    twins.save(folder.path("twins.png")).unwrap();
    folder.gallery(&["add", "twins.png"]).succeeds();
    let twin: Vec<i64> = folder.column("SELECT id FROM faces ORDER BY cx");
    assert_eq!(json!(same(&find(&folder, &["0.tif", "1.tif"]))), json!([[twin[0]], [twin[1]]]));

    std::process::Command::new("tiffcp")
        .args(["0.tif", "1.tif", "pages.tif"])
        .current_dir(folder.path(""))
        .succeeds();
    folder.gallery(&["add", "pages.tif"]).succeeds();
    assert_eq!(same(&find(&folder, &["0.tif"]))[0].len(), 3);
    // Each page is one of the twins, and so not the other.
    assert!(same(&find(&folder, &["twins.png"])).iter().all(|faces| faces.len() == 2));
    let appearances = Server::start(&folder, &[]).get(&format!("similar/{}", twin[0]))["appearances"].take();
    assert!(appearances[0]["face"] == 3 && appearances[1].is_null(), "{appearances}");
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn each_of_29_people_in_a_photo_is_only_themselves() {
    let (folder, group) = (TestFolder::new(), data("formats/group-of-29.jpg"));
    folder.gallery(&["add"]).arg(&group).succeeds();
    let findings = find(&folder, &[group.to_str().unwrap()]);
    assert_eq!(same(&findings).iter().map(Vec::len).collect::<Vec<_>>(), [1; 29]);
}

#[test]
fn compare_and_the_page_take_a_photo_to_mean_the_same_face() {
    let folder = TestFolder::with_couple();
    // A large face that is off the middle of a wide photo, and a small one in it.
    let poses = [(480.0, 60.0), (-999.0, 9.0), (680.0, 125.0)].map(|(cx, size)| Pose {
        cx,
        cy: 110.0,
        size,
        roll: 0.0,
    });
    let levels = imageops::grayscale(&Stage::new(960, 220).picture(&poses));
    // A format that is text, which is what the test's client sends.
    let two: String =
        levels.iter().fold("P2 960 220 255\n".into(), |text, level| text + &format!("{level}\n"));
    fs::write(folder.path("two.pgm"), &two).unwrap();
    let compared = folder.faceswarm().args(["compare", "two.pgm", "photos/1.png", "--json"]).succeeds();
    assert_eq!(records(&compared.stdout)[0]["same"], true);
    let reply: Value = serde_json::from_slice(&Server::start(&folder, &[]).ask("find", &two).body).unwrap();
    let first = &reply["faces"][0]["appearances"][0]["file"];
    assert!(first.as_str().unwrap().ends_with("photos/1.png"), "{first}");
}

#[test]
fn an_unclear_face_is_never_called_the_same() {
    let folder = TestFolder::with_gallery(3);
    let small = imageops::thumbnail(&photo(0, 0), 54, 54);
    small.save(folder.path("small.png")).unwrap();
    let asked = folder.gallery(&["find", "small.png", "--json", "--min-face", "18"]).succeeds();
    assert!(asked.stderr.contains("only lookalikes"), "{asked:?}");
    assert!(matches(&records(&asked.stdout)[0]).iter().all(|it| it["same"] == false));

    folder.gallery(&["add", "small.png", "--min-face", "18"]).succeeds();
    let reliable = || folder.column::<bool>("SELECT reliable FROM faces ORDER BY id");
    assert_eq!(reliable(), [true, true, true, false]);
    // Its crop is enlarged, and must not pass for a clear face when it is described again.
    folder.database().execute_batch("UPDATE weights SET fingerprint = 'other'").unwrap();
    let found = find(&folder, &["photos/0.png"]);
    let same = matches(&found[0]).iter().filter(|it| it["same"] == true);
    assert_eq!(same.map(|it| &it["face"]).collect::<Vec<_>>(), [1]);
    assert_eq!(reliable(), [true, true, true, false]);
}

#[test]
fn a_bad_photo_is_named_and_the_rest_are_looked_for() {
    let folder = TestFolder::with_gallery(2);
    fs::write(folder.path("broken.jpg"), "words").unwrap();
    RgbImage::new(90, 60).save(folder.path("blank.png")).unwrap();
    let asked =
        folder.gallery(&["find", "--json", "broken.jpg", "gone.jpg", "photos"]).fails(1, "broken.jpg");
    assert!(asked.stderr.contains("gone.jpg") && records(&asked.stdout).len() == 2, "{asked:?}");
    let faceless = folder.gallery(&["find", "blank.png"]).succeeds();
    assert!(faceless.stdout.is_empty() && faceless.stderr.contains("no face found in blank.png"));
    folder.gallery(&["find", "blank.png", "--top", "0"]).fails(2, "--top");
    folder.gallery(&["find", "blank.png", "--gallery", "none"]).fails(1, "there is no gallery at none");

    folder.gallery(&["forget", "photos"]).succeeds();
    assert!(folder.gallery(&["find", "photos/0.png"]).succeeds().stderr.contains("has no faces yet"));
}

#[test]
fn the_list_has_each_source_and_what_became_of_it() {
    let folder = TestFolder::with_gallery(3);
    folder
        .faceswarm()
        .args(["run", "demo", "--headless", "--frames", "9", "--gallery", "faceswarm.gallery"])
        .succeeds();
    fs::remove_file(folder.path("photos/1.png")).unwrap();
    fs::write(folder.path("photos/2.png"), "words").unwrap();
    folder.gallery(&["forget", "--face", "1"]).succeeds();
    let sources = records(&folder.gallery(&["list", "--json"]).succeeds().stdout);
    assert_eq!(
        sources[0],
        json!({"type": "source", "file": folder.path("photos/0.png"), "faces": 0, "state": "ok"})
    );
    let states: Vec<_> = sources.iter().map(|source| json!([source["state"], source["faces"]])).collect();
    assert_eq!(json!(states), json!([["ok", 0], ["missing", 1], ["changed", 1], ["live", 3]]));

    let faces = records(&folder.gallery(&["list", "--faces", "--json"]).succeeds().stdout);
    assert!(
        faces.len() == 5 && faces[0]["face"] == 2 && faces[0]["time"].is_null() && faces[4]["time"].is_f64()
    );
    folder.database().execute_batch("UPDATE sources SET name = x'610a1b5b33316d' WHERE id = 2").unwrap();
    let table = folder.gallery(&["list"]).succeeds().stdout;
    assert!(table.lines().count() == 5 && table.contains("      1  missing      a  [31m\n"), "{table}");
}
