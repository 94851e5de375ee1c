use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use image::{DynamicImage, ImageEncoder, RgbImage, imageops};

use crate::support::*;

fn files_in(log: &str) -> Vec<String> {
    frames(log).iter().map(|frame| frame["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
#[ignore = "needs FACESWARM_DATA"]
fn every_way_of_saving_a_real_portrait_gives_the_same_upright_face() {
    let formats = data("formats");
    let paths = formats.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let portraits = paths.filter(|path| path.file_name().unwrap().to_str().unwrap().starts_with("portrait"));
    let scratch = Scratch::new();
    let mut detect = scratch.run("detect --crops crops");
    let frames = frames(&detect.arg(formats.join("portrait-exif-1.jpg")).args(portraits).succeeds().stdout);
    let plain = poses(&frames[0])[0];
    assert!(frames.len() == 15 && plain.roll.abs() < 10.0);
    for frame in &frames {
        assert!(
            frame["width"] == 256 && matches!(&poses(frame)[..], [face] if is_near(face, &plain, 0.05, 3.0)),
            "{frame}"
        );
    }
    for crop in frames_of_folder(&scratch, "crops") {
        assert!(poses(&crop)[0].roll.abs() < 4.0, "{crop}");
    }
}

fn frames_of_folder(scratch: &Scratch, folder: &str) -> Vec<serde_json::Value> {
    frames(&scratch.run(&format!("detect {folder}")).succeeds().stdout)
}

#[test]
fn content_and_orientation_decide_how_a_picture_is_read() {
    let (scratch, upright) = (Scratch::new(), portrait());
    for name in ["in/a.png", "in/b.JPG", "in/c.bmp", "in/d.tiff", "in/e.webp", "in/f.ppm", "in/g.gif"] {
        scratch.save(name, &upright);
    }
    std::fs::copy(scratch.path("in/a.png"), scratch.path("in/really-png.jpg")).unwrap();
    DynamicImage::from(upright.clone()).into_rgba16().save(scratch.path("in/deep.png")).unwrap();
    let mut sideways =
        image::codecs::jpeg::JpegEncoder::new(std::fs::File::create(scratch.path("in/phone.jpg")).unwrap());
    sideways.set_exif_metadata(TURN_CLOCKWISE.into()).unwrap();
    imageops::rotate270(&upright).write_with_encoder(sideways).unwrap();
    let frames = frames_of_folder(&scratch, "in");
    assert_eq!(frames.len(), 10);
    frames.iter().for_each(|frame| assert_holds(frame, &FACE));
}

#[test]
fn pictures_from_one_pixel_up_give_a_result() {
    let scratch = Scratch::new();
    for (width, height) in [(1, 1), (2, 1), (1, 900), (7, 7), (19, 19), (25, 24), (3000, 2)] {
        let picture = RgbImage::from_fn(width, height, |x, y| image::Rgb([(x * 37 + y * 91) as u8; 3]));
        ["png", "jpg"]
            .iter()
            .for_each(|format| scratch.save(&format!("in/{width}x{height}.{format}"), &picture));
    }
    for flags in ["detect in --output out", "detect in --model paper", "run in --headless --log -"] {
        assert_eq!(frames(&scratch.run(flags).succeeds().stdout).len(), 14, "{flags}");
    }
}

#[test]
fn unreadable_files_are_named_and_the_rest_are_searched() {
    let scratch = Scratch::new();
    scratch.save("in/1.jpg", &portrait());
    scratch.save("in/deeper/9.png", &portrait());
    let whole = std::fs::read(scratch.path("in/1.jpg")).unwrap();
    scratch.write("in/2-cut.jpg", &whole[..whole.len() / 2]);
    scratch.write("in/3-empty.png", "");
    scratch.write("in/4-page.jpg", "<html>");
    scratch.write("in/5-huge.pgm", "P5 50000 50000 255\n");
    scratch.write("in/notes.txt", "");
    scratch.write("in/new.jxl", "");
    let outcome = scratch.run("detect in gone.jpg").fails(1, "2-cut.jpg: the JPEG is damaged or cut short");
    for words in [
        "3-empty.png: the file is empty",
        "4-page.jpg: it is not a JPEG",
        "limit of 400 megapixels",
        "gone.jpg",
        "1 JPEG XL",
    ] {
        assert!(outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    assert_eq!(outcome.stderr.lines().count(), 6);
    assert_eq!(files_in(&outcome.stdout), ["in/1.jpg", "in/deeper/9.png"]);
    assert_eq!(records(&outcome.stdout).last().unwrap()["damaged"], 5);
}

#[test]
fn a_batch_is_logged_in_order_with_the_same_faces_whatever_the_threads() {
    let scratch = Scratch::new();
    let names: Vec<_> = (0..24).map(|number| format!("in/{number}.bmp")).collect();
    for (number, name) in (0..).zip(&names) {
        scratch.save(
            name,
            &imageops::crop_imm(&portrait(), number, 0, if number % 3 == 0 { 290 } else { 9 }, 240)
                .to_image(),
        );
    }
    let [one, two] =
        ["detect in --threads 1", "detect in --threads 2"].map(|flags| scratch.run(flags).succeeds().stdout);
    assert_eq!((files_in(&two), faces_of(&two)), (names, faces_of(&one)));
    assert_holds(&frames(&two)[0], &FACE);
    assert_eq!(faces_of(&scratch.run("detect in/21.bmp").succeeds().stdout)[0], faces_of(&two)[21]);
}

#[test]
fn a_list_of_files_is_read_as_people_save_it() {
    let scratch = Scratch::new();
    ["é a.png", "b.png", "more/c.png"].iter().for_each(|name| scratch.save(name, &RgbImage::new(4, 4)));
    let list = "\u{feff}b.png \r\n\r\n\"é a.png\"\r\nmore";
    scratch.write("notepad.txt", list);
    scratch.write("powershell.txt", list.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.write("mac.txt", "b.png\re\u{301} a.png\rmore\r");
    for name in ["notepad.txt", "powershell.txt", "mac.txt"] {
        let log = scratch.run(&format!("detect --files-from {name}")).succeeds().stdout;
        assert_eq!(files_in(&log), ["b.png", "é a.png", "more/c.png"]);
    }
}

#[test]
fn results_stream_out_while_the_list_is_still_coming() {
    let scratch = Scratch::new();
    scratch.save("a.png", &portrait());
    let mut program =
        Running::start(scratch.run("detect --files-from -").stdin(Stdio::piped()).stdout(Stdio::piped()));
    let mut list = program.0.stdin.take().unwrap();
    list.write_all(b"a.png\n").unwrap();
    let mut lines = BufReader::new(program.0.stdout.take().unwrap()).lines();
    assert_holds(&frames(&lines.nth(1).unwrap().unwrap())[0], &FACE);
    drop(list);
    assert_eq!(program.finish().0, Some(0));
}

#[test]
fn a_picture_is_read_from_standard_input() {
    let scratch = Scratch::new();
    scratch.save("a.jpg", &portrait());
    let log = scratch.shell("cat a.jpg | faceswarm detect - --crops c").succeeds().stdout;
    assert_holds(&frames(&log)[0], &FACE);
    assert!(files_in(&log) == ["-"] && scratch.names_in("c") == ["stdin-face-1.png"]);
    scratch.run("detect -").fails(1, "standard input");
    scratch.run("detect - --files-from -").fails(2, "only once");
}

#[test]
fn every_page_of_a_tiff_is_logged_and_copied() {
    let scratch = Scratch::new();
    let mut tiff =
        tiff::encoder::TiffEncoder::new(std::fs::File::create(scratch.path("a.tif")).unwrap()).unwrap();
    for page in [RgbImage::new(320, 240), portrait()] {
        tiff.write_image::<tiff::encoder::colortype::RGB8>(320, 240, &page).unwrap();
    }
    scratch.save("b.png", &RgbImage::new(4, 4));
    let log = frames(&scratch.run("detect a.tif b.png --output out --crops out").succeeds().stdout);
    let places: Vec<_> =
        log.iter().map(|frame| (frame["frame"].as_u64().unwrap(), frame["page"].as_u64())).collect();
    assert_eq!(places, [(0, Some(1)), (1, Some(2)), (2, None)]);
    assert_holds(&log[1], &FACE);
    assert_eq!(scratch.names_in("out"), ["a.png", "a~page-2-face-1.png", "a~page-2.png", "b.png"]);
}

#[test]
fn copies_keep_their_folders_and_never_share_a_name_or_replace_an_input() {
    let scratch = Scratch::new();
    ["in/a.JPG", "in/a.webp", "in/sub/a.png", "other/a.JPG"]
        .iter()
        .for_each(|name| scratch.save(name, &portrait()));
    let log = scratch.run("detect in other/a.JPG --output in/zz").succeeds().stdout;
    assert_eq!(frames(&log).len(), 4);
    assert_eq!(scratch.names_in("in/zz"), ["a.JPG", "a~2.png", "a~3.JPG", "sub"]);
    assert_ne!(scratch.picture("in/zz/sub/a.png"), portrait());
    scratch.run("detect in --output in/zz").fails(1, "--overwrite");
    scratch.run("detect in/sub --output in/sub --overwrite").fails(1, "the input itself");
    scratch.run("detect --overwrite --log in/sub/a.png in/a.webp").fails(2, "would write over");
    assert_eq!(scratch.picture("in/sub/a.png"), portrait());
}
