use std::fs;

use crate::common::Run;
use crate::folder::{TestFolder, photo};

fn holds(file: &[u8], piece: &[u8]) -> bool {
    file.windows(piece.len()).any(|window| window == piece)
}

#[test]
fn nothing_of_a_forgotten_source_stays_in_the_file() {
    let folder = TestFolder::with_gallery(6);
    let mut traces: Vec<Vec<u8>> = folder.column(
        "SELECT substr(jpeg, -60) FROM crops WHERE face = 2 UNION ALL SELECT substr(eigen, 1, 40) FROM faces WHERE id = 2
         UNION ALL SELECT substr(resemblance, 1, 40) FROM faces WHERE id = 2
         UNION ALL SELECT substr(identity, 1, 40) FROM faces WHERE id = 2 UNION ALL SELECT digest FROM sources WHERE id = 2",
    );
    traces.push(b"photos/1.png".into());
    let before = folder.bytes();
    assert!(traces.iter().all(|trace| holds(&before, trace)));
    folder.gallery(&["forget", "photos/1.png"]).succeeds();
    let after = folder.bytes();
    assert!(traces.iter().all(|trace| !holds(&after, trace)));
    assert_eq!(folder.faces(), 5);
}

#[test]
fn a_forgotten_face_does_not_come_back_with_the_next_add() {
    let folder = TestFolder::with_gallery(3);
    folder.gallery(&["forget", "--face", "3", "--face", "1"]).succeeds();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.files(), ["1.png"]);
    assert_eq!(folder.column::<i64>("SELECT face FROM crops"), [2]);
}

#[test]
fn a_deleted_folder_can_be_forgotten_without_its_namesakes() {
    let folder = TestFolder::with_gallery(3);
    photo(0, 3).save(folder.path("photos.png")).unwrap();
    folder.gallery(&["add", "photos.png"]).succeeds();
    fs::remove_dir_all(folder.path("photos")).unwrap();
    folder.gallery(&["forget", "./photos/"]).succeeds();
    assert_eq!(folder.files(), ["photos.png"]);
}

#[test]
fn one_wrong_name_removes_nothing() {
    let folder = TestFolder::with_gallery(2);
    folder.gallery(&["forget", "photos/0.png", "photos/%"]).fails(1, "nothing was added from photos/%");
    folder.gallery(&["forget", "photos", "--face", "9"]).fails(1, "there is no face 9");
    folder.gallery(&["forget", "photos", "--class", "scarf"]).fails(1, "no class scarf");
    folder.gallery(&["forget"]).fails(2, "required");
    assert_eq!(folder.faces(), 2);
}
