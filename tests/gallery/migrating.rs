//! Galleries of formats 1 and 2, and of other weights. Release 0.1.0 made `format-1.gallery` from `photo(n % 3, n)`
//! for n up to 3, and trained the class `first` on the first character. `format-2.gallery` is of a run on the demo.

use std::fs;
use std::process::Stdio;

use rusqlite::types::Value as Cell;
use serde_json::json;

use crate::common::{Outcome, Run, records, wait_until};
use crate::folder::{TestFolder, photo};
use crate::server::Server;

fn format_1() -> TestFolder {
    let folder = TestFolder::new();
    fs::write(folder.path("faceswarm.gallery"), include_bytes!("format-1.gallery")).unwrap();
    folder
}

fn format(folder: &TestFolder) -> i32 {
    folder.column("PRAGMA user_version")[0]
}

/// Everything that a migration must leave as it is.
fn lasting(folder: &TestFolder) -> Vec<Vec<Cell>> {
    let tables = [
        ("sources", "id name stamp complete"),
        ("faces", "id source time cx cy size roll learned eigen"),
        ("crops", "face jpeg"),
        ("classes", "name tpr tnr classifier"),
        ("(SELECT rowid, * FROM sqlite_sequence WHERE name != 'people')", "name seq"),
    ];
    let columns =
        tables.into_iter().flat_map(|(table, names)| names.split(' ').map(move |name| (table, name)));
    columns
        .map(|(table, name)| folder.column(&format!("SELECT {name} FROM {table} ORDER BY rowid")))
        .collect()
}

/// Draws source `id` of the fixture as `name`, and makes the gallery say that it was added from there.
fn put_in_place(folder: &TestFolder, id: usize, name: &str) {
    let path = folder.path(name);
    photo((id - 1) % 3, id - 1).save(&path).unwrap();
    let about = path.metadata().unwrap();
    let changed = about.modified().unwrap().duration_since(std::time::UNIX_EPOCH).unwrap();
    let row = (path.to_str().unwrap().as_bytes(), format!("{}:{}", about.len(), changed.as_nanos()), id);
    folder.database().execute("UPDATE sources SET name = ?, stamp = ? WHERE id = ?", row).unwrap();
}

#[track_caller]
fn assert_finds_the_first_character(folder: &TestFolder) {
    photo(0, 50).save(folder.path("query.png")).unwrap();
    let found = records(&folder.gallery(&["find", "query.png", "--json", "--top", "2"]).succeeds().stdout);
    let is_first = |file: &str| file.ends_with("/0.png") || file.ends_with("/3.png");
    let matches = found[0]["matches"].as_array().unwrap();
    assert!(
        matches.len() == 2 && matches.iter().all(|it| is_first(it["file"].as_str().unwrap())),
        "{found:?}"
    );
}

#[test]
fn a_gallery_of_format_1_opens_whole_and_is_migrated_once() {
    let folder = format_1();
    let before = lasting(&folder);
    let listed = folder.gallery(&["list"]).succeeds();
    assert!(listed.stderr.contains("is of format 1") && listed.stdout.contains("first"), "{listed:?}");
    assert_eq!((format(&folder), lasting(&folder)), (3, before));
    assert_eq!(folder.people()[0], "1: 0? 3?");
    let migrated = folder.bytes();
    assert_finds_the_first_character(&folder);
    assert_eq!(folder.bytes(), migrated);

    let layout = "SELECT m.name || ' ' || coalesce(c.name || ' ' || c.type, '')
                  FROM sqlite_schema AS m LEFT JOIN pragma_table_info(m.name) AS c ORDER BY m.name, cid";
    assert_eq!(folder.column::<String>(layout), TestFolder::with_gallery(1).column::<String>(layout));
}

#[test]
fn a_gallery_of_format_2_opens_whole_and_gains_its_people() {
    let folder = TestFolder::new();
    fs::write(folder.path("faceswarm.gallery"), include_bytes!("format-2.gallery")).unwrap();
    let before = lasting(&folder);
    assert!(folder.gallery(&["list"]).succeeds().stderr.contains("is of format 2, and becomes format 3"));
    assert_eq!((format(&folder), lasting(&folder)), (3, before));
    assert_eq!((folder.faces(), folder.column("SELECT count(*) FROM members")), (3, vec![3]));
}

#[test]
fn a_gallery_of_format_2_with_these_weights_keeps_its_vectors() {
    let folder = TestFolder::with_gallery(4);
    let tables =
        ["members", "rejections", "people", "orphans", "regions_read", "region_names", "identity_model"];
    let drops = tables.map(|table| format!("DROP TABLE {table};")).concat();
    folder.database().execute_batch(&format!("{drops} PRAGMA user_version = 2")).unwrap();
    let all = || (lasting(&folder), folder.column::<Vec<u8>>("SELECT identity FROM faces"));
    let before = all();
    assert_finds_the_first_character(&folder);
    assert_eq!((all(), format(&folder)), (before, 3));
}

#[test]
fn a_face_of_format_1_that_is_forgotten_while_its_file_is_away_stays_so_when_that_returns_changed() {
    let folder = format_1();
    put_in_place(&folder, 1, "away.png");
    let photo = fs::read(folder.path("away.png")).unwrap();
    fs::remove_file(folder.path("away.png")).unwrap();
    folder.gallery(&["forget", "--face", "1"]).succeeds();
    fs::write(folder.path("away.png"), [&photo[..], b"five stars"].concat()).unwrap();
    assert!(folder.gallery(&["add", "away.png"]).succeeds().stderr.contains("left out 1 forgotten face"));
    assert_eq!(folder.faces(), 3);
}

