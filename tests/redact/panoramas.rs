//! A 360° photo has no edge, and stays one.

use faceswarm::Pose;
use image::RgbImage;

use crate::looking::*;
use crate::support::*;

const TAGGED: &str = r#"GPano:ProjectionType="equirectangular""#;

/// Turned so that column `seam` comes first.
fn turned(picture: &RgbImage, seam: u32) -> RgbImage {
    let (width, height) = picture.dimensions();
    RgbImage::from_fn(width, height, |x, y| *picture.get_pixel((x + seam) % width, y))
}

fn save_with_xmp(scratch: &Scratch, name: &str, picture: &RgbImage, attributes: &str, elements: &str) {
    let xmp = format!(
        r#"http://ns.adobe.com/xap/1.0/{}<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:GPano="http://ns.google.com/photos/1.0/panorama/" {attributes}>{elements}
        </rdf:Description></rdf:RDF></x:xmpmeta>"#,
        '\0'
    );
    scratch.save(name, picture);
    let jpeg = std::fs::read(scratch.path(name)).unwrap();
    let length = (xmp.len() as u16 + 2).to_be_bytes();
    scratch.write(name, [&jpeg[..2], b"\xff\xe1", &length, xmp.as_bytes(), &jpeg[2..]].concat());
}

#[test]
fn both_halves_of_a_face_on_the_seam_are_hidden_wherever_it_is_cut_and_in_a_replay() {
    let (scratch, face) = (Scratch::new(), Pose { size: 60.0, ..FACE });
    // The second has no tag, but the shape of a whole sphere.
    for (width, name) in [(400, "tagged.jpg"), (480, "bare.png")] {
        let scene = Stage::new(width, 240).picture(&[face]);
        for seam in [132, 142, 150, 158, 168] {
            match name {
                "tagged.jpg" => save_with_xmp(&scratch, name, &turned(&scene, seam), TAGGED, ""),
                _ => scratch.save(name, &turned(&scene, seam)),
            }
            let redact = format!("redact {name} --overwrite --style solid --output");
            scratch.run(&format!("{redact} out.png --log a.jsonl")).succeeds();
            let copy = turned(&scratch.picture("out.png"), width - seam);
            for corner in [[-0.4, -0.4], [0.4, -0.4], [0.4, 0.4], [-0.4, 0.4], [0.0, 0.0]] {
                let [x, y] = face.to_picture(corner);
                assert_eq!(copy.get_pixel(x as u32, y as u32).0, [0; 3], "{name} cut at {seam}: {corner:?}");
            }
            scratch.run(&format!("{redact} again.png --replay a.jsonl")).succeeds();
            assert!(scratch.picture("again.png") == scratch.picture("out.png"));
        }
    }
}

#[test]
fn the_projection_is_kept_in_every_format_with_xmp_and_nothing_else_of_the_xmp_is() {
    let scratch = Scratch::new();
    let elements = "<GPano:ProjectionType>equirectangular</GPano:ProjectionType>
        <GPano:CaptureSoftware>secret</GPano:CaptureSoftware>";
    let picture = turned(&portrait(), 150);
    save_with_xmp(&scratch, "a.jpg", &picture, r#"GPano:PoseHeadingDegrees="12""#, elements);
    // Each copy is the next one's input, so the tag is also read from each.
    for pair in ["a.jpg", "b.png", "c.webp", "d.tif", "e.heic", "f.jpg"].windows(2) {
        scratch.run(&format!("redact {} --output {}", pair[0], pair[1])).succeeds();
        let copy = scratch.read(pair[1]);
        assert!(copy.contains(TAGGED) && copy.matches("GPano:").count() == 1, "{}", pair[1]);
    }
    assert_hidden(&portrait(), &turned(&scratch.picture("b.png"), 170), &FACE);
    assert!(scratch.run("redact a.jpg --output g.bmp").succeeds().stderr.contains("dropped its 360° tag"));
}

#[test]
fn a_part_of_a_sphere_keeps_its_place_on_it_and_its_edges_do_not_meet() {
    let (scratch, face) = (Scratch::new(), Pose { cx: 50.0, ..FACE });
    let area = r#"GPano:FullPanoWidthPixels="960" GPano:FullPanoHeightPixels="480" GPano:CroppedAreaImageWidthPixels="480" GPano:CroppedAreaImageHeightPixels="240" GPano:CroppedAreaLeftPixels="10" GPano:CroppedAreaTopPixels="20""#;
    save_with_xmp(
        &scratch,
        "in.jpg",
        &Stage::new(480, 240).picture(&[face]),
        &format!("{TAGGED} {area}"),
        "",
    );
    let log = scratch.run("redact in.jpg --output out.jpg --log -").succeeds().stdout;
    assert_holds(&frames(&log)[0], &face);
    assert!(scratch.read("out.jpg").contains(area));
}
