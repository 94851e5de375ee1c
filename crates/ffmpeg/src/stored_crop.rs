//! A crop that the container asks for: QuickTime's clean aperture, or Matroska's `PixelCrop`.
//! Before version 7.1, ffmpeg neither applies nor reports it.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use super::matroska::{DISPLAY_SIZE, EBML, PIXEL_CROP, SEGMENT, TRACK_ENTRY, TRACKS, VIDEO};

/// The bytes before the boxes within a sample description, and within its entry for video.
const DESCRIPTION_FIELDS: u64 = 8;
const ENTRY_FIELDS: u64 = 78;

#[derive(Debug, PartialEq)]
pub struct StoredCrop {
    /// The pixels to take off the left, top, right and bottom.
    pub(super) margins: [u32; 4],
    /// The shape to show the rest in, where ffmpeg takes it for the shape of the whole.
    pub(super) display_size: Option<[u32; 2]>,
}

impl StoredCrop {
    /// Of the file's `nth` video track, whose frames have this size.
    pub fn read(mut file: impl Read + Seek, nth: usize, size: [u32; 2]) -> Option<Self> {
        let whole = 0..file.seek(SeekFrom::End(0)).ok()?;
        let crop = match number(&mut file, 0..4)? as u32 {
            EBML => Self::in_matroska(Tree { file, read_head: element_head }, whole, nth)?,
            _ => Self::in_quicktime(Tree { file, read_head: box_head }, whole, nth, size)?,
        };
        let [left, top, right, bottom] = crop.margins;
        let fits = left.saturating_add(right) < size[0] && top.saturating_add(bottom) < size[1];
        (fits && crop.margins != [0; 4]).then_some(crop)
    }

    fn in_matroska<F: Read + Seek>(mut tree: Tree<F>, whole: Range<u64>, nth: usize) -> Option<Self> {
        let tracks = tree.find(whole, &[SEGMENT, TRACKS])?;
        let video = tree.find_nth(tracks, TRACK_ENTRY, nth, |tree, track| tree.find(track, &[VIDEO]))?;
        let mut value = |id| {
            let place = tree.find(video.clone(), &[id])?;
            u32::try_from(number(&mut tree.file, place)?).ok().filter(|&value| value > 0)
        };
        let [width, height] = DISPLAY_SIZE.map(&mut value);
        let margins = PIXEL_CROP.map(|id| value(id).unwrap_or(0));
        Some(Self { margins, display_size: width.zip(height).map(Into::into) })
    }

    fn in_quicktime<F: Read + Seek>(
        mut tree: Tree<F>,
        whole: Range<u64>,
        nth: usize,
        size: [u32; 2],
    ) -> Option<Self> {
        let [moov, trak, mdia, minf, vmhd, stbl, stsd, clap] =
            [*b"moov", *b"trak", *b"mdia", *b"minf", *b"vmhd", *b"stbl", *b"stsd", *b"clap"]
                .map(u32::from_be_bytes);
        let movie = tree.find(whole, &[moov])?;
        let description = tree.find_nth(movie, trak, nth, |tree, track| {
            let media = tree.find(track, &[mdia, minf])?;
            tree.find(media.clone(), &[vmhd])?;
            tree.find(media, &[stbl, stsd])
        })?;
        let (_, entry) = tree.next(&mut (description.start + DESCRIPTION_FIELDS..description.end))?;
        let aperture = tree.find(entry.start + ENTRY_FIELDS..entry.end, &[clap])?;
        // Four fractions: the width and height, and how far right and down of the frame's centre its own is.
        let mut fraction = |index: u64| {
            let both = number(&mut tree.file, aperture.start + 8 * index..aperture.start + 8 * index + 8)?;
            Some(f64::from((both >> 32) as i32) / f64::from(both as u32)).filter(|value| value.is_finite())
        };
        let mut margins = |axis: usize| {
            let spare = f64::from(size[axis]) - fraction(axis as u64)?.floor();
            let before = (spare / 2.0 + fraction(axis as u64 + 2)?).floor();
            (0.0..=spare).contains(&before).then_some([before as u32, (spare - before) as u32])
        };
        let ([left, right], [top, bottom]) = (margins(0)?, margins(1)?);
        Some(Self { margins: [left, top, right, bottom], display_size: None })
    }
}

/// A file of nested parts, each headed by its kind and its length.
struct Tree<F> {
    file: F,
    read_head: fn(&mut F, u64) -> Option<Part>,
}

/// Its kind, and where its content lies.
type Part = (u32, Range<u64>);

impl<F: Read + Seek> Tree<F> {
    /// Takes the first part off `within`.
    fn next(&mut self, within: &mut Range<u64>) -> Option<Part> {
        let (kind, content) = (self.read_head)(&mut self.file, within.start)?;
        within.start = content.end.min(within.end);
        (content.start <= within.start).then_some((kind, content.start..within.start))
    }

    /// The first part of each kind in turn, each within the last.
    fn find(&mut self, within: Range<u64>, path: &[u32]) -> Option<Range<u64>> {
        path.iter().try_fold(within, |within, &kind| self.find_nth(within, kind, 0, |_, part| Some(part)))
    }

    /// Counts only the parts of this kind in which `look` finds something.
    fn find_nth(
        &mut self,
        mut within: Range<u64>,
        kind: u32,
        nth: usize,
        look: impl Fn(&mut Self, Range<u64>) -> Option<Range<u64>>,
    ) -> Option<Range<u64>> {
        let found = std::iter::from_fn(|| {
            let (actual, content) = self.next(&mut within)?;
            Some(if actual == kind { look(self, content) } else { None })
        });
        found.flatten().nth(nth)
    }
}

fn box_head(file: &mut (impl Read + Seek), at: u64) -> Option<Part> {
    let kind = number(file, at + 4..at + 8)? as u32;
    Some(match number(file, at..at + 4)? {
        0 => (kind, at + 8..u64::MAX),
        1 => (kind, at + 16..at.saturating_add(number(file, at + 8..at + 16)?)),
        length => (kind, at + 8..at + length),
    })
}

fn element_head<F: Read + Seek>(file: &mut F, at: u64) -> Option<Part> {
    // The leading zeros of each field tell how many more bytes it has.
    let mut field = |at: u64| {
        let length = u64::from((number(file, at..at + 1)? as u8).leading_zeros()) + 1;
        Some((number(file, at..at + length)?, length))
    };
    let (id, id_length) = field(at)?;
    let (marked, size_length) = field(at + id_length)?;
    let (start, marker) = (at + id_length + size_length, 1 << (7 * size_length));
    let is_open_ended = marked == 2 * marker - 1;
    Some((id as u32, start..if is_open_ended { u64::MAX } else { start + marked - marker }))
}

/// Big-endian, of at most eight bytes.
fn number(file: &mut (impl Read + Seek), place: Range<u64>) -> Option<u64> {
    let mut bytes = [0; 8];
    let unused = 8u64.checked_sub(place.end - place.start)?;
    file.seek(SeekFrom::Start(place.start)).ok()?;
    file.read_exact(&mut bytes[unused as usize..]).ok()?;
    Some(u64::from_be_bytes(bytes))
}
