//! Pictures as cameras, phones and scanners save them, made by the usual tools.

use faceswarm_pictures::picture::{self, Pages};
use image::{DynamicImage, ImageEncoder, RgbImage, imageops};

use crate::support::*;

/// With odd sides, so that no row fills its last block or byte.
fn sample() -> RgbImage {
    Stage::new(163, 121).picture(&[faceswarm::Pose { cx: 70.0, cy: 55.0, size: 60.0, roll: 10.0 }])
}

/// The mean difference of all channels.
#[track_caller]
fn difference(found: &RgbImage, wanted: &RgbImage) -> f64 {
    assert_eq!(found.dimensions(), wanted.dimensions());
    let total: u32 =
        found.iter().zip(wanted.iter()).map(|(found, wanted)| u32::from(found.abs_diff(*wanted))).sum();
    f64::from(total) / wanted.len() as f64
}

#[test]
fn a_jpeg_of_any_sampling_decodes_as_libjpeg_decodes_it() {
    let scratch = Scratch::new();
    scratch.save("in.png", &sample());
    scratch.ffmpeg("-i in.png in.ppm");
    let usual = [
        "cjpeg -sample 1x1 in.ppm",
        "cjpeg -sample 2x1 in.ppm",
        "cjpeg -sample 1x2 in.ppm",
        "cjpeg -sample 2x2 in.ppm",
        "cjpeg -progressive -sample 1x2 in.ppm",
        "cjpeg -grayscale -sample 1x2 in.ppm",
        "cjpeg -rgb in.ppm",
        "cjpeg -sample 2x1 in.ppm | jpegtran -rotate 90",
        "ffmpeg -v error -i in.ppm -f mjpeg -",
    ];
    // These are not interpolated.
    let rare = ["4x1", "1x4", "2x2,2x1,1x2", "1x1,2x2,2x2"]
        .map(|sampling| format!("cjpeg -sample {sampling} in.ppm > a.jpg && djpeg -nosmooth a.jpg > a.pnm"));
    for line in usual.map(|kind| format!("{kind} > a.jpg && djpeg a.jpg > a.pnm")).iter().chain(&rare) {
        scratch.shell(line).succeeds();
        let found =
            picture::load_rgb(&scratch.path("a.jpg")).unwrap_or_else(|error| panic!("{line}: {error:#}"));
        let difference = difference(&found, &picture::load_rgb(&scratch.path("a.pnm")).unwrap());
        assert!(difference < 0.5, "{line}: {difference}");
    }
    scratch.shell("cjpeg -sample 3x1 in.ppm > a.jpg && faceswarm detect a.jpg").fails(1, "a rare sampling");
}

#[test]
fn a_tiff_of_any_usual_kind_gives_its_pixels() {
    let scratch = Scratch::new();
    scratch.save("in.png", &sample());
    let check = |kind: &str, wanted: &RgbImage, most: f64| {
        let found =
            picture::load_rgb(&scratch.path("a.tif")).unwrap_or_else(|error| panic!("{kind}: {error:#}"));
        assert!(difference(&found, wanted) <= most, "{kind}: {}", difference(&found, wanted));
    };
    for format in ["pal8", "ya8", "ya16be", "gray", "gray16be", "monob", "rgb24", "rgba", "rgb48be"] {
        scratch.ffmpeg(&format!("-y -i in.png -pix_fmt {format} wanted.png"));
        scratch.ffmpeg("-y -i wanted.png first.tif");
        let wanted = scratch.picture("wanted.png");
        // As it is, in big-endian tiles, and as BigTIFF.
        for options in ["", "-B -t -w 64 -l 64 -c zip", "-8 -c lzw"] {
            scratch.shell(&format!("tiffcp {options} first.tif a.tif")).succeeds();
            check(&format!("{format} {options}"), &wanted, 0.0);
        }
    }
    scratch.ffmpeg("-y -i in.png first.tif");
    scratch.shell("tiffcp -p separate first.tif a.tif").succeeds();
    check("in planes", &sample(), 0.0);
    scratch.shell("tiffcp -c jpeg:95 -r 128 first.tif a.tif && tiffcp -c none a.tif rgb.tif").succeeds();
    check("as JPEG", &scratch.picture("rgb.tif"), 0.5);
    scratch.shell("cp first.tif a.tif && tiffset -s Orientation 6 a.tif").succeeds();
    check("turned", &imageops::rotate90(&sample()), 0.0);
}

