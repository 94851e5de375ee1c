//! The page's screen of one person, reached from a photo or from "That's them".

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use image::RgbImage;

use crate::browser::Browser;
use crate::common::wait_until;
use crate::folder::{TestFolder, couple_photo, photo};
use crate::server::Server;

const APPEARANCES: &str = "#appearances .face";

/// The first screen, on a gallery whose odd faces show one person and whose even faces another.
fn opened() -> (TestFolder, Server, Browser) {
    let folder = TestFolder::with_couple();
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("Or start from a photo");
    (folder, server, browser)
}

#[test]
fn a_chosen_photo_finds_its_person_and_is_not_stored() {
    let (folder, server, mut browser) = opened();
    let name = "<b>Al & 'co'.png";
    photo(2, 40).save(folder.path(name)).unwrap();
    let (before, files) = (folder.bytes(), || fs::read_dir(folder.path("")).unwrap().count());
    let files_before = files();
    browser.choose_file("#choose", &folder.path(name));
    browser.wait_for("3 faces in 3 files");
    assert!(browser.text().contains(&format!("{name} (not stored)")));
    assert_eq!((browser.ids(APPEARANCES), browser.ids("#similar .face").len()), (vec![2, 4, 6], 3));

    browser.click(APPEARANCES);
    browser.wait_for("Other appearances");
    assert_eq!(browser.ids(APPEARANCES), [4, 6]);
    browser.press(&["Escape"]);
    browser.wait_for("From your photo");
    assert!(folder.bytes() == before && files() == files_before);
    browser.assert_quiet(&server.address());

    browser.reload();
    browser.wait_for("The photo was not kept");
    assert!(browser.text().contains("Or start from a photo"));
}

#[test]
fn a_dropped_photo_offers_each_of_its_faces_and_a_bad_one_is_explained() {
    let (folder, _server, mut browser) = opened();
    couple_photo().save(folder.path("group.png")).unwrap();
    RgbImage::new(90, 60).save(folder.path("blank.png")).unwrap();
    fs::write(folder.path("notes.jpg"), "words").unwrap();
    fs::File::create(folder.path("huge.jpg")).unwrap().set_len(32_000_001).unwrap();
    for (names, words) in [
        (&["blank.png"][..], "No face was found in blank.png"),
        (&["notes.jpg"], "cannot be read as a photo"),
        (&["huge.jpg"], "huge.jpg is past the limit of 32 MB"),
        (&["blank.png", "group.png"], "one photo at a time"),
        (&["group.png"], "The photo has several faces"),
    ] {
        browser.drop_files(&names.iter().map(|name| folder.path(name)).collect::<Vec<_>>());
        browser.wait_for(words);
    }
    let mut people = vec![browser.ids(APPEARANCES)];
    browser.become_phone();
    browser.assert_fits_phone();
    browser.click("#photo-faces [data-id='1']");
    wait_until("the other face", || browser.ids("[aria-current=true]") == [1]);
    people.push(browser.ids(APPEARANCES));
    people.sort();
    assert_eq!(people, [[1, 3, 5], [2, 4, 6]]);
}

#[test]
fn thats_them_lists_appearances_by_file_and_time_apart_from_lookalikes() {
    let (folder, server, mut browser) = opened();
    let one_video = "UPDATE faces SET source = 1, time = 100 - id WHERE id IN (3, 5);
                     UPDATE faces SET reliable = 0 WHERE id = 4";
    folder.database().execute_batch(one_video).unwrap();
    browser.click("#start");
    browser.wait_for("Round 1");
    let mut pick = |id: i64, words: &str| {
        browser.click(&format!("[data-id='{id}'] + .them"));
        browser.wait_for(words);
        let seen = (browser.ids(APPEARANCES), browser.ids("#similar .face"), browser.text());
        browser.click("#back");
        browser.wait_for("Round 1");
        seen
    };
    let (appearances, lookalikes, text) = pick(1, "2 faces in 1 file");
    assert!(appearances == [5, 3] && text.contains("0.png\nat 1:35.0"), "{appearances:?} {text}");
    assert!(lookalikes.len() == 3 && lookalikes.iter().all(|id| id % 2 == 0), "{lookalikes:?}");
    let (appearances, lookalikes, _) = pick(2, "1 face in 1 file");
    assert_eq!((appearances, lookalikes[0]), (vec![6], 4));
    assert!(pick(4, "too small, blurred or turned away").0.is_empty());
    browser.assert_quiet(&server.address());
}

#[test]
fn a_photo_past_the_limit_is_refused_before_it_is_sent() {
    let folder = TestFolder::with_gallery(1);
    let server = Server::start(&folder, &[]);
    let mut stream = TcpStream::connect(&server.host).unwrap();
    let head = format!(
        "POST /{}/find HTTP/1.1\r\nHost: {}\r\nContent-Length: 32000001\r\n\r\n",
        server.token, server.host
    );
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    stream.write_all(head.as_bytes()).unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
    assert_eq!(server.ask("find", &" ".repeat(70_000)).status, 422);
    assert_eq!(server.request(&server.host, "/wrong/find", "photo").status, 403);
}
