//! The slowest test. Its name sorts first, so that the others run beside it.

use std::collections::BTreeSet;

use faceswarm::GrayView;

use crate::common::data;
use crate::scenes::tracker;

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn panning_over_empty_rooms_gives_at_most_two_tracks() {
    let folder = data("test/empty/images");
    let mut rooms: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    rooms.sort();
    let (mut tracker, mut tracks, each) = (tracker(), BTreeSet::new(), 108_000 / rooms.len());
    for (index, room) in rooms.iter().enumerate() {
        let room = image::open(room)
            .unwrap()
            .resize_exact(800, 600, image::imageops::FilterType::Triangle)
            .into_luma8();
        for n in 0..each {
            let phase = std::f32::consts::TAU * n as f32 / each as f32;
            let (x, y) =
                ((80.0 + 80.0 * (2.0 * phase).sin()) as usize, (60.0 + 60.0 * (3.0 * phase).cos()) as usize);
            let window = GrayView::new(&room.as_raw()[y * 800 + x..], 640, 480, 800).unwrap();
            tracks.extend(tracker.track(window, (index * each + n) as f64 / 30.0).iter().map(|face| face.id));
        }
    }
    println!("{} false tracks", tracks.len());
    assert!(tracks.len() <= 2);
}
