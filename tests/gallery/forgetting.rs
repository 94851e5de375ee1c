use std::fs;

use image::codecs::png::PngEncoder;
use image::{ImageEncoder, RgbImage};

use crate::common::{Run, ffmpeg, records};
use crate::folder::{TestFolder, couple_photo, photo};

/// Saves the same pixels with other metadata: an EXIF orientation.
fn save_tagged(folder: &TestFolder, name: &str, picture: &RgbImage, orientation: u8) {
    let mut encoder = PngEncoder::new(fs::File::create(folder.path(name)).unwrap());
    let entry = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    encoder.set_exif_metadata([&entry[..], &[orientation], &[0; 6]].concat()).unwrap();
    picture.write_with_encoder(encoder).unwrap();
}

/// Makes the gallery what it would be had no places been stored.
fn drop_places(folder: &TestFolder) {
    folder.database().execute_batch("DELETE FROM places").unwrap();
}

fn run(folder: &TestFolder, arguments: &str) {
    let into_gallery = ["--headless", "--gallery", "faceswarm.gallery"];
    folder.faceswarm().arg("run").args(arguments.split(' ')).args(into_gallery).succeeds();
}

/// Whether the gallery has a face of this character from this file.
fn has(folder: &TestFolder, character: usize, file: &str) -> bool {
    photo(character, 0).save(folder.path("query.png")).unwrap();
    let found = records(&folder.gallery(&["find", "query.png", "--json"]).succeeds().stdout);
    let mut matches = found[0]["matches"].as_array().unwrap().iter();
    matches.any(|it| it["same"] == true && it["file"].as_str().unwrap().ends_with(file))
}

/// Forgets the face that is most like the first character.
fn forget_first_character(folder: &TestFolder) {
    photo(0, 0).save(folder.path("query.png")).unwrap();
    let found = records(&folder.gallery(&["find", "query.png", "--json"]).succeeds().stdout);
    folder.gallery(&["forget", "--face", &found[0]["matches"][0]["face"].to_string()]).succeeds();
}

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
fn a_forgotten_face_leaves_neither_picture_nor_vector_and_its_source_takes_the_rest_along() {
    let folder = TestFolder::with_gallery(2);
    let traces: Vec<Vec<u8>> = folder.column(
        "SELECT substr(jpeg, -60) FROM crops WHERE face = 1 UNION ALL SELECT substr(identity, 1, 40) FROM faces WHERE id = 1",
    );
    let digest: Vec<u8> = folder.column("SELECT picture FROM places WHERE face = 1").remove(0);
    folder.gallery(&["forget", "--face", "1", "--face", "1"]).succeeds();
    assert!(traces.iter().all(|trace| !holds(&folder.bytes(), trace)) && holds(&folder.bytes(), &digest));
    save_tagged(&folder, "photos/0.png", &photo(0, 0), 1);
    folder.gallery(&["add", "photos"]).succeeds();
    folder.gallery(&["forget", "photos/0.png"]).succeeds();
    assert!(!holds(&folder.bytes(), &digest));
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.files(), ["1.png", "0.png"]);
}

#[test]
fn a_face_stays_forgotten_through_new_metadata_names_and_flags_and_its_neighbour_stays_in() {
    for has_places in [true, false] {
        let folder = TestFolder::new();
        couple_photo().save(folder.path("0.png")).unwrap();
        folder.gallery(&["add", "0.png"]).succeeds();
        if !has_places {
            drop_places(&folder);
        }
        forget_first_character(&folder);
        for orientation in 1..=8 {
            let name = format!("{}.png", orientation / 2);
            save_tagged(&folder, &name, &couple_photo(), orientation);
            let said = folder.gallery(&["add", &name, "--seed", &orientation.to_string()]).succeeds().stderr;
            assert!(said.contains("added 1 face from 1 file, and left out 1 forgotten face;"), "{said}");
            assert!(has(&folder, 2, &name) && !has(&folder, 0, ""), "{orientation}");
        }
        // Tidying away the file that it was forgotten in does not bring it back in another.
        folder.gallery(&["forget", "0.png", "1.png", "2.png", "3.png"]).succeeds();
        save_tagged(&folder, "4.png", &couple_photo(), 1);
        run(&folder, "4.png");
        assert!(!has(&folder, 0, ""));
    }
}

#[test]
fn another_picture_with_a_face_in_the_forgotten_place_is_added_even_under_the_same_name() {
    let folder = TestFolder::with_gallery(1);
    folder.gallery(&["forget", "--face", "1"]).succeeds();
    photo(2, 0).save(folder.path("photos/0.png")).unwrap();
    photo(0, 1).save(folder.path("photos/1.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    assert_eq!(folder.files(), ["0.png", "1.png"]);
}

#[test]
fn a_track_stays_forgotten_by_either_route_at_any_size_and_under_new_tags() {
    for (first, has_places) in [("", true), (" --size 240x180", true), ("", false)] {
        let folder = TestFolder::new();
        folder.draw_video(30);
        ffmpeg(&folder.path(""), ["-i", "clip.y4m", "-crf", "10", "clip.mp4"]);
        let retag = |name: &str| {
            ffmpeg(&folder.path(""), ["-i", "clip.mp4", "-c", "copy", "-metadata", "title=x", "new.mp4"]);
            fs::rename(folder.path("new.mp4"), folder.path(name)).unwrap();
        };
        run(&folder, &format!("clip.mp4{first}"));
        if !has_places {
            drop_places(&folder);
        }
        forget_first_character(&folder);
        if has_places {
            // It ends before the track's best frame.
            run(&folder, "clip.mp4 --frames 6");
            assert!(!has(&folder, 0, ""));
        }
        for (name, faces) in [("clip.mp4", 2), ("other.mp4", 4)] {
            retag(name);
            let said = folder.gallery(&["add", name, "--seed", "5"]).succeeds().stderr;
            assert!(folder.faces() == faces && !has(&folder, 0, ""), "{first} {has_places}: {said}");
            ffmpeg(&folder.path(""), ["-y", "-i", name, "-c", "copy", "-metadata", "artist=y", "tagged.mp4"]);
            fs::rename(folder.path("tagged.mp4"), folder.path("clip.mp4")).unwrap();
        }
    }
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
