//! How fast `gallery add` takes small photos, and how a gallery of 100,000 faces serves and is searched by photo.
//!
//!     cargo bench --bench gallery [-- FOLDER_OF_PHOTOS]

#![allow(dead_code, reason = "the tests' helpers do more than is needed here")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/gallery/folder.rs"]
mod folder;
#[path = "../tests/gallery/server.rs"]
mod server;

use std::time::Instant;

use common::{Run, records};
use folder::{TestFolder, photo};
use rand::{Rng, SeedableRng};
use serde_json::json;
use server::Server;

const FACES: usize = 100_000;
const ROUNDS: usize = 40;

fn main() {
    let folder = TestFolder::new();
    let photos = match std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        Some(photos) => std::path::absolute(photos).unwrap(),
        None => {
            folder.draw_photos(2000);
            folder.path("photos")
        }
    };
    let start = Instant::now();
    folder.gallery(&["add"]).arg(photos).succeeds();
    let (seconds, count) =
        (start.elapsed().as_secs_f64(), folder.column::<f64>("SELECT count(*) FROM sources")[0]);
    println!("add: {count} photos, {} faces, {:.0} photos a second", folder.faces(), count / seconds);

    picsom_start_up(&folder);
    grouping();
    // Each copy counts as another person, which leaves the engine the most groups to draw from.
    folder.repeat_faces(FACES);
    println!(
        "{} faces, {} MB on disk",
        folder.faces(),
        folder.path("faceswarm.gallery").metadata().unwrap().len() / 1_000_000
    );
    serve(&folder, &["--engine", "default"]);
    find(&folder);
    serve(&folder, &["--engine", "picsom", "--classifier", "svm"]);
}

/// Made-up people of five faces each, which are about as alike as real ones. The time is that of a whole command.
fn grouping() {
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(0);
    for faces in [FACES / 10, FACES] {
        let folder = TestFolder::with_copies(faces);
        let mut database = folder.database();
        let change = database.transaction().unwrap();
        let mut any = || Vec::from_iter((0..128).map(|_| random.random_range(-60..=60i8)));
        let centres = Vec::from_iter((0..faces / 5).map(|_| any()));
        for face in 0..faces {
            let identity =
                centres[face % centres.len()].iter().zip(any()).map(|(centre, own)| (centre + own) as u8);
            let update = "UPDATE faces SET identity = ?, time = id WHERE id = ?";
            change.execute(update, (Vec::from_iter(identity), face + 1)).unwrap();
        }
        change
            .execute_batch("DELETE FROM members; DELETE FROM people")
            .and_then(|()| change.commit())
            .unwrap();
        let seconds = |arguments: &[&str]| {
            let start = Instant::now();
            folder.gallery(arguments).succeeds();
            start.elapsed().as_secs_f64()
        };
        let (first, people) = (seconds(&["add", "photos"]), || {
            folder.column::<i64>("SELECT person FROM members ORDER BY face")
        });
        let (before, count) = (people(), folder.column::<usize>("SELECT count(*) FROM people")[0]);
        folder.draw_photos(103);
        let more = seconds(&["add", "photos"]);
        let moved = before.iter().zip(people()).filter(|(before, after)| *before != after).count();
        println!(
            "grouping {faces} faces of {} people: {first:.2} s, {count} groups; adding 100 photos: {more:.2} s, {moved} old faces moved",
            centres.len()
        );
    }
}

/// Ten times the faces should take about ten times as long, or less.
fn picsom_start_up(folder: &TestFolder) {
    let whole = folder.bytes();
    for faces in [240, 2400, 24_000] {
        folder.repeat_faces(faces);
        folder.database().execute("DELETE FROM faces WHERE id > ?", [faces]).unwrap();
        let start = Instant::now();
        let _server = Server::start(folder, &["--engine", "picsom"]);
        println!("serve --engine picsom, {faces} faces: ready in {:.2} s", start.elapsed().as_secs_f64());
        std::fs::write(folder.path("faceswarm.gallery"), &whole).unwrap();
    }
}

/// The whole command, from its start to its end, and then the same search on a running server.
fn find(folder: &TestFolder) {
    photo(0, 0).save(folder.path("query.png")).unwrap();
    let timed = |what: &str, work: &dyn Fn()| {
        let time = |_| {
            let start = Instant::now();
            work();
            start.elapsed().as_secs_f64() * 1e3
        };
        let mut ms: Vec<_> = (0..ROUNDS).map(time).collect();
        ms.sort_by(f64::total_cmp);
        println!("{what}: {:.0} ms (median), {:.0} ms at worst", ms[ROUNDS / 2], ms[ROUNDS - 1]);
    };
    timed("find, with a photo of one face", &|| {
        let printed = folder.gallery(&["find", "query.png", "--json"]).succeeds().stdout;
        assert_eq!(records(&printed)[0]["matches"].as_array().unwrap().len(), 10);
    });
    let server = Server::start(folder, &[]);
    timed("the page's \"That's them\"", &|| assert!(server.get("similar/1")["appearances"].is_array()));
}

fn serve(folder: &TestFolder, flags: &[&str]) {
    let start = Instant::now();
    let server = Server::start(folder, flags);
    let ready = start.elapsed().as_secs_f64();
    let mut asked = ("start", json!({"memories": {"hat": false}, "restricted_rounds": 10}));
    let mut round_ms = Vec::new();
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let round = server.post(asked.0, asked.1);
        let shown = round["shown"].as_array().unwrap();
        assert!(shown.iter().all(|id| server.ask(&format!("crop/{id}"), "").status == 200));
        round_ms.push(start.elapsed().as_secs_f64() * 1e3);
        asked = ("next", json!({"search": round["search"], "marked": shown[..3]}));
    }
    round_ms.sort_by(f64::total_cmp);
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap_or_default();
    let peak_kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
    println!(
        "serve {}: ready in {ready:.1} s; a round with its 20 crops takes {:.0} ms (median), {:.0} ms at worst; peak memory {:.0} MB",
        flags.join(" "),
        round_ms[ROUNDS / 2],
        round_ms[ROUNDS - 1],
        peak_kib.unwrap_or(f64::NAN) * 1024e-6,
    );
}
