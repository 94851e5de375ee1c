use faceswarm::Pose;
use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Run, Stage, data, faceswarm, write_y4m};
use crate::{json_of, number, wandering};

fn rows(results: &Value) -> [&Value; 5] {
    ["swarm-warm", "swarm-cold", "swarm-cold-scalar", "coarse-grid", "exhaustive"].map(|search| {
        let row = results["rows"].as_array().unwrap().iter().find(|row| row["search"] == search);
        row.unwrap_or_else(|| panic!("no {search} in {results}"))
    })
}

#[test]
fn both_models_agree_with_their_scans_on_one_thread_and_on_two() {
    let (folder, stage) = (tempdir().unwrap(), Stage::new(320, 240));
    let video = folder.path().join("clip.y4m");
    write_y4m(&video, (0..20).map(|frame| stage.picture(&[wandering(frame)])));
    for model in ["paper", "default"] {
        let [one, two] = ["1", "2"].map(|threads| {
            let flags = ["--model", model, "--min-face", "70", "--scan-frames", "2", "--threads", threads];
            json_of(faceswarm().arg("bench").arg(&video).args(flags))
        });
        let [warm, cold, scalar, coarse, scan] = rows(&one);
        assert_eq!([&one["scan_faces"], &warm["frames"], &scan["frames"]], [2, 20, 2], "{one}");
        assert_eq!(cold["evaluations"], scalar["evaluations"]);
        assert!(number(&coarse["evaluations"]) < number(&scan["evaluations"]));
        for (row, other) in rows(&one).into_iter().zip(rows(&two)) {
            assert!(row["agreement"] == 1.0 && number(&row["fps"]) > 0.0, "{row}");
            assert_eq!(row["evaluations"], other["evaluations"]);
        }
    }
}

#[test]
fn by_default_ten_frames_with_a_face_are_compared_beside_the_published_swarm_and_charted() {
    let (folder, stage) = (tempdir().unwrap(), Stage::new(160, 120));
    let (video, page) = (folder.path().join("<b>clip.y4m"), folder.path().join("race.html"));
    let face = |frame: usize| Pose { cx: 70.0 + frame as f32 / 2.0, cy: 60.0, size: 64.0, roll: 5.0 };
    write_y4m(&video, (0..40).map(|frame| stage.picture(&[face(frame)][..usize::from(frame < 28)])));
    let bench = || {
        let mut command = faceswarm();
        command.arg("bench").arg(&video).args(["--min-face", "50", "--output"]).arg(&page);
        command
    };
    let results = json_of(&mut bench());
    assert!(
        results["scan_frames_with_faces"] == 10 && number(&rows(&results)[4]["frames"]) > 10.0,
        "{results}"
    );
    assert_eq!(results["ratios"].as_array().unwrap().len(), 4);
    for ratio in results["ratios"].as_array().unwrap() {
        assert!(
            0.0 < number(&ratio["spread"][0]) && number(&ratio["spread"][0]) < number(&ratio["spread"][1]),
            "{ratio}"
        );
    }
    assert_eq!(results["published"]["rows"][0]["frames"], 40);
    for ascent in [&results["ascent"], &results["published"]["ascent"]] {
        for search in ["swarm", "random"] {
            let scores: Vec<_> =
                ascent[search].as_array().unwrap().iter().filter_map(Value::as_f64).collect();
            assert!(scores.is_sorted() && scores.len() > 3 && scores[scores.len() - 1] > 0.0, "{ascent}");
        }
    }
    let html = std::fs::read_to_string(&page).unwrap();
    assert!(html.matches("<svg").count() == 4 && html.contains("&lt;b&gt;clip") && !html.contains("NaN"));
    assert!(html.contains("fewer places and still be slower") && !html.contains("too few frames"));
    bench().fails(1, "--overwrite");
}

#[test]
fn with_no_face_to_agree_on_there_is_no_agreement() {
    let folder = tempdir().unwrap();
    let video = folder.path().join("black.y4m");
    write_y4m(&video, [image::RgbImage::new(48, 36)]);
    let flags = ["--model", "paper", "--min-face", "20"];
    let results = json_of(faceswarm().arg("bench").arg(&video).args(flags));
    assert!(results["rows"].as_array().unwrap().iter().all(|row| row["agreement"].is_null()), "{results}");
    let table = faceswarm().arg("bench").arg(&video).args(flags).succeeds().stdout;
    assert!(
        ["CPU", "Kernels", "48x36", "Against the full scan", "No coarse grid", "too few"]
            .iter()
            .all(|word| table.contains(word)),
        "{table}"
    );
    faceswarm().arg("bench").arg(&video).args(["--min-face", "200"]).fails(1, "--min-face");
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn on_a_webcam_clip_the_published_swarm_looks_at_a_sliver_of_the_scans_windows() {
    let video = data("video/one-person.mp4");
    let flags =
        "--model paper --size 640x480 --min-face 48 --max-roll 30 --frames 60 --scan-frames 3".split(' ');
    let results = json_of(faceswarm().arg("bench").arg(video).args(flags));
    let [warm, cold, .., scan] = rows(&results);
    for (swarm, times) in [(warm, 2000.0), (cold, 200.0)] {
        assert!(times * number(&swarm["evaluations"]) < number(&scan["evaluations"]), "{results}");
        assert_eq!(swarm["agreement"], 1.0, "{results}");
    }
}
