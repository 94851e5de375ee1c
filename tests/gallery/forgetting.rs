use std::fs;

use crate::common::Run;
use crate::studio::{Studio, photo};

fn holds(file: &[u8], piece: &[u8]) -> bool {
    file.windows(piece.len()).any(|window| window == piece)
}

#[test]
fn nothing_of_a_forgotten_source_stays_in_the_file() {
    let studio = Studio::with_gallery(6);
    let mut traces: Vec<Vec<u8>> = studio.column(
        "SELECT substr(jpeg, -60) FROM crops WHERE face = 2 UNION ALL SELECT substr(eigen, 1, 40) FROM faces WHERE id = 2
         UNION ALL SELECT substr(embedding, 1, 40) FROM faces WHERE id = 2",
    );
    traces.push(b"photos/1.png".into());
    let before = studio.bytes();
    assert!(traces.iter().all(|trace| holds(&before, trace)));
    studio.gallery(&["forget", "photos/1.png"]).succeeds();
    let after = studio.bytes();
    assert!(traces.iter().all(|trace| !holds(&after, trace)));
    assert_eq!(studio.faces(), 5);
}

#[test]
fn a_forgotten_face_does_not_come_back_with_the_next_add() {
    let studio = Studio::with_gallery(3);
    studio.gallery(&["forget", "--face", "3", "--face", "1"]).succeeds();
    studio.gallery(&["add", "photos"]).succeeds();
    assert_eq!(studio.files(), ["1.png"]);
    assert_eq!(studio.column::<i64>("SELECT face FROM crops"), [2]);
}

#[test]
fn a_deleted_folder_can_be_forgotten_without_its_namesakes() {
    let studio = Studio::with_gallery(3);
    photo(0, 0).save(studio.path("photos.png")).unwrap();
    studio.gallery(&["add", "photos.png"]).succeeds();
    fs::remove_dir_all(studio.path("photos")).unwrap();
    studio.gallery(&["forget", "./photos/"]).succeeds();
    assert_eq!(studio.files(), ["photos.png"]);
}

#[test]
fn one_wrong_name_removes_nothing() {
    let studio = Studio::with_gallery(2);
    studio.gallery(&["forget", "photos/0.png", "photos/%"]).fails(1, "nothing was added from photos/%");
    studio.gallery(&["forget", "photos", "--face", "9"]).fails(1, "there is no face 9");
    studio.gallery(&["forget", "photos", "--class", "scarf"]).fails(1, "no class scarf");
    studio.gallery(&["forget"]).fails(2, "required");
    assert_eq!(studio.faces(), 2);
}
