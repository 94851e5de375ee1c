//! Giving a file what cameras and editors write, and not every ffmpeg can.

use crate::support::*;

/// The boxes around a video's sample entry.
const AROUND_ENTRY: [&[u8]; 7] = [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"];

pub fn patch(scratch: &Scratch, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = std::fs::read(scratch.path(name)).unwrap();
    change(&mut bytes);
    scratch.write(name, bytes);
}

#[track_caller]
pub fn find(bytes: &[u8], from: usize, wanted: &[u8]) -> usize {
    from + bytes[from..].windows(wanted.len()).position(|found| found == wanted).unwrap()
}

pub fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

pub fn mp4_box(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [&words(&[8 + content.len() as i32]), &kind[..], content].concat()
}

/// Adds to the end of the last of `nested`, in a file whose `moov` comes last. Returns where that box's name is.
fn append(bytes: &mut Vec<u8>, nested: &[&[u8]], added: &[u8]) -> usize {
    let (mut at, mut end) = (bytes.windows(4).rposition(|name| name == b"moov").unwrap(), 0);
    for name in nested {
        at = find(bytes, at, name);
        let length = u32::from_be_bytes(bytes[at - 4..at].try_into().unwrap());
        bytes[at - 4..at].copy_from_slice(&(length + added.len() as u32).to_be_bytes());
        end = at - 4 + length as usize;
    }
    bytes.splice(end..end, added.iter().copied());
    at
}

pub fn add_to_sample_entry(scratch: &Scratch, name: &str, boxes: &[u8]) {
    patch(scratch, name, |bytes| _ = append(bytes, &AROUND_ENTRY, boxes));
}

/// Of the first track: the matrix that takes `(x, y)` to `(ax + cy, bx + dy)`.
pub fn set_rotation(scratch: &Scratch, name: &str, [a, b, c, d]: [i32; 4]) {
    patch(scratch, name, |bytes| {
        let at = find(bytes, 0, b"tkhd") + 44;
        bytes[at..at + 20].copy_from_slice(&words(&[a, b, 0, c, d].map(|entry| entry << 16)));
    });
}

/// Makes the first track, whose clock has `rate`, play these spans of whole seconds.
pub fn set_edits(scratch: &Scratch, name: &str, rate: i32, spans: [[i32; 2]; 2]) {
    let [first, second] = spans.map(|[start, end]| words(&[(end - start) * 1000, start * rate, 1 << 16]));
    patch(scratch, name, |bytes| {
        let at = append(bytes, &[b"moov", b"trak", b"edts", b"elst"], &second) + 8;
        bytes[at..at + 16].copy_from_slice(&[words(&[2]), first].concat());
    });
}

/// Puts `elements` into the Video element of a Matroska file without checksums. They take the place of a
/// track title that is three bytes shorter.
pub fn replace_title_with(bytes: &mut Vec<u8>, title: &str, elements: &[u8]) {
    let name = find(bytes, 0, title.as_bytes()) - 3;
    bytes.drain(name..name + elements.len());
    let video = (name..).find(|&at| bytes[at] == 0xe0 && bytes[at + 2] == 0xb0).unwrap();
    bytes[video + 1] += elements.len() as u8;
    bytes.splice(video + 2..video + 2, elements.iter().copied());
}
