//! Checks on real faces, which run when `FACESWARM_DATA` is set.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::Hash;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Run, data};
use crate::folder::TestFolder;
use crate::server::Server;

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn unseen_people_are_found_in_few_rounds_and_their_eyeglasses_seen() {
    let archive = data("gallery/test.tar.gz");
    let folder = TestFolder::new();
    Command::new("tar").arg("-xf").arg(archive).current_dir(folder.path("")).succeeds();
    let printed = folder.gallery(&["bench", "test/labels.csv", "--json"]).succeeds().stdout;
    let report: Value = serde_json::from_str(&printed).unwrap();
    // Each bound lies just beyond the figure in docs/gallery-results.md.
    let bounds = [
        ("/faces", 2390.0..=2410.0),
        ("/nearest_same_person", 0.80..=1.0),
        ("/rounds/random/median", 15.0..=17.0),
        ("/rounds/picsom/median", 1.0..=10.0),
        ("/rounds/picsom/mean", 1.0..=13.2),
        ("/rounds/default/median", 1.0..=3.0),
        ("/rounds/default/p90", 1.0..=8.0),
        ("/attributes/eyeglasses/tpr", 0.97..=1.0),
        ("/attributes/eyeglasses/tnr", 0.98..=1.0),
        ("/attributes/eyeglasses/fsha_10", 16.0..=30.0),
        ("/attributes/eyeglasses/fsha_20", 16.0..=30.0),
        // Of 86 faces, so each is over a point.
        ("/attributes/moustache/tpr", 0.86..=1.0),
        ("/attributes/moustache/tnr", 0.92..=1.0),
        ("/attributes/beard/tpr", 0.91..=1.0),
        ("/attributes/beard/tnr", 0.905..=1.0),
        ("/attributes/hat/tpr", 0.94..=1.0),
        ("/attributes/hat/tnr", 0.945..=1.0),
        ("/svm_attributes/eyeglasses/tpr", 0.85..=1.0),
        ("/svm_attributes/eyeglasses/tnr", 0.905..=1.0),
    ];
    let value = |figure| report.pointer(figure).and_then(Value::as_f64).unwrap();
    let outside: Vec<_> =
        bounds.into_iter().filter(|(figure, allowed)| !allowed.contains(&value(figure))).collect();
    assert!(outside.is_empty(), "{outside:?} do not hold in {report}");
}

/// Of the pairs of pictures that share a person in the gallery, the share that do in truth; and the other way round.
fn pairs_right_and_found(folder: &TestFolder, truth: &HashMap<i64, String>, pictures: &[String]) -> [f64; 2] {
    fn pairs<T: Hash + Eq>(items: impl Iterator<Item = T>) -> f64 {
        let mut counts = HashMap::new();
        items.map(|item| *counts.entry(item).and_modify(|earlier| *earlier += 1.0).or_insert(0.0)).sum()
    }
    let people: Vec<i64> = folder.column("SELECT person FROM members ORDER BY face");
    let faces = || (1..).zip(&people).filter_map(|(face, person)| Some((person, truth.get(&face)?)));
    let right = pairs(faces());
    [right / pairs(faces().map(|(person, _)| person)), right / pairs(pictures.iter())]
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn unseen_people_are_grouped_and_one_screen_of_suggestions_each_finds_most_of_the_rest() {
    let folder = TestFolder::new();
    Command::new("tar").arg("-xf").arg(data("gallery/test.tar.gz")).current_dir(folder.path("")).succeeds();
    folder.gallery(&["add", "test/images"]).succeeds();
    let labels = fs::read_to_string(folder.path("test/labels.csv")).unwrap();
    let labels: HashMap<_, _> = (labels.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>()))
        .map(|row| (row[0].rsplit('/').next().unwrap(), row[1].to_owned()))
        .collect();
    // A label is about the picture's main face, which is stored first.
    let (files, main) = (folder.files(), folder.column::<i64>("SELECT min(id) FROM faces GROUP BY source"));
    let truth: HashMap<_, _> =
        main.into_iter().map(|face| (face, labels[&*files[face as usize - 1]].clone())).collect();
    let pictures: Vec<_> = labels.into_values().collect();
    let unaided = pairs_right_and_found(&folder, &truth, &pictures);

    // The user takes each person for whoever their cover shows, and makes no mistake.
    let (server, mut answered) = (Server::start(&folder, &[]), HashSet::new());
    for card in server.get("people").as_array().unwrap() {
        let (person, Some(who)) = (&card["person"], truth.get(&card["cover"].as_i64().unwrap())) else {
            continue;
        };
        let offered = server.ask(&format!("suggestions/{person}"), "");
        if offered.status == 200 && answered.insert(who) {
            let offered: Vec<Value> = serde_json::from_slice(&offered.body).unwrap();
            let (confirmed, rejected): (Vec<_>, Vec<_>) = offered
                .iter()
                .map(|face| face["id"].as_i64().unwrap())
                .partition(|face| truth.get(face) == Some(who));
            server.post("judge", json!({"person": person, "confirmed": confirmed, "rejected": rejected}));
        }
    }
    let helped = pairs_right_and_found(&folder, &truth, &pictures);
    println!("right and found: {unaided:.3?} unaided, and {helped:.3?} after {} screens", answered.len());
    // Each bound lies just beyond the figure in docs/gallery-results.md.
    assert!(unaided[0] >= 0.975 && unaided[1] >= 0.44 && helped[0] >= 0.975 && helped[1] >= 0.85);
}
