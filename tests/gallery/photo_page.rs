//! Where a search ends on the page: from a photo, or from "That's them".

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use image::RgbImage;

use crate::browser::Browser;
use crate::common::wait_until;
use crate::folder::{TestFolder, couple_photo, photo};
use crate::server::Server;

const PHOTOS: &str = "#person:not([hidden]) #photos .face";

/// The screen that starts a search, on a gallery whose odd faces show one person and whose even faces another.
fn opened() -> (TestFolder, Server, Browser) {
    let folder = TestFolder::with_couple();
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&format!("{}#find=1", server.address()));
    browser.wait_for("Or start from a photo");
    (folder, server, browser)
}

#[test]
fn a_chosen_photo_ends_at_its_person_survives_reload_and_back_and_is_not_stored() {
    let (folder, server, mut browser) = opened();
    let name = "<b>Al & 'co' #1.png";
    photo(2, 40).save(folder.path(name)).unwrap();
    let (before, files) = (folder.bytes(), || fs::read_dir(folder.path("")).unwrap().count());
    let (files_before, facts) = (files(), format!("{name} (not stored)"));
    browser.choose_file("#choose", &folder.path(name));
    browser.wait_for(&facts);
    assert_eq!((browser.ids(PHOTOS), browser.ids("#similar .face").len()), (vec![2, 4, 6], 3));

    browser.click("#similar .face");
    browser.wait_for("That's them");
    assert_eq!(browser.ids(PHOTOS), [1, 3, 5]);
    browser.press(&["Escape"]);
    browser.wait_for("From your photo");

    browser.drop_files(&[folder.path("photos/2.png")]);
    browser.wait_for("2.png (in the gallery already)");
    assert!(browser.ids("#person .face, #matches .face").iter().all(|face| *face != 3));
    assert!(browser.text().contains("2 other photos"));
    browser.go(-1);
    browser.wait_for(&facts);
    browser.reload();
    browser.wait_for(&facts);
    assert_eq!(browser.ids(PHOTOS), [2, 4, 6]);
    assert!(folder.bytes() == before && files() == files_before);

    browser.click("#restart");
    browser.wait_for("Or go back to a search");
    browser.click("#open-searches .remove");
    wait_until("one search fewer", || browser.boxes("#open-searches li").len() == 1);
    browser.assert_quiet(&server.address());
}

#[test]
fn on_a_phone_a_bad_drop_is_explained_over_no_button_and_a_result_is_in_view() {
    let (folder, _server, mut browser) = opened();
    browser.become_phone();
    couple_photo().save(folder.path("group.png")).unwrap();
    RgbImage::new(90, 60).save(folder.path("blank.png")).unwrap();
    fs::write(folder.path("notes.jpg"), "words").unwrap();
    fs::File::create(folder.path("huge.jpg")).unwrap().set_len(32_000_001).unwrap();
    for (names, words) in [
        (&["blank.png"][..], "No face was found in blank.png"),
        (&["notes.jpg"], "cannot be read as a photo"),
        (&["huge.jpg"], "huge.jpg is past the limit of 32 MB"),
        (&["photos"], "photos is a folder"),
        (&["blank.png", "group.png"], "one photo at a time"),
    ] {
        browser.drop_files(&names.iter().map(|name| folder.path(name)).collect::<Vec<_>>());
        browser.wait_for(words);
        let ([_, _, _, stage_end], [_, top, _, bottom]) =
            (browser.boxes("#stage")[0], browser.boxes("#error")[0]);
        assert!(stage_end <= top && bottom <= 740.0, "{words}: {top} to {bottom}");
    }
    browser.choose_file("#choose", &folder.path("group.png"));
    browser.wait_for("The photo has several faces");
    browser.assert_fits_phone();
    assert!(browser.boxes(PHOTOS)[0][3] < 740.0);
    let mut people = vec![browser.ids(PHOTOS)];
    browser.click("#photo-faces [data-id='1']");
    wait_until("the other face", || browser.ids("[aria-current=true]") == [1]);
    people.push(browser.ids(PHOTOS));
    people.sort();
    assert_eq!(people, [[1, 3, 5], [2, 4, 6]]);
}

#[test]
fn thats_them_shows_the_person_by_file_and_time_apart_from_other_matches_and_lookalikes() {
    let (folder, _server, mut browser) = opened();
    let changes = "UPDATE faces SET source = 1, time = 100 - id WHERE id IN (3, 5); UPDATE faces SET reliable = 0 WHERE id = 4;
                   INSERT INTO people (id) VALUES (3), (4); UPDATE members SET person = face / 2 + 1 WHERE face IN (4, 6)";
    folder.database().execute_batch(changes).unwrap();
    browser.click("#start");
    browser.wait_for("Round 1");
    let mut pick = |id: i64, words: &str| {
        browser.click(&format!("[data-id='{id}'] + .them"));
        browser.wait_for(words);
        let seen = [PHOTOS, "#appearances .face", "#similar .face"].map(|selector| browser.ids(selector));
        browser.click("#back");
        browser.wait_for("Round 1");
        seen
    };
    let [own, others, lookalikes] = pick(2, "Other close matches");
    assert_eq!((own, others, lookalikes[0]), (vec![2], vec![6], 4));
    assert!(pick(4, "too small, blurred or turned away")[1].is_empty());
    let [own, others, lookalikes] = pick(1, "0.png\nat 1:35.0");
    assert!(own == [1, 5, 3] && others.is_empty() && lookalikes.len() == 3, "{own:?} {lookalikes:?}");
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
