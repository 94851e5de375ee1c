//! The page's people: naming, merging, hiding, suggestions, and whole photos and videos.

use std::fs;
use std::process::Command;

use crate::browser::Browser;
use crate::common::{Run, wait_until};
use crate::folder::{TestFolder, photo};
use crate::server::Server;

fn opened(folder: &TestFolder) -> (Server, Browser) {
    let server = Server::start(folder, &[]);
    let mut browser = Browser::open(&server.address());
    browser.wait_for("Open someone to name them");
    (server, browser)
}

#[track_caller]
fn click(browser: &mut Browser, selector: &str, then: &str) {
    browser.click(selector);
    browser.wait_for(then);
}

#[test]
fn people_are_named_corrected_merged_and_hidden() {
    let folder = TestFolder::with_couple();
    let (server, mut browser) = opened(&folder);
    click(&mut browser, "#regulars [data-id='1']", "Who is this?");
    browser.click("#photos [data-id='5'] + .tick");
    click(&mut browser, "#take-out", "1 face taken out");
    browser.click("#name");
    browser.type_text("<i>Nu & T");
    click(&mut browser, "#save-name", "Rename");
    assert!(browser.text().contains("<i>Nu & T\n2 photos"));
    assert_eq!(folder.people(), ["2: 1? 3? 5?", "<i>Nu & T: 0 2", "3: 4?"]);

    browser.go(-1);
    browser.wait_for("Seen once");
    browser.click("#regulars [data-id='2'] + .tick");
    click(&mut browser, "#hide-people", "1 person hidden");
    assert_eq!(browser.ids("#people .face"), [1, 3]);
    browser.click("#seen-once .tick");
    click(&mut browser, "#regulars .face", "Merge 2 as <i>Nu & T");
    click(&mut browser, "#merge", "3 photos · person 1");
    assert_eq!(folder.people(), ["<i>Nu & T: 0 2 4"]);

    click(&mut browser, "#to-people", "1 hidden");
    click(&mut browser, "#other-list", "Hidden people");
    click(&mut browser, "#regulars .face", "person 2 · hidden");
    browser.click("#name");
    browser.type_text("<I>nu & t");
    browser.wait_for("Merge with <i>Nu & T");
    browser.press(&["Enter"]);
    browser.wait_for("6 photos · person 1");
    browser.assert_quiet(&server.address());
    browser.visit(&format!("{}#person=2", server.address()));
    browser.wait_for("merged with another");
}

#[test]
fn suggestions_and_new_photos_are_confirmed_many_at_once_on_a_phone() {
    let folder = TestFolder::with_couple();
    let apart = "INSERT INTO people (id) VALUES (3), (4); UPDATE members SET person = face / 2 + 2 WHERE face IN (3, 5)";
    folder.database().execute_batch(apart).unwrap();
    folder.gallery(&["name", "1", "Ann"]).succeeds();
    let (server, mut browser) = opened(&folder);
    browser.become_phone();
    for (selector, words) in
        [("#regulars [data-id='1']", "Rename"), ("#find-more", "Which of these show Ann?")]
    {
        browser.assert_fits_phone();
        click(&mut browser, selector, words);
    }
    browser.assert_fits_phone();
    browser.click("#offered [data-id='3']");
    click(&mut browser, "#offered [data-id='5']", "Save 2 yes");
    click(&mut browser, "#answer", "No other face looks like them");
    assert_eq!(folder.people()[0], "Ann: 0 2 4");

    photo(0, 9).save(folder.path("photos/9.png")).unwrap();
    folder.gallery(&["add", "photos"]).succeeds();
    click(&mut browser, "#review-done", "1 photo marked “new”");
    assert_eq!(browser.ids("#photos .face"), [7, 1, 3, 5]);
    click(&mut browser, "#confirm-all", "1 photo confirmed");
    assert_eq!(folder.people()[0], "Ann: 0 2 4 9");
    browser.assert_quiet(&server.address());
}

#[test]
fn a_photo_is_shown_whole_until_its_file_changes() {
    let folder = TestFolder::new();
    let mut wide = image::RgbImage::new(900, 160);
    image::imageops::replace(&mut wide, &photo(0, 0), 300, 0);
    wide.save(folder.path("wide.tiff")).unwrap();
    folder.gallery(&["add", "wide.tiff"]).succeeds();
    let (server, mut browser) = opened(&folder);
    click(&mut browser, "#seen-once .face", "wide.tiff");
    wait_until("the thumbnail", || {
        browser.value("document.querySelector('#photos img').naturalWidth") == 560
    });
    click(&mut browser, "#photos .face", "· face 1");
    assert_eq!(browser.value("document.querySelector('#medium img').naturalWidth"), 900);
    browser.go(-1);
    wait_until("the viewer to close", || browser.value("document.querySelector('#viewer').open") == false);
    browser.assert_quiet(&server.address());

    assert_eq!([server.ask("video/1", "").status, server.ask("picture/2", "").status], [404; 2]);
    fs::write(folder.path("wide.tiff"), "a secret").unwrap();
    browser.reload();
    browser.wait_for("wide.tiff");
    click(&mut browser, "#photos .face", "Its file has moved or changed");
}

#[test]
fn a_video_plays_from_their_moment_whatever_its_format() {
    let folder = TestFolder::new();
    photo(0, 0).save(folder.path("face.png")).unwrap();
    for (name, codec) in [("a.webm", "libvpx"), ("b.html", "mpeg4")] {
        let after_black =
            format!("-v error -loop 1 -r 5 -t 2 -i face.png -vf tpad=start_duration=30 -b:v 1M -c:v {codec}");
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(after_black.split(' ')).args(["-f", if name == "a.webm" { "webm" } else { "avi" }]);
        ffmpeg.arg(name).current_dir(folder.path("")).succeeds();
        folder.gallery(&["add", name]).succeeds();
    }
    let (server, mut browser) = opened(&folder);
    assert!(server.ask("video/2", "").head.contains("content-type: video/mp4"));
    let still = image::load_from_memory(&server.ask("thumbnail/2", "").body).unwrap().into_luma8();
    assert!(still.width() == 160 && still[(80, 90)][0] > 60);
    click(&mut browser, "#regulars .face", "b.html");
    let player =
        |fact: &str| format!("(it => it?.videoWidth == 160 && {fact})(document.querySelector('video'))");
    browser.click("#photos .face");
    wait_until("the file, from its moment", || {
        browser.value(&player("it.played.length && it.played.start(0) > 28")) == true
    });
    click(&mut browser, "#following", "are converted");
    wait_until("the converted clip", || {
        browser.value(&player("it.played.length && it.duration < 5")) == true
    });
}
