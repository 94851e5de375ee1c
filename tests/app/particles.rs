//! The particles view, as `--output` shows it.

use crate::common::{Run, frames};
use crate::support::Scratch;

#[test]
fn every_frame_shows_a_swarm_and_the_faces_are_as_they_would_have_been() {
    let scratch = Scratch::new();
    let run = "faceswarm run demo --headless --size 640x360 --frames 12 --log -";
    let [plain, watched] = ["", "--particles --draw none --output seen.y4m"].map(|flags| {
        let log = scratch.shell(&format!("{run} {flags}")).succeeds().stdout;
        frames(&log)
            .iter()
            .map(|frame| (frame["faces"].clone(), frame["evaluations"].clone()))
            .collect::<Vec<_>>()
    });
    assert_eq!(plain, watched);
    scratch.ffmpeg("-i seen.y4m %d.png");
    for (frame, (faces, _)) in (1..).zip(&watched) {
        let picture = scratch.picture(&format!("{frame}.png"));
        let is_ring = |[red, green, blue]: [u8; 3]| red > 200 && green > 190 && blue < 130;
        let rings: Vec<_> = picture.enumerate_pixels().filter(|(_, _, pixel)| is_ring(pixel.0)).collect();
        for face in faces.as_array().unwrap() {
            let [cx, cy, size] = ["cx", "cy", "size"].map(|field| face[field].as_f64().unwrap());
            let is_on_face =
                |&(x, y, _): &(u32, u32, _)| (f64::from(x) - cx).hypot(f64::from(y) - cy) < size / 2.0;
            // The first frame is searched from cold, by one swarm with one global best.
            assert!(frame == 1 || rings.iter().any(is_on_face), "frame {frame}: {face}");
        }
    }
}
