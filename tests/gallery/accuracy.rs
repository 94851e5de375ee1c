//! Checks on real faces, which run when `FACESWARM_DATA` is set.

use std::process::Command;

use serde_json::Value;

use crate::common::{Run, data};
use crate::folder::TestFolder;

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
