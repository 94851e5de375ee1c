//! Just enough Matroska to give ffmpeg raw frames with a 360° projection or a 3D layout.

use faceswarm_pictures::pixels::Size;
use serde_json::Value;

use crate::matroska::*;
use crate::probe::SideData;

const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;

/// What a video track says of them. Empty for a plain video, and for what Matroska has no words for.
pub(super) fn elements(side_data: &[SideData], size: Size) -> Vec<u8> {
    let found =
        [side_data.iter().find_map(stereo_mode), side_data.iter().find_map(|data| projection(data, size))];
    found.into_iter().flatten().flatten().collect()
}

pub(super) fn header(size: Size, tag: [u8; 4], elements: &[u8]) -> Vec<u8> {
    let video = [
        number(PIXEL_WIDTH, size.width.into()),
        number(PIXEL_HEIGHT, size.height.into()),
        element(UNCOMPRESSED_FOURCC, &tag),
        elements.to_vec(),
    ];
    let track = [
        number(TRACK_NUMBER, 1),
        number(TRACK_TYPE, 1),
        element(CODEC_ID, b"V_UNCOMPRESSED"),
        element(LANGUAGE, b"und"),
        element(VIDEO, &video.concat()),
    ];
    let parts = [
        element(EBML, &element(DOC_TYPE, b"matroska")),
        head(SEGMENT, UNKNOWN_LENGTH),
        // In nanoseconds, from which the source's own timestamps come back exactly.
        element(INFO, &number(TIMESTAMP_SCALE, 1)),
        element(TRACKS, &element(TRACK_ENTRY, &track.concat())),
    ];
    parts.concat()
}

/// A cluster of one frame, but for its pixels.
pub(super) fn frame_header(seconds: f64, length: usize) -> Vec<u8> {
    // Track 1, at the cluster's own time, and a key frame.
    let block = [head(SIMPLE_BLOCK, 4 + length as u64), vec![0x81, 0, 0, 0x80]].concat();
    let content = [number(TIMESTAMP, (seconds * 1e9).round() as u64), block].concat();
    [head(CLUSTER, (content.len() + length) as u64), content].concat()
}

fn stereo_mode(data: &SideData) -> Option<Vec<u8>> {
    let is_right_eye_first = data.get("inverted")?.as_u64()? != 0;
    let mode = match (data.get("type")?.as_str()?, is_right_eye_first) {
        ("side by side", false) => 1,
        ("top and bottom", true) => 2,
        ("top and bottom", false) => 3,
        ("side by side", true) => 11,
        _ => return None,
    };
    Some(number(STEREO_MODE, mode))
}

fn projection(data: &SideData, size: Size) -> Option<Vec<u8>> {
    let value = |name: &str| data.get(name).and_then(Value::as_f64).unwrap_or(0.0);
    // ffprobe gives the missing part of the sphere in pixels, and the file as a share of the whole.
    // It rounds the first up and the whole down, which the fractions allow for.
    let bounds = |[first, last]: [&str; 2], side: u32| {
        let (first, last) = (value(first), value(last));
        let missing = if first + last > 0.0 { [(first - 0.25).max(0.0), last + 0.5] } else { [0.0; 2] };
        let whole = f64::from(side) + missing[0] + missing[1];
        missing.map(|pixels| (pixels / whole * f64::from(u32::MAX)) as u32)
    };
    let (kind, fields) = match data.get("projection")?.as_str()? {
        "equirectangular" | "tiled equirectangular" => (
            1,
            [
                bounds(["bound_top", "bound_bottom"], size.height),
                bounds(["bound_left", "bound_right"], size.width),
            ]
            .concat(),
        ),
        "cubemap" => (2, vec![0, value("padding") as u32]),
        _ => return None,
    };
    // The version and the flags come first.
    let private: Vec<u8> = [0].into_iter().chain(fields).flat_map(u32::to_be_bytes).collect();
    let pose = PROJECTION_POSE.into_iter().zip(["yaw", "pitch", "roll"]);
    let pose = pose.flat_map(|(id, name)| element(id, &value(name).to_be_bytes()));
    let parts = [number(PROJECTION_TYPE, kind), element(PROJECTION_PRIVATE, &private), pose.collect()];
    Some(element(PROJECTION, &parts.concat()))
}

fn number(id: u32, value: u64) -> Vec<u8> {
    element(id, &value.to_be_bytes())
}

fn element(id: u32, content: &[u8]) -> Vec<u8> {
    [&head(id, content.len() as u64), content].concat()
}

/// The length always takes eight bytes, as the first of them says.
fn head(id: u32, length: u64) -> Vec<u8> {
    [&id.to_be_bytes()[id.leading_zeros() as usize / 8..], &(1 << 56 | length).to_be_bytes()].concat()
}