#[test]
fn every_page_of_a_tiff_is_read_but_not_its_thumbnail() {
    let scratch = Scratch::new();
    scratch.save("blank.tif", &RgbImage::new(40, 30));
    scratch.save("thumbnail.tif", &RgbImage::new(4, 3));
    scratch.save("face.png", &portrait());
    scratch.ffmpeg("-i face.png -pix_fmt pal8 face.tif");
    let join = "tiffset -s SubfileType 1 thumbnail.tif && tiffcp blank.tif thumbnail.tif face.tif blank.tif pages.tif";
    scratch.shell(join).succeeds();
    let widths: Vec<_> =
        Pages::open(&scratch.path("pages.tif")).unwrap().map(|page| page.unwrap().width()).collect();
    assert_eq!(widths, [40, 320, 40]);
    assert_eq!(frames(&scratch.run("run pages.tif --headless --log -").succeeds().stdout).len(), 3);
    if cfg!(feature = "gallery") {
        assert!(scratch.run("gallery add pages.tif --gallery g").succeeds().stderr.contains("added 1 face"));
    }
}

/// A phone's photo, stored on its side, as a JPEG and converted to HEIC.
fn save_as_phones_do(scratch: &Scratch) {
    let mut sideways = image::codecs::jpeg::JpegEncoder::new_with_quality(
        std::fs::File::create(scratch.path("phone.jpg")).unwrap(),
        95,
    );
    sideways.set_exif_metadata(TURN_CLOCKWISE.into()).unwrap();
    imageops::rotate270(&portrait()).write_with_encoder(sideways).unwrap();
    scratch.shell("mkdir in && heif-enc -q 70 -t 64 -p preset=ultrafast phone.jpg -o in/a.HEIC").succeeds();
}

#[test]
fn heic_and_avif_are_read_upright_and_in_colour() {
    let scratch = Scratch::new();
    save_as_phones_do(&scratch);
    DynamicImage::from(portrait()).into_rgba16().save(scratch.path("deep.png")).unwrap();
    // Like a phone, this gives the rotation twice: in the way of HEIF, and in EXIF.
    scratch.shell("avifenc -s 10 --min 10 --max 20 --irot 3 phone.jpg in/b.avif").succeeds();
    scratch.shell("heif-enc -q 70 -b 10 -p preset=ultrafast deep.png -o in/c.hif").succeeds();
    for name in scratch.names_in("in") {
        let mut pages = Pages::open(&scratch.path("in").join(&name)).unwrap();
        let difference = difference(&pages.next().unwrap().unwrap().into_rgb(), &portrait());
        assert!(difference < 3.0 && pages.len() == 0, "{name}: {difference}");
    }
    let found = frames(&scratch.run("detect in").succeeds().stdout);
    assert_eq!(found.len(), 3);
    found.iter().for_each(|frame| assert_holds(frame, &FACE));
    if cfg!(feature = "gallery") {
        assert!(scratch.run("gallery add in --gallery g").succeeds().stderr.contains("added 3 faces"));
    }
    let whole = std::fs::read(scratch.path("in/a.HEIC")).unwrap();
    scratch.write("cut.heic", &whole[..whole.len() / 2]);
    scratch.run("detect cut.heic").fails(1, "cut.heic: the picture is damaged");
}

#[test]
fn without_libheif_its_package_is_named_and_other_pictures_are_searched() {
    let scratch = Scratch::new();
    save_as_phones_do(&scratch);
    let mut detect = scratch.run("detect in phone.jpg");
    let log =
        detect.env("FACESWARM_LIBHEIF", scratch.path("absent.so")).fails(1, "apt install libheif1").stdout;
    assert_holds(&frames(&log)[0], &FACE);
}

#[test]
fn a_jpeg_past_the_limit_is_refused_without_being_read() {
    let scratch = Scratch::new();
    scratch.save("huge.jpg", &sample());
    std::fs::File::options()
        .write(true)
        .open(scratch.path("huge.jpg"))
        .unwrap()
        .set_len((1 << 30) + 1)
        .unwrap();
    // With half a gibibyte of address space, reading it would fail in another way.
    scratch
        .shell("ulimit -v 524288; faceswarm detect --threads 1 huge.jpg")
        .fails(1, "past the limit of 1 GiB");
}

#[test]
fn a_picture_may_be_65535_pixels_a_side_and_no_more() {
    let scratch = Scratch::new();
    scratch.save("longest.png", &RgbImage::new(65535, 1));
    assert_eq!(frames(&scratch.run("detect longest.png").succeeds().stdout)[0]["width"], 65535);
    for name in ["longer.png", "longer.tif"] {
        scratch.save(name, &RgbImage::new(1, 65536));
        for command in ["detect", "run --headless"] {
            scratch.run(&format!("{command} {name}")).fails(1, "65535 a side");
        }
    }
}
