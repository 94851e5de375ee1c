use std::fs;
use std::process::Command;

use crate::browser::Browser;
use crate::common::{Run, wait_until};
use crate::folder::{TestFolder, photo};
use crate::server::Server;

const SHOWN: &str = "#faces .face";
const MARKED: &str = "#faces [aria-pressed=true]";

/// A search at its first round.
fn searching() -> (TestFolder, Server, Browser) {
    let folder = TestFolder::with_copies(120);
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("Open someone");
    browser.click("#restart");
    browser.wait_for("mark about three");
    browser.click("[name=hat][value=no]");
    browser.click("#start");
    browser.wait_for("Round 1");
    (folder, server, browser)
}

/// Marks the first `count` faces, and gives the faces that are shown and marked.
fn mark(browser: &mut Browser, count: usize) -> [Vec<i64>; 2] {
    let shown = browser.ids(SHOWN);
    shown[..count].iter().for_each(|id| browser.click(&format!("#faces [data-id='{id}']")));
    [shown.clone(), shown[..count].to_vec()]
}

#[track_caller]
fn assert_round(browser: &mut Browser, round: usize, faces: &[Vec<i64>; 2]) {
    browser.wait_for(&format!("Round {round}"));
    assert_eq!(&[browser.ids(SHOWN), browser.ids(MARKED)], faces);
}

#[track_caller]
fn next(browser: &mut Browser, round: usize) {
    browser.click("#next");
    browser.wait_for(&format!("Round {round}"));
}

#[test]
fn a_search_survives_reload_back_and_start_over() {
    let (_folder, server, mut browser) = searching();
    let first = mark(&mut browser, 3);
    next(&mut browser, 2);
    let second = mark(&mut browser, 2);
    browser.reload();
    assert_round(&mut browser, 2, &second);
    assert!(browser.text().contains("no hat") && browser.text().contains("120 faces in"));

    browser.click(".them");
    browser.wait_for("Similar faces");
    browser.reload();
    browser.wait_for("Similar faces");
    browser.go(-1);
    assert_round(&mut browser, 2, &second);
    browser.go(-1);
    browser.wait_for("Search 1 (no hat), at round 2");
    browser.go(1);
    assert_round(&mut browser, 2, &second);

    for (button, words) in
        [("#restart", "Or go back to a search"), ("#start", "Round 1"), ("#restart", "Search 2, at round 1")]
    {
        browser.click(button);
        browser.wait_for(words);
    }
    assert_eq!(browser.boxes("#open-searches li:last-child img").len(), second[1].len());
    browser.click("#open-searches .remove");
    wait_until("one search fewer", || !browser.text().contains("Search 2"));
    browser.click("#open-searches .resume");
    assert_round(&mut browser, 2, &second);
    browser.click("#undo");
    assert_round(&mut browser, 1, &first);
    browser.assert_quiet(&server.address());

    browser.visit(&format!("{}#search=77", server.address()));
    browser.wait_for("That search has given way");
    assert!(browser.text().contains("What do you remember"));
}

#[test]
fn a_search_that_is_still_at_its_first_round_stays_listed_with_its_marks() {
    let (_folder, _server, mut browser) = searching();
    let first = mark(&mut browser, 2);
    for (button, words) in [("#restart", "Search 1"), ("#start", "Round 1"), ("#restart", "Search 2")] {
        browser.click(button);
        browser.wait_for(words);
    }
    browser.click("#open-searches li:last-child .resume");
    assert_round(&mut browser, 1, &first);
}

#[test]
fn undo_keeps_the_marks_of_every_round_and_a_double_click_counts_once() {
    let (_folder, server, mut browser) = searching();
    let first = mark(&mut browser, 3);
    next(&mut browser, 2);
    let second = mark(&mut browser, 2);
    next(&mut browser, 3);
    let third = mark(&mut browser, 1);
    browser.double_click("#undo", "Round 2");
    // A second undo would have reached the server before this.
    browser.reload();
    assert_round(&mut browser, 2, &second);
    browser.click("#undo");
    assert_round(&mut browser, 1, &first);
    for (round, faces) in [(2, &second), (3, &third)] {
        browser.click("#next");
        assert_round(&mut browser, round, faces);
    }

    browser.click("#restart");
    browser.wait_for("Or go back to a search");
    browser.double_click("#start", "Round 1");
    assert_eq!((browser.ids(":hover.face").len(), browser.ids(MARKED)), (1, vec![]));
    browser.assert_quiet(&server.address());
}

#[test]
fn on_a_phone_everything_fits_stays_in_place_and_takes_a_finger() {
    let (_folder, _server, mut browser) = searching();
    browser.become_phone();
    let layout = |browser: &mut Browser| {
        browser.value("scroller.scrollTo(0, 0)");
        browser.boxes("button")
    };
    let before = layout(&mut browser);
    mark(&mut browser, 3);
    assert_eq!(layout(&mut browser), before);
    next(&mut browser, 2);
    assert_eq!(layout(&mut browser), before);
    for (button, words) in
        [(".them", "Similar faces"), ("#restart", "Or go back to a search"), ("#start", "Round 1")]
    {
        browser.click(button);
        browser.wait_for(words);
        browser.assert_fits_phone();
        for [left, top, right, bottom] in browser.boxes("button, select, .class-row label") {
            assert!((right - left).min(bottom - top) >= 44.0, "{words}: {left} {top} {right} {bottom}");
        }
    }
}

