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
    for (figure, allowed) in [
        ("/faces", 2350.0..=2410.0),
        ("/rounds/random/median", 14.0..=18.0),
        ("/rounds/picsom/median", 1.0..=13.0),
        ("/rounds/default/median", 1.0..=4.0),
        ("/rounds/default/p90", 1.0..=10.0),
        ("/attributes/eyeglasses/tpr", 0.96..=1.0),
        ("/attributes/eyeglasses/tnr", 0.96..=1.0),
        ("/attributes/eyeglasses/fsha_10", 8.0..=30.0),
        ("/attributes/eyeglasses/fsha_20", 8.0..=30.0),
        // Of 85 faces, so each is over a point.
        ("/attributes/moustache/tpr", 0.8..=1.0),
        ("/attributes/moustache/tnr", 0.88..=1.0),
        ("/svm_attributes/eyeglasses/tpr", 0.8..=1.0),
        ("/svm_attributes/eyeglasses/tnr", 0.8..=1.0),
    ] {
        let value = report.pointer(figure).and_then(Value::as_f64).unwrap();
        assert!(allowed.contains(&value), "{figure} is {value}, outside {allowed:?}");
    }
}
