//! A program written against all of release 0.1.0's library. It needs no feature, and it must never need editing.

use std::fmt::Debug;

use faceswarm::{Detector, Error, Face, GrayView, Model, Pose, Rect, Settings, Tracker};

pub fn main() {
    traits();
    geometry();
    views();
    errors();
    for model in [Model::default(), Model::paper()] {
        search(&model, &settings());
    }
}

fn traits() {
    fn value<T: Debug + Clone + PartialEq + Send + Sync + 'static>() {}
    fn copied<T: Debug + Copy + Send + Sync>() {}
    fn engine<T: Debug + Send + Sync + 'static>() {}
    fn default<T: Default + Clone>() {}
    fn exact<T: Eq>() {}
    fn error<T: std::error::Error>() {}
    let _ = [value::<Face>, value::<Pose>, value::<Rect>, value::<Settings>, value::<Error>];
    let _ = [copied::<Face>, copied::<Pose>, copied::<Rect>, copied::<GrayView<'_>>];
    let _ = [engine::<Detector>, engine::<Tracker>, engine::<Model>];
    let _ = [default::<Pose>, default::<Settings>, default::<Model>, exact::<Rect>, error::<Error>];
}

fn geometry() {
    let pose = Pose { cx: 20.0_f32, cy: 30.0_f32, size: 10.0_f32, roll: 0.0_f32 };
    assert_eq!(pose.to_picture([0.5, 0.0]), [25.0_f32, 30.0]);
    assert_eq!(pose.corners(), [[15.0_f32, 25.0], [25.0, 25.0], [25.0, 35.0], [15.0, 35.0]]);
    let bounds = Rect { x: 15_usize, y: 25_usize, width: 7_usize, height: 11_usize };
    assert_eq!(pose.clipped_bounds(22_usize, 100_usize), Some(bounds));
    assert_eq!(pose.clipped_bounds(5, 5), None);
}

fn views() {
    let pixels = [0_u8; 28];
    let view: GrayView<'_> = GrayView::new(&pixels, 8_usize, 3_usize, 10_usize).unwrap();
    assert_eq!((view.width(), view.height()), (8_usize, 3_usize));
    assert_eq!((GrayView::MAX_PIXELS, GrayView::MAX_SIDE), (400_000_000_usize, 65_535_usize));
}

fn errors() {
    let layout = Error::Layout { width: 2_usize, height: 3_usize, stride: 4_usize, len: 1_usize };
    assert_eq!(GrayView::new(&[0], 2, 3, 4).unwrap_err(), layout);
    let too_large = Error::TooLarge { width: 70_000_usize, height: 1_usize };
    assert_eq!(GrayView::new(&[0], 70_000, 1, 70_000).unwrap_err(), too_large);

    let mut settings = Settings::default();
    settings.effort = -1.0;
    let refusal = Detector::new(&Model::default(), &settings).unwrap_err();
    let Error::Setting { name, value, allowed } = refusal else { panic!("{refusal}") };
    let refusal: (&'static str, f32, &'static str) = (name, value, allowed);
    assert_eq!((refusal.0, refusal.1), ("effort", -1.0));

    let Err(Error::Model(why)) = Model::from_bytes(&b"no model"[..]) else { panic!("that was no model") };
    assert_ne!(why, String::new());
}

fn settings() -> Settings {
    let mut settings = Settings::default();
    let Settings { min_face, max_face, max_roll, threshold, effort, seed, threads, smoothing, .. } = settings;
    assert_eq!([min_face, max_face, max_roll, threshold], [None::<f32>; 4]);
    assert_eq!((effort, seed, threads, smoothing), (1.0_f32, 0_u64, 1_usize, 1.0_f32));
    (settings.min_face, settings.max_face, settings.max_roll) = (Some(24.0), Some(48.0), Some(30.0));
    (settings.threshold, settings.effort, settings.seed) = (Some(0.99), 0.5, 7);
    (settings.threads, settings.smoothing) = (2, 0.0);
    settings
}

fn search(model: &Model, settings: &Settings) {
    assert!((0.0_f32..=1.0).contains(&model.threshold()));
    assert_eq!(Model::MAX_BYTES, 64_usize << 20);
    let pixels = vec![128_u8; 96 * 64];
    let blank = GrayView::new(&pixels, 96, 64, 96).unwrap();

    let mut detector: Detector = Detector::new(model, settings).unwrap();
    let faces: &[Face] = detector.detect(blank);
    assert_eq!(faces.iter().map(fields).count(), 0);
    assert!(detector.evaluations() > 0_u64);

    let mut tracker: Tracker = Tracker::new(model, settings).unwrap();
    let faces: &[Face] = tracker.track(blank, 0.0_f64);
    assert!(faces.is_empty());
    assert_eq!(tracker.unreported().collect::<Vec<Pose>>(), []);
    let particles: &[Pose] = tracker.particles();
    assert!(particles.len() as u64 <= tracker.evaluations());
}

type Landmarks = [[f32; 2]; 5];

fn fields(&Face { pose, score, landmarks, id, .. }: &Face) -> (Pose, f32, Option<Landmarks>, Option<u64>) {
    (pose, score, landmarks, id)
}
