//! Made-up video: heads laid over a room, at known poses.

use faceswarm::{Face, GrayView, Model, Pose, Settings, Tracker};
use image::GrayImage;
use image::imageops::{FilterType, grayscale, interpolate_bilinear, resize};
use rand::Rng;
use serde_json::Value;

use crate::common::{Stage, data_folder, poses};

/// A picture and the pose of the face in it.
pub struct Head(GrayImage, Pose);

/// A room and two people.
pub struct Cast {
    pub room: GrayImage,
    pub heads: [Head; 2],
}

/// The demo's average faces, and real people in real rooms where the data is at hand.
pub fn casts() -> Vec<Cast> {
    let stage = Stage::new(640, 480);
    let (centre, offstage) = (at(320.0, 240.0, 140.0, 0.0), at(-999.0, 0.0, 9.0, 0.0));
    let head = |poses: &[Pose]| Head(grayscale(&stage.picture(poses)), centre);
    let mut casts = vec![Cast {
        room: grayscale(&stage.picture(&[])),
        heads: [head(&[centre]), head(&[offstage, centre])],
    }];
    if let Some(folder) = data_folder().map(|folder| folder.join("test")) {
        let truth = std::fs::read_to_string(folder.join("bioid/truth.jsonl")).unwrap();
        let head = |line: usize| {
            let record: Value = serde_json::from_str(truth.lines().nth(line).unwrap()).unwrap();
            let picture = image::open(folder.join("bioid").join(record["file"].as_str().unwrap())).unwrap();
            Head(picture.into_luma8(), poses(&record)[0])
        };
        for (room, people) in
            [("401_kitchen", [100, 900]), ("420_bedroom", [500, 1300]), ("440_bathroom", [1100, 300])]
        {
            let room = image::open(folder.join(format!("empty/images/{room}.jpg"))).unwrap().into_luma8();
            casts.push(Cast { room: resize(&room, 640, 480, FilterType::Triangle), heads: people.map(head) });
        }
    }
    casts
}

pub fn at(cx: f32, cy: f32, size: f32, roll: f32) -> Pose {
    Pose { cx, cy, size, roll }
}

impl Cast {
    /// The room with a head at each pose; the second head is in front.
    pub fn frame(&self, poses: &[Pose]) -> GrayImage {
        let mut frame = self.room.clone();
        for (Head(picture, source), pose) in self.heads.iter().zip(poses) {
            let Some(bounds) = Pose { size: 1.8 * pose.size, ..*pose }.clipped_bounds(640, 480) else {
                continue;
            };
            let (sin, cos) = pose.roll.to_radians().sin_cos();
            for (x, y) in (0..bounds.width * bounds.height)
                .map(|i| (bounds.x + i % bounds.width, bounds.y + i / bounds.width))
            {
                let (dx, dy) = ((x as f32 - pose.cx) / pose.size, (y as f32 - pose.cy) / pose.size);
                let (right, down) = (dx * cos + dy * sin, dy * cos - dx * sin);
                let [from_x, from_y] = source.to_picture([right, down]);
                if (right / 0.6).hypot(down / 0.88) < 1.0
                    && let Some(pixel) = interpolate_bilinear(picture, from_x, from_y)
                {
                    frame.put_pixel(x as u32, y as u32, pixel);
                }
            }
        }
        frame
    }
}

/// Adds nearly Gaussian noise with a deviation of 3.
pub fn with_noise(mut frame: GrayImage, rng: &mut impl Rng) -> GrayImage {
    for pixel in frame.iter_mut() {
        let sum: f32 = rng.random::<[u8; 4]>().into_iter().map(f32::from).sum();
        *pixel = (f32::from(*pixel) + (sum - 510.0) * 3.0 / 147.8).round() as u8;
    }
    frame
}

pub fn view(picture: &GrayImage) -> GrayView<'_> {
    picture.try_into().unwrap()
}

pub fn tracker() -> Tracker {
    Tracker::new(&Model::default(), &Settings::default()).unwrap()
}

/// The faces of each frame, at 30 frames a second and default settings.
pub fn track(frames: impl IntoIterator<Item = GrayImage>) -> Vec<Vec<Face>> {
    track_with_seed(frames, 0)
}

pub fn track_with_seed(frames: impl IntoIterator<Item = GrayImage>, seed: u64) -> Vec<Vec<Face>> {
    let mut settings = Settings::default();
    settings.seed = seed;
    let mut tracker = Tracker::new(&Model::default(), &settings).unwrap();
    frames
        .into_iter()
        .zip(0..)
        .map(|(frame, n)| tracker.track(view(&frame), f64::from(n) / 30.0).to_vec())
        .collect()
}

/// Between centres, in sizes of the true face.
pub fn offset(found: &Pose, truth: &Pose) -> f32 {
    (found.cx - truth.cx).hypot(found.cy - truth.cy) / truth.size
}

pub fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.sort_by(f32::total_cmp);
    values[values.len() / 2]
}
