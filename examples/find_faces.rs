//! Prints the faces in a picture: `cargo run --release --example find_faces photo.jpg`

use faceswarm::{Detector, ImageView, Model, Settings};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a picture")?;
    let picture = image::open(path)?.into_rgb8();
    let mut detector = Detector::new(&Model::default(), &Settings::default())?;
    for face in detector.detect_image(ImageView::try_from(&picture)?) {
        println!("{:?} scores {:.2}", face.pose, face.score);
    }
    Ok(())
}
