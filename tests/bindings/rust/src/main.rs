//! `print-faces FILE WIDTH HEIGHT`: the lines that `test_same_faces.py` describes, from the Rust library.

use std::error::Error;

use faceswarm::{Detector, Face, ImageView, Model, Recogniser, Settings, Tracker};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, width, height] = &arguments[..] else {
        return Err("usage: print-faces FILE WIDTH HEIGHT".into());
    };
    let (video, width, height): (_, usize, usize) = (std::fs::read(file)?, width.parse()?, height.parse()?);
    let frames =
        video.chunks(3 * width * height).map(|pixels| ImageView::rgb(pixels, width, height, 3 * width));
    let frames = frames.collect::<Result<Vec<_>, _>>()?;

    let mut recogniser = Recogniser::default();
    for face in Detector::new(&Model::default(), &Settings::default())?.detect_image(frames[0]) {
        print_face("detect", 0, face);
        if let Some(embedding) = recogniser.embed(frames[0], face) {
            print("embed", embedding.values().iter().copied());
        }
        print("crop", frames[0].upright_crop(face.pose, 8)?.into_iter().map(f32::from));
    }

    let mut settings = Settings::default();
    (settings.min_face, settings.max_face, settings.max_roll) = (Some(30.0), Some(120.0), Some(150.0));
    (settings.threshold, settings.effort, settings.seed, settings.smoothing) = (Some(0.75), 1.5, 7, 2.0);
    let mut tracker = Tracker::new(&Model::default(), &settings)?;
    for label in ["track", "again"] {
        for (number, &frame) in frames.iter().enumerate() {
            for face in tracker.track_image(frame, number as f64 / 30.0) {
                print_face(label, number, face);
            }
        }
        tracker.reset();
    }
    Ok(())
}

fn print_face(label: &str, frame: usize, face: &Face) {
    let (pose, id) = (face.pose, face.id.unwrap_or(0));
    let place = [frame as f32, id as f32, pose.cx, pose.cy, pose.size, pose.roll, face.score];
    let landmarks = face.landmarks.into_iter().flatten().flatten();
    print(label, place.into_iter().chain(face.yaw).chain(face.pitch).chain(landmarks));
}

fn print(label: &str, values: impl Iterator<Item = f32>) {
    println!("{label}{}", values.map(|value| format!(" {value}")).collect::<String>());
}