#[test]
fn a_server_that_hangs_and_a_wrong_token_are_explained() {
    let (_folder, server, mut browser) = searching();
    let signal =
        |name| Command::new("sh").args(["-c", &format!("kill -{name} {}", server.process.id())]).succeeds();
    signal("STOP");
    browser.click("#next");
    browser.wait_for("Waiting for the server");
    browser.wait_for("The server is not answering");
    signal("CONT");
    browser.wait_for("Round 2");
    assert!(!browser.text().contains("server"));

    browser.visit(&format!("http://{}/", server.host));
    browser.wait_for("This address does not open the gallery");
    assert_eq!(browser.value("getComputedStyle(document.querySelector('header')).display"), "flex");
}

#[test]
fn a_person_is_found_by_clicking() {
    let folder = TestFolder::with_copies(90);
    folder.database().execute_batch("UPDATE faces SET time = 3725.5").unwrap();
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&format!("{}#find=1", server.address()));
    browser.wait_for("What do you remember");
    browser.wait_for("90 faces in faceswarm.gallery");
    browser.click("#start");
    browser.wait_for("Round 1");
    let first = browser.ids(SHOWN);
    let alike =
        |ids: &[i64]| -> Vec<i64> { ids.iter().copied().filter(|id| id % 3 == first[0] % 3).collect() };
    for id in alike(&first) {
        browser.click(&format!("#faces [data-id='{id}']"));
    }
    browser.click("#next");
    browser.wait_for("Round 2");
    let second = browser.ids(SHOWN);
    assert!(
        alike(&second).len() >= 12 && second.iter().all(|id| !first.contains(id)),
        "{first:?} {second:?}"
    );
    assert_eq!(
        browser
            .value("[...document.querySelectorAll('#faces img')].filter(i => i.naturalWidth == 160).length"),
        20
    );

    browser.click("#undo");
    browser.wait_for("Round 1");
    assert_eq!((browser.ids(SHOWN), browser.ids(MARKED)), (first.clone(), alike(&first)));

    browser.click(".them");
    browser.wait_for(&folder.path(format!("photos/{}.png", (first[0] - 1) % 3)).display().to_string());
    assert!(browser.text().contains("at 1:02:05.5"));
    browser.assert_quiet(&server.address());

    drop(server);
    browser.click("#restart");
    browser.wait_for("The server has stopped");
}

#[test]
fn the_keyboard_alone_runs_a_search_and_the_page_says_when_the_filter_lifts() {
    let folder = TestFolder::with_copies(240);
    // The first 220 wear eyeglasses: the bytes are 4 and −4 as 16-bit floats.
    let glasses = "UPDATE faces SET worn = iif(id <= 220, x'004400c400c400c4', x'00c400c400c400c4')";
    folder.database().execute_batch(glasses).unwrap();
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&format!("{}#find=1", server.address()));
    browser.wait_for("What do you remember");
    browser.press(&["Tab", "ArrowLeft", "ArrowLeft", "Enter"]);
    browser.wait_for("Best guesses for: eyeglasses. Some will not fit");

    let shown = browser.ids(SHOWN);
    browser.press(&[" ", "ArrowRight", " ", "ArrowRight", " ", " "]);
    assert_eq!(browser.ids(MARKED), shown[..2]);
    browser.press(&["ArrowDown"]);
    let below = browser.ids(":focus")[0];
    assert!(shown[4..].contains(&below));
    browser.press(&["t"]);
    browser.wait_for("Similar faces");
    browser.press(&["Escape"]);
    browser.wait_for("Round 1");
    assert_eq!((browser.ids(":focus"), browser.ids(MARKED).len()), (vec![below], 2));

    for round in 2..=11 {
        assert!(browser.ids(SHOWN).iter().all(|id| *id <= 220));
        browser.press(&["n"]);
        browser.wait_for(&format!("Round {round}"));
    }
    assert!(browser.text().contains("The filter (eyeglasses) lifted after round 10"));
    for (key, words) in [
        ("u", "The filter lifts after round 10"),
        ("n", "Round 11"),
        ("n", "Round 12"),
        ("n", "You have seen every face"),
    ] {
        browser.press(&[key]);
        browser.wait_for(words);
    }
    browser.assert_quiet(&server.address());
}

#[test]
fn an_empty_gallery_says_how_to_fill_it_and_file_names_stay_text() {
    let folder = TestFolder::new();
    fs::create_dir(folder.path("photos")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    let server = Server::start(&folder, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("faceswarm gallery add --gallery faceswarm.gallery");

    let names = ["<b>Zoë & 'Al'.png", "<img src=x> \"two\".png"];
    for (character, name) in names.iter().enumerate() {
        photo(character, 0).save(folder.path("photos").join(name)).unwrap();
    }
    folder.gallery(&["add", "photos"]).succeeds();
    for (button, words) in [
        ("#recheck", "2 people"),
        ("#restart", "What do you"),
        ("#start", "Round 1"),
        (".them", "Similar faces"),
    ] {
        browser.click(button);
        browser.wait_for(words);
    }
    let text = browser.text();
    assert!(names.iter().all(|name| text.contains(name)), "{text}");
    browser.assert_quiet(&server.address());
}
