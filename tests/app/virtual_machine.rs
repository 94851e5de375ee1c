//! The real binary on real V4L2 drivers, in one boot of a virtual machine. camera.sh causes the faults.

use std::path::Path;
use std::process::Command;

use faceswarm::Pose;

use crate::support::*;

const ON_CAMERA: Pose = Pose { cx: 300.0, cy: 220.0, size: 180.0, roll: 15.0 };

/// Drops the Huffman tables, as many webcams do, leaving the decoder to assume the standard ones.
fn without_tables(mut jpeg: Vec<u8>) -> Vec<u8> {
    while let Some(at) = jpeg.windows(2).position(|marker| marker == [0xff, 0xc4]) {
        let length = usize::from(u16::from_be_bytes([jpeg[at + 2], jpeg[at + 3]]));
        jpeg.drain(at..at + 2 + length);
    }
    jpeg
}

fn boot() -> Scratch {
    let scratch = Scratch::new();
    scratch.save("face.png", &Stage::new(640, 480).picture(&[ON_CAMERA]));
    scratch.ffmpeg("-i face.png -pix_fmt yuvj422p -huffman default face.jpg");
    let jpeg = std::fs::read(scratch.path("face.jpg")).unwrap();
    scratch.write("data/holed.jpg", [&jpeg[..jpeg.len() / 4], &jpeg[jpeg.len() * 3 / 4..]].concat());
    scratch.write("data/garbage.jpg", "not a JPEG".repeat(99));
    scratch.write("data/no-tables.jpg", without_tables(jpeg));
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let mut machine = Command::new(tests.join("tools/v4l2-vm.sh"));
    machine
        .arg(env!("CARGO_BIN_EXE_faceswarm"))
        .env("VM_SCRIPT", tests.join("app/camera.sh"))
        .env("VM_TIMEOUT", "600");
    machine.envs(
        [("VM_FEED", "face.png"), ("VM_DATA", "data"), ("VM_OUT", "")]
            .map(|(key, name)| (key, scratch.path(name))),
    );
    let Outcome { status, stdout, stderr } = machine.outcome();
    println!("{stdout}{stderr}");
    assert!(status == Some(0) && !stdout.contains("gave up"));
    scratch
}

#[test]
#[ignore = "needs Debian, QEMU and about two minutes: `make test-camera`"]
fn cameras_are_opened_read_and_outlived() {
    let out = boot();
    let log = |name: &str| out.read(&format!("{name}.jsonl"));
    let figure = |name: &str| out.read(name).trim().parse::<u32>().unwrap();
    let gaps = |name| {
        records(&log(name))
            .iter()
            .filter_map(|line| line["reason"].as_str().map(str::to_owned))
            .collect::<Vec<_>>()
    };

    for (name, status, words) in [
        ("cameras", 0, ""),
        ("yuyv", 0, "opened camera 10 (FeedYUYV) as 640x480 YUYV at 15 fps"),
        ("mjpeg", 0, "opened camera 11 (FeedMJPEG) as 640x480 MJPG at 15 fps"),
        ("named", 0, "opened camera 11"),
        ("first", 0, "as 640x480 YUYV at 25 fps"),
        ("wished", 0, "as 640x360 YUYV at 15 fps"),
        ("metadata", 1, "no camera 1 that can capture"),
        ("denied", 1, "join the `video` group"),
        ("busy", 1, "another program"),
        ("busy-other", 1, "another program"),
        ("hiccup", 0, "opened camera 0"),
        ("left-grey", 0, "opened camera 0"),
        ("unplugged", 0, "reopened camera 4"),
        ("stalled", 0, "has stalled"),
        ("unreduced-rate", 0, "at 30 fps"),
        ("fractional-rate", 1, "at 29.97 fps) or through ffmpeg (this needs the ffmpeg program"),
        ("grey", 1, "GREY at 15 fps) or through ffmpeg"),
        ("following", 0, "opened camera 10"),
        ("followed", 0, "opened camera 12 (Spare) as 320x240 YUYV at 15 fps"),
        ("second-writer", 1, "another program is writing to it"),
        ("sending", 0, ""),
        ("sent", 0, "as 322x240 YUYV at 5 fps"),
        ("no-loopback", 1, "not a v4l2loopback device"),
        ("damaged", 0, "skipping a damaged frame"),
    ] {
        let said = out.read(&format!("{name}.said"));
        assert!(figure(&format!("{name}.status")) == status && said.contains(words), "{name}: {said}");
        assert!(status == 0 || said.lines().count() == 1, "{name}: {said}");
    }

    let listing = log("cameras");
    let listed: Vec<_> =
        listing.lines().filter_map(|line| line.split_once(':')).map(|(index, _)| index).collect();
    assert_eq!(listed, ["0", "10", "11"], "{listing}");
    assert!(listing.contains("MJPG   640x480  15 fps"), "{listing}");

    for name in ["yuyv", "mjpeg", "damaged"] {
        assert_holds(frames(&log(name)).last().unwrap(), &ON_CAMERA);
    }
    assert!(records(&log("damaged")).last().unwrap()["damaged"].as_u64() >= Some(3));
    for folder in ["mjpeg", "followed"] {
        let crop = out.picture(&format!("{folder}/{}", out.names_in(folder)[0]));
        let [red, _, blue] = crop.get_pixel(crop.width() / 2, crop.height() / 2).0;
        assert!(red > blue + 30, "the skin has lost its colour in {folder}");
    }
    // So large a face needs the whole picture, which is halved.
    assert_holds(&frames(&log("followed"))[1], &Pose { cx: 150.0, cy: 110.0, size: 90.0, ..ON_CAMERA });
    assert_eq!(poses(&frames(&log("sent"))[0]).len(), 3);

    assert!(out.read("rows-1408.format").contains("1408"), "the rows were not padded");
    let [plain, padded] =
        ["rows-1280", "rows-1408"].map(|folder| out.picture(&format!("{folder}/track-0-frame-0.png")));
    assert!(plain == padded && plain.get_pixel(10, 150) != plain.get_pixel(290, 150));

    assert!(gaps("hiccup").iter().all(|reason| reason != "unplugged"));
    assert_eq!(gaps("stalled").last().unwrap(), "stalled");
    assert!(figure("stalled.noticed") < 300 && figure("stalled.quit") < 100);
    assert!(figure("unplugged.ticks") < 20, "it spins while it waits");
    let lines = records(&log("unplugged"));
    let gap = lines.iter().position(|line| line["reason"] == "unplugged").unwrap();
    let [before, after] = [&lines[gap], &lines[gap + 1]].map(|line| line["time"].as_f64().unwrap());
    assert!(after > before + 2.0 && lines.last().unwrap()["type"] == "end");
}
