//! Faces that transparency holds, or hides.

use image::{DynamicImage, Rgb, RgbImage, Rgba, RgbaImage, imageops};

use crate::looking::*;
use crate::support::*;

/// The portrait, with each pixel's colour and alpha made from its grey level and its place.
fn drawn(pixel: impl Fn(u8, u32) -> [u8; 2]) -> RgbaImage {
    let grey = imageops::grayscale(&portrait());
    RgbaImage::from_fn(320, 240, |x, y| {
        let [colour, alpha] = pixel(grey.get_pixel(x, y)[0], x + 320 * y);
        Rgba([colour, colour, colour, alpha])
    })
}

/// It shows the portrait on a white page.
fn black_ink() -> RgbaImage {
    drawn(|level, _| [0, 255 - level])
}

fn channel(picture: &RgbaImage, channel: usize) -> RgbImage {
    RgbImage::from_fn(320, 240, |x, y| Rgb([picture.get_pixel(x, y)[channel]; 3]))
}

/// The first frame, as another program reads it.
fn read(scratch: &Scratch, name: &str) -> RgbaImage {
    match name.ends_with("heic") || name.ends_with("avif") {
        true => drop(scratch.shell(&format!("heif-convert {name} read.png")).succeeds()),
        false => scratch.ffmpeg(&format!("-y -i {name} -frames:v 1 -pix_fmt rgba read.png")),
    }
    image::open(scratch.path("read.png")).unwrap().into_rgba8()
}

#[test]
fn a_face_in_the_alpha_is_found_and_gone_in_every_style_and_format() {
    let (scratch, ink) = (Scratch::new(), black_ink());
    for name in ["a.png", "b.webp", "c.tif", "d.bmp"] {
        ink.save(scratch.path(name)).unwrap();
    }
    DynamicImage::from(ink.clone()).into_luma_alpha16().save(scratch.path("e.png")).unwrap();
    scratch.shell("heif-enc -q 90 -o f.heic a.png").succeeds();
    let styles = ["solid", "blur", "mosaic"].into_iter().cycle();
    for (name, style) in ["a.png", "b.webp", "c.tif", "d.bmp", "e.png", "f.heic"].into_iter().zip(styles) {
        scratch.run(&format!("redact {name} --output out/ --style {style} --threshold 0.5")).succeeds();
        let [before, after] = [name, &format!("out/{name}")].map(|name| channel(&read(&scratch, name), 3));
        assert_shown(&channel(&ink, 3), &before, &FACE);
        assert_hidden(&before, &after, &FACE);
        assert!(change_elsewhere(&before, &after) < 1.0, "{name}");
    }
    assert_eq!(read(&scratch, "out/a.png").get_pixel(150, 110).0, [0, 0, 0, 255]);
}

#[test]
fn a_face_is_found_however_colour_and_alpha_share_it() {
    let scratch = Scratch::new();
    let noise = |at: u32| {
        (at / 6 % 320 + at / 1920 * 53).wrapping_pow(3).wrapping_mul(2_654_435_761).to_be_bytes()[0]
    };
    // Colour and alpha are each as much noise as face, and their product is the face.
    let shared = |level: u8, at| {
        let alpha = level.max(noise(at)).max(1);
        [(u16::from(level) * 255 / u16::from(alpha)) as u8, alpha]
    };
    let on_white = |level: u8, at| {
        let [colour, alpha] = shared(255 - level, at);
        [255 - colour, alpha]
    };
    for (name, picture) in [
        ("white ink", drawn(|level, _| [255, level])),
        ("a negative", drawn(|level, _| [0, level])),
        ("all but unseen", drawn(|level, _| [level, 1])),
        ("on black", drawn(shared)),
        ("on white", drawn(on_white)),
    ] {
        picture.save(scratch.path("in.png")).unwrap();
        scratch.run("redact in.png --output out.png --style solid --overwrite").succeeds();
        let copy = image::open(scratch.path("out.png")).unwrap().into_rgba8();
        for corner in [[-0.4, -0.4], [0.4, -0.4], [0.4, 0.4], [-0.4, 0.4]] {
            let [x, y] = FACE.to_picture(corner);
            assert_eq!(copy.get_pixel(x as u32, y as u32).0, [0, 0, 0, 255], "{name}");
        }
    }
}

#[test]
fn a_face_in_the_alpha_of_a_video_is_found() {
    let scratch = Scratch::new();
    for (ink, ending, codec) in
        [(black_ink(), "apng", "apng"), (drawn(|level, _| [255, level]), "mkv", "ffv1")]
    {
        ink.save(scratch.path("in.png")).unwrap();
        scratch.ffmpeg(&format!("-loop 1 -i in.png -frames:v 2 -c:v {codec} in.{ending}"));
        scratch.run(&format!("redact in.{ending} --output out.{ending}")).succeeds();
        assert_hidden(&channel(&ink, 3), &channel(&read(&scratch, &format!("out.{ending}")), 3), &FACE);
    }
}

#[test]
fn hide_covers_the_alpha_of_a_picture_and_of_a_video() {
    let (scratch, ink) = (Scratch::new(), black_ink());
    ink.save(scratch.path("in.png")).unwrap();
    scratch.ffmpeg("-loop 1 -i in.png -frames:v 2 in.apng");
    scratch.ffmpeg("-loop 1 -i in.png -frames:v 2 -c:v ffv1 -pix_fmt yuva420p in.mkv");
    for (ending, style) in [("png", "blur"), ("png", "solid"), ("apng", "solid"), ("mkv", "mosaic")] {
        // No face is this large, so only the rectangle is covered.
        let flags = format!("--min-face 999 --hide 90,50,120,120 --style {style} --overwrite");
        scratch.run(&format!("redact in.{ending} --output out.{ending} {flags}")).succeeds();
        let after = channel(&read(&scratch, &format!("out.{ending}")), 3);
        assert_hidden(&channel(&ink, 3), &after, &FACE);
        // Some releases of ffmpeg round alpha up by one level on the way to planes.
        assert!(change_elsewhere(&channel(&ink, 3), &after) < 1.5, "{ending}");
    }
}

#[test]
fn no_colour_stays_under_a_transparent_pixel_and_none_comes_to_light() {
    let scratch = Scratch::new();
    let mut erased = DynamicImage::from(portrait()).into_rgba8();
    erased.enumerate_pixels_mut().for_each(|(x, _, pixel)| pixel[3] = if x < 240 { 0 } else { 255 });
    erased.save(scratch.path("in.png")).unwrap();
    scratch.ffmpeg("-loop 1 -i in.png -frames:v 2 in.apng");
    scratch.ffmpeg("-loop 1 -i in.png -frames:v 2 -c:v ffv1 -pix_fmt yuva420p in.mkv");
    scratch.ffmpeg("-loop 1 -i in.png -frames:v 2 -c:v libvpx-vp9 -pix_fmt yuva420p -lossless 1 in.webm");
    for (input, output) in
        [("png", "png"), ("png", "jpg"), ("apng", "apng"), ("mkv", "mkv"), ("webm", "webm")]
    {
        scratch.run(&format!("redact in.{input} --output out.{output} --min-face 999")).succeeds();
        let copy = read(&scratch, &format!("out.{output}"));
        let mut erased_part = copy.enumerate_pixels().filter(|(x, ..)| *x < 230);
        assert!(erased_part.all(|(.., pixel)| pixel.0[..3].iter().all(|&level| level < 4)), "{output}");
        assert!(copy.get_pixel(280, 120)[1].abs_diff(erased.get_pixel(280, 120)[1]) < 6, "{output}");
    }
}
