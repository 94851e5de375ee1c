use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use image::RgbImage;

use crate::common::{Outcome, Run, ffmpeg, wait_until};
use crate::folder::{TestFolder, photo};

fn has_a_face(folder: &TestFolder) -> bool {
    folder.path("faceswarm.gallery").exists()
        && folder.database().query_row("SELECT 1 FROM faces", [], |_| Ok(())).is_ok()
}

#[test]
fn only_new_and_changed_files_are_added_again() {
    let folder = TestFolder::with_gallery(3);
    photo(0, 9).save(folder.path("photos/new.png")).unwrap();
    photo(0, 8).save(folder.path("photos/1.png")).unwrap();
    let said = folder.gallery(&["add", "photos", "./photos/new.png"]).succeeds().stderr;
    assert!(said.contains("added 2 faces from 2 files, 2 already in the gallery"), "{said}");
    assert_eq!(folder.files(), ["0.png", "2.png", "1.png", "new.png"]);
    assert_eq!(folder.column::<usize>("SELECT count(*) FROM crops"), [4]);
}

#[test]
fn a_bad_file_is_named_and_the_rest_are_added() {
    let folder = TestFolder::new();
    folder.draw_photos(2);
    RgbImage::new(90, 60).save(folder.path("photos/blank.png")).unwrap();
    for name in ["broken.jpg", "broken.mp4", "notes.txt"] {
        fs::write(folder.path("photos").join(name), name).unwrap();
    }
    let said = folder.gallery(&["add", "photos", "gone.jpg"]).fails(1, "3 unreadable").stderr;
    for words in ["no face found in photos/blank.png", "broken.jpg", "broken.mp4", "gone.jpg"] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(folder.files(), ["0.png", "1.png"]);
    folder.gallery(&["add", "photos/blank.png"]).succeeds();
}

#[test]
fn every_page_of_a_file_is_added_and_the_rest_of_an_animation_is_named() {
    let folder = TestFolder::new();
    for character in 0..2 {
        photo(character, 0).save(folder.path(format!("{character}.tif"))).unwrap();
    }
    Command::new("tiffcp").args(["0.tif", "1.tif", "pages.tif"]).current_dir(folder.path("")).succeeds();
    ffmpeg(&folder.path(""), ["-i", "%d.tif", "moving.gif"]);
    let said = folder.gallery(&["add", "pages.tif", "moving.gif"]).succeeds().stderr;
    assert_eq!(folder.files(), ["pages.tif", "pages.tif", "moving.gif"]);
    assert!(said.contains("moving.gif is animated"), "{said}");
}

#[test]
fn a_video_gives_one_face_for_each_track_however_it_is_added() {
    let folder = TestFolder::new();
    folder.draw_video(45);
    for _ in 0..2 {
        folder
            .faceswarm()
            .args(["run", "clip.y4m", "--headless", "--gallery", "faceswarm.gallery"])
            .succeeds();
    }
    let live: Vec<f64> = folder.column("SELECT time FROM faces ORDER BY id");
    assert!(live.len() == 3 && live.iter().all(|time| (0.0..1.5).contains(time)), "{live:?}");
    for _ in 0..2 {
        folder.gallery(&["add", "clip.y4m"]).succeeds();
        assert_eq!(folder.column::<f64>("SELECT time FROM faces ORDER BY id"), live);
    }
}

#[test]
fn adds_of_one_video_at_once_all_succeed_and_store_each_face_once() {
    let folder = TestFolder::new();
    folder.draw_video(30);
    folder.draw_photos(2);
    let start = |_| folder.gallery(&["add", "clip.y4m", "photos"]).stderr(Stdio::piped()).spawn().unwrap();
    for adding in [0; 3].map(start) {
        let outcome = Outcome::from(adding.wait_with_output().unwrap());
        assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
    }
    assert_eq!(folder.files(), ["0.png", "1.png", "clip.y4m", "clip.y4m", "clip.y4m"]);
    assert_eq!(folder.column::<bool>("SELECT complete FROM sources"), [true; 3]);
}

#[test]
fn nothing_is_stored_unless_asked_for() {
    let folder = TestFolder::new();
    folder.faceswarm().args(["run", "demo", "--headless", "--frames", "20"]).succeeds();
    folder.gallery(&["serve"]).fails(1, "make one with `faceswarm gallery add`");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}

#[test]
fn a_killed_add_keeps_what_it_committed_and_the_next_finishes_the_job() {
    let folder = TestFolder::new();
    folder.draw_photos(1);
    let first = fs::read(folder.path("photos/0.png")).unwrap();
    for copy in 1..600u16 {
        // Bytes past the picture's end make it another file.
        fs::write(folder.path(format!("photos/{copy}.png")), [&first[..], &copy.to_le_bytes()].concat())
            .unwrap();
    }
    let mut adding = folder.gallery(&["add", "photos"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the first commit", || has_a_face(&folder));
    adding.kill().unwrap();
    adding.wait().unwrap();
    let kept = folder.faces();
    assert_eq!(folder.column::<String>("PRAGMA integrity_check"), ["ok"]);
    let said = folder.gallery(&["add", "photos"]).succeeds().stderr;
    assert!(kept >= 64 && said.contains(&format!("{kept} already")), "{kept}: {said}");
    assert_eq!(folder.faces(), 600);
}

#[test]
fn a_killed_run_keeps_the_faces_that_were_still_in_view() {
    let folder = TestFolder::new();
    let arguments = ["run", "demo", "--headless", "--frames", "9999999", "--gallery", "faceswarm.gallery"];
    let mut running =
        folder.faceswarm().args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("three faces", || has_a_face(&folder) && folder.faces() >= 3);
    running.kill().unwrap();
    running.wait().unwrap();
    let name = folder.files().remove(0);
    assert!(name.starts_with("demo, "), "{name}");
    folder.gallery(&["forget", &name]).succeeds();
    assert_eq!(folder.faces(), 0);
}

#[test]
fn a_gallery_is_one_file_that_only_its_owner_reads() {
    let folder = TestFolder::with_gallery(1);
    assert_eq!(folder.path("faceswarm.gallery").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[test]
fn a_file_that_is_not_a_gallery_is_refused_and_left_alone() {
    let folder = TestFolder::with_gallery(1);
    folder.database().execute_batch("PRAGMA user_version = 4").unwrap();
    rusqlite::Connection::open(folder.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE faces (x)")
        .unwrap();
    fs::write(folder.path("one-byte"), "x").unwrap();
    let foreign = "is not a faceswarm gallery";
    for (name, words) in [
        ("photos/0.png", foreign),
        ("other.db", foreign),
        ("one-byte", foreign),
        ("faceswarm.gallery", "format 4"),
    ] {
        let before = fs::read(folder.path(name)).unwrap();
        for command in
            [&["add", "photos"][..], &["serve"], &["list"], &["find", "photos"], &["forget", "--face", "1"]]
        {
            folder.gallery(command).args(["--gallery", name]).fails(1, words);
        }
        folder
            .faceswarm()
            .args(["run", "demo", "--headless", "--frames", "1", "--gallery", name])
            .fails(1, words);
        assert_eq!(fs::read(folder.path(name)).unwrap(), before);
    }
    folder.gallery(&["add", "photos", "--gallery", "photos"]).fails(1, foreign);
}
