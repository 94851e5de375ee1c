//! The commands that read labels: `train` and `bench`.

use std::fs;

use serde_json::{Value, json};

use crate::common::Run;
use crate::folder::TestFolder;
use crate::server::Server;

const PHOTOS: usize = 60;

/// `first` is true of the first character, `coin` cannot be seen, and `rare` has three examples.
fn labelled() -> TestFolder {
    let folder = TestFolder::with_gallery(PHOTOS);
    let row = |photo: usize| {
        let [first, coin, rare] =
            [photo.is_multiple_of(3), (photo * photo / 7).is_multiple_of(2), photo < 3].map(u8::from);
        format!("photos/{photo}.png,{},{first},{coin},{rare},{first}\n", photo % 30)
    };
    let rows: String = (0..PHOTOS).map(row).collect();
    fs::write(folder.path("labels.csv"), format!("file,person,First,coin,rare,eyeglasses\n{rows}")).unwrap();
    folder
}

#[test]
fn a_trained_class_filters_the_search_until_it_is_forgotten() {
    let folder = labelled();
    for classifier in ["default", "svm"] {
        let trained = folder
            .gallery(&["train", "labels.csv", "--class", "FIRST", "--classifier", classifier])
            .succeeds();
        assert!(trained.stdout.starts_with("first: TPR 100.0%, TNR 100.0%"), "{trained:?}");
        assert!(!trained.stderr.contains("warning"));
        let round = Server::start(&folder, &[])
            .post("start", json!({"memories": {"first": true}, "restricted_rounds": 10}));
        let shown = round["shown"].as_array().unwrap();
        assert!(shown.len() == 20 && shown.iter().all(|id| id.as_i64().unwrap() % 3 == 1), "{round}");
    }
    assert_eq!(folder.faces(), PHOTOS);
    folder.gallery(&["forget", "--class", "first"]).succeeds();
    assert_eq!(
        Server::start(&folder, &[]).get("gallery")["classes"],
        json!(["eyeglasses", "moustache", "beard", "hat"])
    );
}

#[test]
fn a_class_below_80_percent_gets_a_warning() {
    let said = labelled().gallery(&["train", "labels.csv", "--class", "coin"]).succeeds().stderr;
    assert!(said.contains("warning: coin") && said.contains("below 80%"), "{said}");
}

#[test]
fn bad_labels_leave_the_gallery_as_it_was() {
    let folder = labelled();
    let before = folder.bytes();
    folder.gallery(&["train", "labels.csv"]).fails(1, "rare has too few examples: 3 faces of 3 people");
    folder.gallery(&["train", "labels.csv", "--class", "scarf"]).fails(1, "no `scarf` column");
    fs::write(folder.path("photos/4.png"), "words").unwrap();
    folder.gallery(&["train", "labels.csv", "--class", "first"]).fails(1, "labels.csv, line 6: cannot read");
    fs::remove_file(folder.path("photos/4.png")).unwrap();
    folder
        .gallery(&["train", "labels.csv", "--class", "first"])
        .fails(1, "line 6: there is no file photos/4.png");
    assert_eq!(folder.bytes(), before);
}

#[test]
fn the_benchmark_has_its_fixed_fields_and_repeats_whatever_the_threads() {
    let folder = labelled();
    folder.gallery(&["train", "labels.csv", "--class", "first"]).succeeds();
    let bench = |threads| {
        let flags = ["--json", "--study", "--gallery", "faceswarm.gallery", "--threads", threads];
        folder.gallery(&["bench", "labels.csv"]).args(flags).succeeds().stdout
    };
    let printed = bench("1");
    assert_eq!(printed, bench("2"));
    let report: Value = serde_json::from_str(&printed).unwrap();
    for engine in ["random", "picsom", "default"] {
        let [median, p90] = ["median", "p90"].map(|key| report["rounds"][engine][key].as_u64().unwrap());
        assert!(1 <= median && median <= p90 && p90 <= 3, "{report}");
    }
    let first = &report["attributes"]["first"];
    assert_eq!((&first["tpr"], &first["tnr"], &first["people"]), (&json!(1.0), &json!(1.0), &json!(10)));
    assert!(["fsha_10", "fsha_20"].iter().all(|key| first[key].as_f64().unwrap() > 2.0), "{first}");
    assert!(report["svm_attributes"]["eyeglasses"]["tpr"].is_number());
    assert_eq!(report["study"]["eyeglasses"].as_array().unwrap().len(), 11);
    assert!(folder.gallery(&["bench", "labels.csv"]).succeeds().stdout.contains("stand-in for a person"));
}
