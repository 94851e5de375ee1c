//! The log as CSV: one row per face.

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use faceswarm_files::table::Table;

use super::note::Note;
use super::record::{FORMAT, FaceRecord, FrameRecord, check_format};

#[rustfmt::skip]
const COLUMNS: [&str; 31] = [
    "file", "frame", "time", "width", "height", "id", "cx", "cy", "size", "roll", "score",
    "left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "nose_x", "nose_y",
    "left_mouth_x", "left_mouth_y", "right_mouth_x", "right_mouth_y",
    "evaluations", "search_ms", "latency_ms", "window_latency_ms", "format", "yaw", "pitch", "page", "person",
    "followed",
];
/// The columns that only `detect` writes.
const OF_FILES: [&str; 2] = ["file", "page"];
const REQUIRED: [&str; 4] = ["frame", "cx", "cy", "size"];

/// Which of the columns that not every log has are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extras {
    pub file: bool,
    pub person: bool,
}

pub(super) fn write_header(extras: Extras, out: &mut Vec<u8>) {
    let is_wanted =
        |name: &&str| if *name == "person" { extras.person } else { extras.file || !OF_FILES.contains(name) };
    let columns = COLUMNS.into_iter().filter(is_wanted);
    out.extend(columns.collect::<Vec<_>>().join(",").bytes());
    out.push(b'\n');
}

pub(super) fn write_rows(frame: &FrameRecord, extras: Extras, out: &mut Vec<u8>) -> Result<()> {
    if frame.faces.is_empty() {
        return Ok(());
    }
    let mut writer = csv::WriterBuilder::new().has_headers(false).buffer_capacity(512).from_writer(out);
    for face in &frame.faces {
        let cells = (
            (frame.frame, frame.time, frame.width, frame.height),
            (face.id, face.cx, face.cy, face.size, face.roll, face.score),
            face.landmarks.map_or([[None; 2]; 5], |points| points.map(|point| point.map(Some))),
            (frame.evaluations, frame.search_ms, frame.latency_ms, frame.window_latency_ms, FORMAT),
            (face.yaw, face.pitch),
        );
        let followed = u8::from(face.followed);
        match &frame.file {
            Some(file) => writer.serialize((as_text(file), cells, frame.page, followed))?,
            None if extras.person => writer.serialize((cells, face.person, followed))?,
            None => writer.serialize((cells, followed))?,
        }
    }
    Ok(writer.flush()?)
}

/// A spreadsheet would run `=1+1.jpg` as a formula. `./=1+1.jpg` is text, and names the same file.
fn as_text(file: &str) -> Cow<'_, str> {
    let risky = file.starts_with(|first: char| "=+-@".contains(first) || first.is_whitespace());
    if risky { format!("./{file}").into() } else { file.into() }
}

/// Gathers neighbouring rows into frames.
pub(super) struct Frames {
    table: Table,
    /// Where each of [`COLUMNS`] is in the file.
    positions: [Option<usize>; COLUMNS.len()],
    started: Option<FrameRecord>,
}

impl Frames {
    pub fn new(table: Table) -> Result<Self> {
        if let Some(missing) = REQUIRED.iter().find(|name| table.column(name).is_none()) {
            let place = table.place();
            bail!(
                "{place}: not a faceswarm log, which starts with a JSON object or a CSV header with a `{missing}` column"
            );
        }
        Ok(Self { positions: COLUMNS.map(|name| table.column(name)), table, started: None })
    }

    pub fn next(&mut self, tell: fn(Note)) -> Result<Option<FrameRecord>> {
        while self.table.next_row()? {
            let row = match self.row() {
                // A short last row that holds a whole face is one that somebody added.
                Err(_) if self.table.row_is_cut() => {
                    tell(Note::CutRow { place: self.table.place() });
                    break;
                }
                row => row?,
            };
            match &mut self.started {
                Some(frame) if (frame.frame, &frame.file) == (row.frame, &row.file) => {
                    frame.faces.extend(row.faces)
                }
                Some(_) => return Ok(self.started.replace(row)),
                None => self.started = Some(row),
            }
        }
        Ok(self.started.take())
    }

    fn row(&self) -> Result<FrameRecord> {
        let mut numbers = [None; COLUMNS.len()];
        for (number, position) in numbers.iter_mut().zip(self.positions).skip(1) {
            *number = position.map(|column| self.table.number(column)).transpose()?.flatten();
        }
        let [_, frame, time, width, height, id, cx, cy, size, roll, score, rest @ ..] = numbers;
        let [
            points @ ..,
            evaluations,
            search_ms,
            latency_ms,
            window_latency_ms,
            format,
            yaw,
            pitch,
            page,
            person,
            followed,
        ] = rest;
        check_format(format.unwrap_or(1.0) as u32, || self.table.place())?;
        let needed = |number: Option<f64>, name| {
            number.with_context(|| format!("{}: `{name}` is empty", self.table.place()))
        };
        let whole = |number: f64, name| {
            anyhow::ensure!(
                number >= 0.0 && number.fract() == 0.0,
                "{}: `{name}` is {number}, but must be a whole number",
                self.table.place()
            );
            Ok(number as u64)
        };
        let single = |number: Option<f64>| number.unwrap_or(0.0) as f32;
        let landmarks = points.iter().all(Option::is_some);
        let face = FaceRecord {
            id: id.map(|id| whole(id, "id")).transpose()?,
            person: person.map(|person| whole(person, "person")).transpose()?,
            cx: needed(cx, "cx")? as f32,
            cy: needed(cy, "cy")? as f32,
            size: needed(size, "size")? as f32,
            roll: single(roll),
            yaw: yaw.map(|yaw| yaw as f32),
            pitch: pitch.map(|pitch| pitch as f32),
            score: single(score),
            followed: followed.is_some_and(|flag| flag != 0.0),
            landmarks: landmarks
                .then(|| std::array::from_fn(|n| [single(points[2 * n]), single(points[2 * n + 1])])),
        };
        Ok(FrameRecord {
            file: self.positions[0]
                .map(|column| self.table.cell(column))
                .filter(|file| !file.is_empty())
                .map(str::to_owned),
            page: page.map(|page| whole(page, "page")).transpose()?.map(|page| page as u32),
            frame: whole(needed(frame, "frame")?, "frame")?,
            time: time.unwrap_or(0.0),
            width: whole(width.unwrap_or(0.0), "width")? as u32,
            height: whole(height.unwrap_or(0.0), "height")? as u32,
            faces: vec![face],
            evaluations: whole(evaluations.unwrap_or(0.0), "evaluations")?,
            search_ms: single(search_ms),
            latency_ms: latency_ms.map(|ms| ms as f32),
            window_latency_ms: window_latency_ms.map(|ms| ms as f32),
            ..FrameRecord::default()
        })
    }
}
