//! A picture keeps its format, depth, transparency and profile, and nothing else.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::tiff::TiffEncoder;
use image::codecs::webp::WebPEncoder;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageReader, imageops};

use crate::looking::*;
use crate::support::*;

/// A header with no tags, and filling that does not compress: libpng ignores a profile that is too short.
fn profile() -> Vec<u8> {
    let mut profile = vec![0; 132];
    profile.extend(1..=120);
    profile[3] = 252;
    profile[12..24].copy_from_slice(b"mntrRGB XYZ ");
    profile[36..40].copy_from_slice(b"acsp");
    profile
}

fn encode(picture: &DynamicImage, mut encoder: impl ImageEncoder) {
    encoder.set_icc_profile(profile()).unwrap();
    picture.write_with_encoder(encoder).unwrap();
}

fn decode(scratch: &Scratch, name: &str) -> (DynamicImage, Option<Vec<u8>>) {
    let mut decoder = ImageReader::open(scratch.path(name)).unwrap().into_decoder().unwrap();
    let profile = decoder.icc_profile().unwrap();
    (DynamicImage::from_decoder(decoder).unwrap(), profile)
}

#[test]
fn a_folder_is_mirrored_with_depth_transparency_and_profiles() {
    let (scratch, mut deep) = (Scratch::new(), DynamicImage::from(portrait()).into_rgba16());
    deep.enumerate_pixels_mut()
        .for_each(|(x, y, pixel)| (pixel[2], pixel[3]) = (pixel[2] ^ 1, (30000 + x * 99 + y) as u16));
    let deep = DynamicImage::from(deep);
    scratch.write("in/more/notes.txt", "");
    let file = |name: &str| std::fs::File::create(scratch.path(name)).unwrap();
    encode(&deep, PngEncoder::new(file("in/a.png")));
    encode(&deep, TiffEncoder::new(file("in/more/b.tif")));
    encode(&deep.to_rgba8().into(), WebPEncoder::new_lossless(file("in/more/c.webp")));
    let said = scratch.run("redact in --output in/out").succeeds().stderr;
    assert!(said.contains("more/notes.txt"), "{said}");
    for name in ["a.png", "more/b.tif", "more/c.webp"] {
        let [(before, _), (after, kept)] =
            ["in", "in/out"].map(|folder| decode(&scratch, &format!("{folder}/{name}")));
        assert_eq!((after.color(), kept), (before.color(), Some(profile())), "{name}");
        assert_hidden(&before.to_rgb8(), &after.to_rgb8(), &FACE);
        let [before, after] = [before, after].map(DynamicImage::into_rgba16);
        let is_clear = |x: u32, y: u32| (x as f32 - FACE.cx).hypot(y as f32 - FACE.cy) > 1.1 * FACE.size;
        let mut clear = before.enumerate_pixels().filter(|&(x, y, _)| is_clear(x, y));
        assert!(clear.all(|(x, y, pixel)| pixel[3] == after.get_pixel(x, y)[3]), "{name}");
        assert!(before.rows().next_back().unwrap().eq(after.rows().next_back().unwrap()), "{name}");
    }
    scratch.run("redact in --output in/out --overwrite").succeeds();
    assert_eq!(scratch.names_in("in/out"), ["a.png", "more"]);
}

#[test]
fn a_jpeg_keeps_its_orientation_and_quality_but_no_thumbnail_or_trailer() {
    let (scratch, mut bytes) = (Scratch::new(), Vec::new());
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 70);
    encoder.set_exif_metadata([TURN_CLOCKWISE, b"secret thumbnail"].concat()).unwrap();
    encode(&imageops::rotate270(&portrait()).into(), encoder);
    scratch.write("in.jpg", [&bytes[..], b"secret video"].concat());
    let said = scratch.run("redact in.jpg --output out.jpg").succeeds().stderr;
    assert!(said.contains("EXIF") && said.contains("follows the picture"), "{said}");
    let [(before, _), (after, kept)] = ["in.jpg", "out.jpg"].map(|name| decode(&scratch, name));
    let [before, after] = [before, after].map(|stored| stored.rotate90().into_rgb8());
    assert_hidden(&before, &after, &FACE);
    assert!(change_elsewhere(&before, &after) < 0.3 && kept == Some(profile()));
    let copy = std::fs::read(scratch.path("out.jpg")).unwrap();
    assert!(copy.windows(TURN_CLOCKWISE.len()).any(|part| part == TURN_CLOCKWISE));
    assert!(!scratch.read("out.jpg").contains("secret") && copy.len() < bytes.len() * 11 / 10);
}

#[test]
fn a_heic_stays_one_and_loses_its_thumbnail() {
    let scratch = Scratch::new();
    encode(&portrait().into(), PngEncoder::new(std::fs::File::create(scratch.path("in.png")).unwrap()));
    scratch
        .shell("heif-enc -q 90 -t 160 -o in.heic in.png && faceswarm redact in.heic --output out.heic")
        .succeeds();
    scratch.shell("heif-convert -q 95 out.heic out.jpg").succeeds();
    assert!(scratch.read("in.heic").contains("thmb") && !scratch.read("out.heic").contains("thmb"));
    assert!(scratch.read("out.heic").contains("mntrRGB XYZ"));
    assert_hidden(&portrait(), &scratch.picture("out.jpg"), &FACE);
}

#[test]
fn every_page_of_a_tiff_is_hidden() {
    let scratch = Scratch::new();
    scratch.save("page.tif", &portrait());
    scratch.shell("tiffcp page.tif page.tif in.tif && faceswarm redact in.tif --output out.tif && tiffsplit out.tif").succeeds();
    ["xaaa.tif", "xaab.tif"]
        .iter()
        .for_each(|page| assert_hidden(&portrait(), &scratch.picture(page), &FACE));
}
