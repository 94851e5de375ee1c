use std::path::Path;

use faceswarm::{Detector, Face, GrayView, Model, Pose, Settings, Tracker};
use image::GrayImage;
use image::imageops::grayscale;
use serde_json::Value;

use crate::common::{Stage, data, faceswarm, is_near, records};
use crate::{json_of, number, wandering};

fn staged(poses: &[Pose]) -> GrayImage {
    grayscale(&Stage::new(320, 240).picture(poses))
}

fn settings() -> Settings {
    let mut settings = Settings::default();
    settings.min_face = Some(60.0);
    settings
}

fn track(tracker: &mut Tracker, picture: &GrayImage, frame: usize) -> Vec<Face> {
    tracker.track(GrayView::try_from(picture).unwrap(), frame as f64 / 30.0).to_vec()
}

#[test]
fn it_reports_the_square_of_the_log_whatever_came_before() {
    let mut reused = Detector::new(&Model::paper(), &settings()).unwrap();
    for truth in (0..60).step_by(10).map(wandering) {
        let picture = staged(&[truth]);
        let view = GrayView::try_from(&picture).unwrap();
        let [face] = *reused.detect(view) else { panic!("no face at {truth:?}") };
        assert!(is_near(&face.pose, &truth, 0.15, 8.0), "{face:?} is not at {truth:?}");
        assert!((0.5..=1.0).contains(&face.score) && face.landmarks.is_none());
        assert_eq!(Detector::new(&Model::paper(), &settings()).unwrap().detect(view), [face]);
    }
}

#[test]
fn flat_and_tiny_pictures_have_no_face() {
    let mut detector = Detector::new(&Model::paper(), &Settings::default()).unwrap();
    for (width, height) in [(1, 1), (2, 300), (21, 21), (160, 120)] {
        let picture = GrayImage::from_pixel(width, height, [128].into());
        assert_eq!(detector.detect(GrayView::try_from(&picture).unwrap()), []);
    }
}

#[test]
fn a_warm_swarm_follows_a_face_under_one_id_for_a_few_hundred_evaluations() {
    let mut tracker = Tracker::new(&Model::paper(), &settings()).unwrap();
    let mut evaluations = 0;
    for frame in 0..80 {
        let faces = track(&mut tracker, &staged(&[wandering(frame)]), frame);
        assert!(is_near(&faces[0].pose, &wandering(frame), 0.04, 4.0), "frame {frame}: {faces:?}");
        assert_eq!(faces[0].id, Some(1));
        evaluations += tracker.evaluations();
    }
    assert!(evaluations / 80 < 500, "{evaluations}");
}

#[test]
fn a_face_keeps_its_id_through_a_short_absence_but_not_a_long_one() {
    let mut tracker = Tracker::new(&Model::paper(), &settings()).unwrap();
    let (face, blank) = (staged(&[wandering(0)]), GrayImage::new(320, 240));
    let steps = [(0, &face), (1, &blank), (20, &face), (21, &blank), (70, &blank), (71, &face)];
    let seen = steps.map(|(frame, picture)| {
        let id = track(&mut tracker, picture, frame).first().and_then(|face| face.id);
        (id, tracker.unreported().count())
    });
    assert_eq!(seen, [(Some(1), 0), (None, 1), (Some(1), 0), (None, 1), (None, 1), (Some(2), 0)]);
}

#[test]
fn once_warm_it_does_not_allocate_whether_it_follows_or_searches_afresh() {
    let mut tracker = Tracker::new(&Model::paper(), &settings()).unwrap();
    let mut detector = Detector::new(&Model::paper(), &settings()).unwrap();
    let pictures: Vec<_> = (0..20)
        .map(|n| if n % 8 == 3 { GrayImage::new(320, 240) } else { staged(&[wandering(n)]) })
        .collect();
    let [cold, warm] = [0..5, 5..20].map(|frames| {
        let counts = allocation_counter::measure(|| {
            for frame in frames {
                let view = GrayView::try_from(&pictures[frame]).unwrap();
                tracker.track(view, frame as f64 / 30.0);
                detector.detect(view);
            }
        });
        counts.count_total
    });
    assert!(cold > 0 && warm == 0, "{cold} {warm}");
}

#[test]
fn a_model_of_format_1_opens_and_a_newer_one_is_refused() {
    let mut bytes = include_bytes!("../fixtures/svm-format-1.safetensors").to_vec();
    let picture = staged(&[wandering(0)]);
    let mut detector = Detector::new(&Model::from_bytes(&bytes).unwrap(), &settings()).unwrap();
    assert!(is_near(
        &detector.detect(GrayView::try_from(&picture).unwrap())[0].pose,
        &wandering(0),
        0.15,
        8.0
    ));

    let field = br#""format":"1""#;
    let at = bytes.windows(field.len()).position(|window| window == field).unwrap();
    bytes[at + field.len() - 2] = b'9';
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("upgrade"));
}

/// The figures of `eval` on every fifth picture of BioID, since all of them take minutes.
fn on_bioid_sample(bioid: &Path, flags: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let truth = folder.path().join("truth.jsonl");
    let all = records(&std::fs::read_to_string(bioid.join("truth.jsonl")).unwrap());
    let sample = all.into_iter().step_by(5).map(|mut record| {
        record["file"] = bioid.join(record["file"].as_str().unwrap()).to_str().into();
        record.to_string() + "\n"
    });
    std::fs::write(&truth, sample.collect::<String>()).unwrap();
    let figures =
        json_of(faceswarm().arg("eval").arg(truth).args(["--model", "paper"]).args(flags.split(' ')));
    assert_eq!(figures["frames"], 305);
    figures
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn bioid_passes_table_one() {
    let bioid = data("test/bioid");
    for (scale, turn, least) in [(0.25, 0, 0.9362), (0.3, 20, 0.8836)] {
        let flags =
            format!("--scale {scale} --turn {turn} --min-face {} --max-face {}", 90.0 * scale, 220.0 * scale);
        let figures = on_bioid_sample(&bioid, &flags);
        assert!(number(&figures["detected_iou_25"]) >= least, "{flags}: {figures}");
        assert!(number(&figures["detected_iou_50"]) >= 0.8, "{flags}: {figures}");
    }
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn bioid_at_full_size_is_framed_tightly() {
    let bioid = data("test/bioid");
    let figures = on_bioid_sample(&bioid, "--min-face 90 --max-face 220 --max-roll 25");
    assert!(number(&figures["tight_recall"]) >= 0.85, "{figures}");
}
