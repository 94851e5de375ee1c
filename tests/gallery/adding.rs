use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use image::RgbImage;

use crate::common::{Run, Stage, demo_poses, write_y4m};
use crate::studio::{Studio, photo, wait_until};

fn film(studio: &Studio, frames: u32) {
    let stage = Stage::new(320, 240);
    let pictures = (0..frames).map(|frame| stage.picture(&demo_poses(320, 240, f64::from(frame) / 30.0)));
    write_y4m(&studio.path("clip.y4m"), pictures);
}

fn has_a_face(studio: &Studio) -> bool {
    studio.path("faceswarm.gallery").exists()
        && studio.database().query_row("SELECT 1 FROM faces", [], |_| Ok(())).is_ok()
}

#[test]
fn only_new_and_changed_files_are_added_again() {
    let studio = Studio::with_gallery(3);
    photo(0, 9).save(studio.path("photos/new.png")).unwrap();
    photo(0, 8).save(studio.path("photos/1.png")).unwrap();
    let said = studio.gallery(&["add", "photos", "./photos/new.png"]).succeeds().stderr;
    assert!(said.contains("added 2 faces from 2 files, 2 already in the gallery"), "{said}");
    assert_eq!(studio.files(), ["0.png", "2.png", "1.png", "new.png"]);
    assert_eq!(studio.column::<usize>("SELECT count(*) FROM crops"), [4]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_added() {
    let studio = Studio::new();
    studio.shoot(2);
    RgbImage::new(90, 60).save(studio.path("photos/blank.png")).unwrap();
    for name in ["broken.jpg", "broken.mp4", "notes.txt"] {
        fs::write(studio.path("photos").join(name), "words").unwrap();
    }
    let said = studio.gallery(&["add", "photos", "gone.jpg"]).fails(1, "3 unreadable").stderr;
    for words in ["no face found in photos/blank.png", "broken.jpg", "broken.mp4", "gone.jpg"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(studio.files(), ["0.png", "1.png"]);
    studio.gallery(&["add", "photos/blank.png"]).succeeds();
}

#[test]
fn a_video_gives_one_face_for_each_track_however_it_is_added() {
    let studio = Studio::new();
    film(&studio, 45);
    for _ in 0..2 {
        studio
            .faceswarm()
            .args(["run", "clip.y4m", "--headless", "--gallery", "faceswarm.gallery"])
            .succeeds();
    }
    let live: Vec<f64> = studio.column("SELECT time FROM faces ORDER BY id");
    assert!(live.len() == 3 && live.iter().all(|time| (0.0..1.5).contains(time)), "{live:?}");
    for _ in 0..2 {
        studio.gallery(&["add", "clip.y4m"]).succeeds();
        assert_eq!(studio.column::<f64>("SELECT time FROM faces ORDER BY id"), live);
    }
}

#[test]
fn nothing_is_stored_unless_asked_for() {
    let studio = Studio::new();
    studio.faceswarm().args(["run", "demo", "--headless", "--frames", "20"]).succeeds();
    studio.gallery(&["serve"]).fails(1, "make one with `faceswarm gallery add`");
    assert_eq!(fs::read_dir(studio.path("")).unwrap().count(), 0);
}

#[test]
fn a_killed_add_keeps_what_it_committed_and_the_next_finishes_the_job() {
    let studio = Studio::new();
    studio.shoot(1);
    for copy in 1..600 {
        fs::copy(studio.path("photos/0.png"), studio.path(format!("photos/{copy}.png"))).unwrap();
    }
    let mut adding = studio.gallery(&["add", "photos"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the first commit", || has_a_face(&studio));
    adding.kill().unwrap();
    adding.wait().unwrap();
    let kept = studio.faces();
    assert_eq!(studio.column::<String>("PRAGMA integrity_check"), ["ok"]);
    let said = studio.gallery(&["add", "photos"]).succeeds().stderr;
    assert!(kept >= 64 && said.contains(&format!("{kept} already")), "{kept}: {said}");
    assert_eq!(studio.faces(), 600);
}

#[test]
fn a_killed_run_keeps_the_faces_that_were_still_in_view() {
    let studio = Studio::new();
    let arguments = ["run", "demo", "--headless", "--frames", "9999999", "--gallery", "faceswarm.gallery"];
    let mut running =
        studio.faceswarm().args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("three faces", || has_a_face(&studio) && studio.faces() >= 3);
    running.kill().unwrap();
    running.wait().unwrap();
    let name = studio.files().remove(0);
    assert!(name.starts_with("demo, "), "{name}");
    studio.gallery(&["forget", &name]).succeeds();
    assert_eq!(studio.faces(), 0);
}

#[test]
fn a_gallery_is_one_file_that_only_its_owner_reads() {
    let studio = Studio::with_gallery(1);
    assert_eq!(studio.path("faceswarm.gallery").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(fs::read_dir(studio.path("")).unwrap().count(), 2);
}

#[test]
fn a_file_that_is_not_a_gallery_is_refused_and_left_alone() {
    let studio = Studio::with_gallery(1);
    studio.database().execute_batch("PRAGMA user_version = 2").unwrap();
    rusqlite::Connection::open(studio.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE faces (x)")
        .unwrap();
    fs::write(studio.path("one-byte"), "x").unwrap();
    let foreign = "is not a faceswarm gallery";
    for (name, words) in [
        ("photos/0.png", foreign),
        ("other.db", foreign),
        ("one-byte", foreign),
        ("faceswarm.gallery", "format 2"),
    ] {
        let before = fs::read(studio.path(name)).unwrap();
        for command in [&["add", "photos"][..], &["serve"], &["forget", "--face", "1"]] {
            studio.gallery(command).args(["--gallery", name]).fails(1, words);
        }
        studio
            .faceswarm()
            .args(["run", "demo", "--headless", "--frames", "1", "--gallery", name])
            .fails(1, words);
        assert_eq!(fs::read(studio.path(name)).unwrap(), before);
    }
    studio.gallery(&["add", "photos", "--gallery", "photos"]).fails(1, foreign);
}