#[test]
fn a_class_of_format_1_judges_faces_that_are_added_later() {
    let folder = format_1();
    folder.draw_photos(66);
    folder.gallery(&["add", "photos"]).succeeds();
    let round = Server::start(&folder, &[])
        .post("start", json!({"memories": {"first": true}, "restricted_rounds": 10}));
    let character = |id: &serde_json::Value| {
        let file = &folder.files()[id.as_u64().unwrap() as usize - 1];
        file.trim_end_matches(".png").parse::<usize>().unwrap() % 3
    };
    assert_eq!(round["shown"].as_array().unwrap().iter().map(character).collect::<Vec<_>>(), [0; 20]);
}

#[test]
fn a_kill_in_the_middle_leaves_format_1_as_it_was() {
    let folder = format_1();
    folder.repeat_faces(400);
    // With so small a cache, changes reach the file long before the commit.
    folder.database().execute_batch("PRAGMA default_cache_size = 10").unwrap();
    let (bytes, before) = (folder.bytes(), lasting(&folder));
    let first_face: Vec<u8> = folder.column("SELECT embedding FROM faces WHERE id = 1").remove(0);
    let copies = |file: &[u8]| {
        file.chunks(4096).filter(|page| page.windows(16).any(|it| it == &first_face[..16])).count()
    };
    let untouched = copies(&bytes);

    let mut migrating =
        folder.gallery(&["list"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("new features in the file", || copies(&folder.bytes()) < untouched);
    migrating.kill().unwrap();
    migrating.wait().unwrap();
    assert!(folder.path("faceswarm.gallery-journal").exists(), "the kill came too late");

    let again = TestFolder::new();
    for name in ["faceswarm.gallery", "faceswarm.gallery-journal"] {
        fs::copy(folder.path(name), again.path(name)).unwrap();
    }
    // Reading it rolls the journal back, as the release that made it would.
    assert!(format(&folder) == 1 && folder.bytes() == bytes);
    assert_finds_the_first_character(&again);
    assert_eq!(again.column::<String>("PRAGMA integrity_check"), ["ok"]);
    assert!(format(&again) == 3 && lasting(&again) == before);
    assert_eq!(again.column::<usize>("SELECT count(*) FROM faces WHERE length(identity) = 128"), [400]);
}

#[test]
fn commands_that_open_it_at_once_migrate_it_once() {
    let folder = format_1();
    let start = |_| folder.gallery(&["list"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let outcomes = [0; 3].map(start).map(|child| Outcome::from(child.wait_with_output().unwrap()));
    assert!(outcomes.iter().all(|outcome| outcome.status == Some(0)), "{outcomes:?}");
    assert_eq!(outcomes.iter().filter(|outcome| outcome.stderr.contains("format 1")).count(), 1);
}

#[test]
fn what_was_forgotten_stays_so_though_its_file_is_moved_or_copied() {
    let folder = format_1();
    for (id, name) in [(1, "stays.png"), (2, "moved.png"), (4, "copied.png")] {
        put_in_place(&folder, id, name);
    }
    // What `forget --face` did.
    folder.database().execute_batch("PRAGMA foreign_keys = ON; DELETE FROM faces WHERE id != 3").unwrap();
    fs::rename(folder.path("moved.png"), folder.path("renamed.png")).unwrap();
    fs::copy(folder.path("copied.png"), folder.path("copy.png")).unwrap();
    let said = folder.gallery(&["add", "stays.png", "renamed.png", "copy.png"]).succeeds().stderr;
    assert!(said.contains("added 0 faces") && said.contains("1 left out as copies"), "{said}");

    photo(0, 9).save(folder.path("new.png")).unwrap();
    folder.gallery(&["add", "new.png"]).succeeds();
    assert_eq!(folder.column::<i64>("SELECT id FROM faces"), [3, 5]);
}

#[test]
fn a_damaged_crop_is_named_and_does_not_stop_the_rest() {
    let folder = format_1();
    folder.database().execute_batch("UPDATE crops SET jpeg = x'ffd8' WHERE face = 2").unwrap();
    let said = folder.gallery(&["list"]).succeeds().stderr;
    assert!(said.contains("the crop of face 2 is damaged") && said.contains("holds 4 faces"), "{said}");
    assert_finds_the_first_character(&folder);
    assert_eq!(Server::start(&folder, &[]).get("similar/2")["appearances"], json!([]));
}

#[test]
fn faces_that_other_weights_described_are_described_again() {
    let folder = TestFolder::with_gallery(6);
    let server = Server::start(&folder, &[]);
    let other = "UPDATE weights SET fingerprint = 'other'; UPDATE faces SET identity = zeroblob(128)";
    folder.database().execute_batch(other).unwrap();
    let refusal = server.ask("gallery", "");
    assert!(refusal.status == 500 && String::from_utf8_lossy(&refusal.body).contains("its own weights"));
    assert!(folder.gallery(&["list"]).succeeds().stderr.contains("was made with other weights"));
    assert_finds_the_first_character(&folder);
    assert_eq!(server.get("gallery")["faces"], 6);
}
