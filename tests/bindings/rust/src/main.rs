//! `print-faces FILE WIDTH HEIGHT`: the lines that `test_same_faces.py` describes, from the Rust library.

use std::error::Error;

use faceswarm::{
    CoverStyle, Covers, Detector, Event, Face, Framer, FramingSettings, ImageView, Model, People, Recogniser,
    Settings, Tracker, Visits, hide,
};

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
    Ok(use_tracks(video, width, height)?)
}

fn use_tracks(mut video: Vec<u8>, width: usize, height: usize) -> Result<(), faceswarm::Error> {
    let (model, settings) = (Model::default(), Settings::default());
    let (mut tracker, mut covers) = (Tracker::new(&model, &settings)?, Covers::new(&model, &settings)?);
    let (mut people, mut visits) = (People::default(), Visits::new(Visits::LEAVE_AFTER, true)?);
    let mut framer = Framer::new(&FramingSettings::default())?;
    for (number, pixels) in video.chunks_mut(3 * width * height).enumerate() {
        let (frame, time) = (ImageView::rgb(pixels, width, height, 3 * width)?, number as f64 / 30.0);
        let mut faces = tracker.track_image(frame, time).to_vec();
        people.identify(frame, time, &mut faces);
        faces.iter().for_each(|face| print_face("person", number, face));
        visits.update(&faces, time).into_iter().for_each(print_event);
        let crop = framer.aim(&faces, [width, height], time, tracker.is_new_shot());
        println!("aim {} {} {} {}", crop.left, crop.top, crop.width, crop.height);
        let places = covers.find(frame, time);
        places.iter().for_each(|place| print_face("cover", number, place));
        hide(pixels, [width, height, 3], 3 * width, places, CoverStyle::Blur)?;
        println!("hidden {}", pixels.iter().map(|&byte| u64::from(byte)).sum::<u64>() % 65521);
    }
    visits.finish().into_iter().for_each(print_event);
    Ok(())
}

fn print_event(event: Event) {
    match event {
        Event::Occupied => println!("event 1 0 0 0"),
        Event::Arrive { id, person } => println!("event 2 {id} {} 0", person.unwrap_or(0)),
        Event::Leave { id, person, seconds } => println!("event 3 {id} {} {seconds}", person.unwrap_or(0)),
        Event::Vacant => println!("event 4 0 0 0"),
    }
}

fn print_face(label: &str, frame: usize, face: &Face) {
    let (pose, id) = (face.pose, face.id.unwrap_or(0));
    let place = [frame as f32, id as f32, pose.cx, pose.cy, pose.size, pose.roll, face.score];
    let landmarks = face.landmarks.into_iter().flatten().flatten();
    let later = [face.person.unwrap_or(0) as f32, face.followed.into()];
    print(label, place.into_iter().chain(face.yaw).chain(face.pitch).chain(landmarks).chain(later));
}

fn print(label: &str, values: impl Iterator<Item = f32>) {
    println!("{label}{}", values.map(|value| format!(" {value}")).collect::<String>());
}
