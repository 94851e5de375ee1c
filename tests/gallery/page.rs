use std::fs;

use crate::browser::Browser;
use crate::common::Run;
use crate::server::Server;
use crate::studio::{Studio, photo};

const SHOWN: &str = "#faces .face";
const MARKED: &str = "#faces [aria-pressed=true]";

#[test]
fn a_person_is_found_by_clicking() {
    let studio = Studio::with_gallery(90);
    studio.database().execute_batch("UPDATE faces SET time = 3725.5").unwrap();
    let server = Server::start(&studio, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("90 faces in faceswarm.gallery");
    browser.click("#start");
    browser.wait_for("Round 1");
    let first = browser.ids(SHOWN);
    let alike =
        |ids: &[i64]| -> Vec<i64> { ids.iter().copied().filter(|id| id % 3 == first[0] % 3).collect() };
    for id in alike(&first) {
        browser.click(&format!("[data-id='{id}']"));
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
    browser.wait_for(&studio.path(format!("photos/{}.png", first[0] - 1)).display().to_string());
    assert!(browser.text().contains("at 1:02:05.5"));
    assert_eq!(alike(&browser.ids("#similar .face")[..10]).len(), 10);
    browser.assert_quiet(&server.address());

    drop(server);
    browser.click("#restart");
    browser.wait_for("The server has stopped");
}

#[test]
fn the_keyboard_alone_runs_a_search_and_the_page_says_when_the_filter_lifts() {
    let studio = Studio::with_gallery(1);
    // 240 faces, of which the first 220 wear eyeglasses: the bytes are 4 and −4 as 16-bit floats.
    let copies = "WITH RECURSIVE n(id) AS (SELECT 2 UNION ALL SELECT id + 1 FROM n WHERE id < 240)
        INSERT INTO faces SELECT n.id, source, time, cx, cy, size, roll, worn, embedding, learned, eigen FROM n, faces;
        INSERT INTO crops SELECT id, jpeg FROM faces, crops WHERE id > 1;
        UPDATE faces SET worn = iif(id <= 220, x'004400c400c400c4', x'00c400c400c400c4')";
    studio.database().execute_batch(copies).unwrap();
    let server = Server::start(&studio, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("What do you remember");
    browser.press(&["Tab", "ArrowLeft", "ArrowLeft", "Enter"]);
    browser.wait_for("Showing only: eyeglasses. The filter lifts after round 10.");

    let shown = browser.ids(SHOWN);
    browser.press(&[" ", "ArrowRight", " ", "ArrowRight", " ", " "]);
    assert_eq!(browser.ids(MARKED), shown[..2]);
    browser.press(&["ArrowDown"]);
    let below = browser.ids(":focus")[0];
    assert!(shown[4..].contains(&below));
    browser.press(&["t"]);
    browser.wait_for("Similar faces");
    browser.press(&["Escape"]);
    assert_eq!((browser.ids(":focus"), browser.ids(MARKED).len()), (vec![below], 2));

    for round in 2..=11 {
        assert!(browser.ids(SHOWN).iter().all(|id| *id <= 220));
        browser.press(&["n"]);
        browser.wait_for(&format!("Round {round}"));
    }
    assert!(browser.text().contains("The filter (eyeglasses) lifted after round 10"));
    for (key, words) in
        [("u", "Showing only"), ("n", "Round 11"), ("n", "Round 12"), ("n", "You have seen every face")]
    {
        browser.press(&[key]);
        browser.wait_for(words);
    }
    browser.assert_quiet(&server.address());
}

#[test]
fn an_empty_gallery_says_how_to_fill_it_and_file_names_stay_text() {
    let studio = Studio::new();
    fs::create_dir(studio.path("photos")).unwrap();
    studio.gallery(&["add", "photos"]).succeeds();
    let server = Server::start(&studio, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("faceswarm gallery add --gallery faceswarm.gallery");

    let names = ["<b>Zoë & 'Al'.png", "<img src=x> \"two\".png"];
    for (character, name) in names.iter().enumerate() {
        photo(character, 0).save(studio.path("photos").join(name)).unwrap();
    }
    studio.gallery(&["add", "photos"]).succeeds();
    for (button, words) in [("#recheck", "2 faces"), ("#start", "Round 1"), (".them", "Similar faces")] {
        browser.click(button);
        browser.wait_for(words);
    }
    let text = browser.text();
    assert!(names.iter().all(|name| text.contains(name)), "{text}");
    browser.assert_quiet(&server.address());
}
