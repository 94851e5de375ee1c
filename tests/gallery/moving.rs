//! Files that are moved, renamed, copied or touched.

use std::fs;
use std::time::SystemTime;

use crate::common::Run;
use crate::folder::{TestFolder, photo};

fn rename(folder: &TestFolder, from: &str, to: &str) {
    fs::rename(folder.path(from), folder.path(to)).unwrap();
}

fn ids(folder: &TestFolder) -> Vec<i64> {
    folder.column("SELECT id FROM faces ORDER BY id")
}

#[test]
fn a_moved_file_keeps_its_faces_and_what_was_forgotten_of_it() {
    let folder = TestFolder::with_gallery(3);
    folder.gallery(&["forget", "--face", "2"]).succeeds();
    rename(&folder, "photos", "moved");
    // As a move between disks may do, this gives it a new time of change.
    fs::copy(folder.path("moved/0.png"), folder.path("moved/ann.png")).unwrap();
    fs::remove_file(folder.path("moved/0.png")).unwrap();
    let said = folder.gallery(&["add", "moved"]).succeeds().stderr;
    assert!(said.contains("added 0 faces from 0 files, 3 already in the gallery and now under"), "{said}");
    assert_eq!((ids(&folder), folder.files()), (vec![1, 3], vec!["ann.png".into(), "2.png".into()]));

    fs::File::open(folder.path("moved/1.png")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert!(folder.gallery(&["add", "moved"]).succeeds().stderr.contains("3 already in the gallery;"));
    assert_eq!(ids(&folder), [1, 3]);
}

#[test]
fn a_copy_is_named_and_left_out_and_forgetting_it_forgets_the_original() {
    let folder = TestFolder::with_gallery(1);
    photo(1, 1).save(folder.path("photos/1.png")).unwrap();
    for (from, to) in [("photos/0.png", "photos/a.png"), ("photos/1.png", "photos/b.png")] {
        fs::copy(folder.path(from), folder.path(to)).unwrap();
    }
    let said = folder.gallery(&["add", "photos"]).succeeds().stderr;
    assert!(
        said.contains("b.png is a copy of photos/1.png") && said.contains("2 left out as copies"),
        "{said}"
    );
    assert_eq!(folder.files(), ["0.png", "1.png"]);
    folder.gallery(&["forget", "photos/a.png"]).succeeds();
    assert_eq!(folder.files(), ["1.png"]);
}

#[test]
fn files_that_take_each_others_names_are_told_apart() {
    let folder = TestFolder::with_gallery(5);
    // 0 and 1 change places, 2 overwrites 3, and a new file takes the name that 4 has left.
    for (from, to) in [("0", "x"), ("1", "0"), ("x", "1"), ("2", "3"), ("4", "5")] {
        rename(&folder, &format!("photos/{from}.png"), &format!("photos/{to}.png"));
    }
    photo(0, 9).save(folder.path("photos/4.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(ids(&folder), [1, 2, 3, 5, 6]);
    assert_eq!(folder.files(), ["1.png", "0.png", "3.png", "5.png", "4.png"]);
}

#[test]
fn a_renamed_video_is_stored_once_even_if_its_first_pass_was_cut_short() {
    let folder = TestFolder::new();
    folder.draw_video(20);
    let run = |name| {
        folder.faceswarm().args(["run", name, "--headless", "--gallery", "faceswarm.gallery"]).succeeds()
    };
    run("clip.y4m");
    rename(&folder, "clip.y4m", "second.y4m");
    folder.gallery(&["add", "second.y4m"]).succeeds();
    assert_eq!(folder.files(), ["second.y4m"; 3]);
    rename(&folder, "second.y4m", "third.y4m");
    assert!(run("third.y4m").stderr.contains("already, so none are added"));
    assert_eq!(folder.files(), ["third.y4m"; 3]);
}
