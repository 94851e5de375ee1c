//! How fast `gallery add` takes small photos, and how a gallery of 100,000 faces serves.
//!
//!     cargo bench --bench gallery [-- FOLDER_OF_PHOTOS]

#![allow(dead_code, reason = "the tests' helpers do more than is needed here")]

#[path = "../tests/common/mod.rs"]
mod common;
#[path = "../tests/gallery/server.rs"]
mod server;
#[path = "../tests/gallery/studio.rs"]
mod studio;

use std::time::Instant;

use common::Run;
use serde_json::json;
use server::Server;
use studio::Studio;

const FACES: usize = 100_000;
const ROUNDS: usize = 40;

fn main() {
    let studio = Studio::new();
    let folder = match std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        Some(folder) => std::path::absolute(folder).unwrap(),
        None => {
            studio.shoot(2000);
            studio.path("photos")
        }
    };
    let start = Instant::now();
    studio.gallery(&["add"]).arg(folder).succeeds();
    let (seconds, photos) =
        (start.elapsed().as_secs_f64(), studio.column::<f64>("SELECT count(*) FROM sources")[0]);
    println!("add: {photos} photos, {} faces, {:.0} photos a second", studio.faces(), photos / seconds);

    fill(&studio);
    println!(
        "{} faces, {} MB on disk",
        studio.faces(),
        studio.path("faceswarm.gallery").metadata().unwrap().len() / 1_000_000
    );
    serve(&studio, &["--engine", "default"]);
    serve(&studio, &["--engine", "picsom", "--classifier", "svm"]);
}

/// Repeats the faces. What a round costs does not depend on what they look like.
fn fill(studio: &Studio) {
    let real = studio.faces();
    let copies = format!(
        "WITH RECURSIVE n(at) AS (SELECT {real} UNION ALL SELECT at + 1 FROM n WHERE at + 1 < {FACES})
         INSERT INTO faces SELECT at + 1, source, time, cx, cy, size, roll, worn, embedding, learned, eigen
         FROM n JOIN faces ON id = at % {real} + 1;
         INSERT INTO crops SELECT id, jpeg FROM faces JOIN crops ON face = (id - 1) % {real} + 1 WHERE id > {real}"
    );
    studio.database().execute_batch(&copies).unwrap();
}

fn serve(studio: &Studio, flags: &[&str]) {
    let start = Instant::now();
    let server = Server::start(studio, flags);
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
