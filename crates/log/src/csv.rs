//! The log as CSV: one row per face.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use faceswarm_files::table::Table;
use faceswarm_files::text::Text;

use super::note::Note;
use super::record::{FORMAT, FaceRecord, FrameRecord, Record, RunRecord, check_format};

#[rustfmt::skip]
const COLUMNS: [&str; 35] = [
    "file", "frame", "time", "width", "height", "id", "cx", "cy", "size", "roll", "score",
    "left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "nose_x", "nose_y",
    "left_mouth_x", "left_mouth_y", "right_mouth_x", "right_mouth_y",
    "evaluations", "search_ms", "latency_ms", "window_latency_ms", "format", "yaw", "pitch", "page", "person",
    "followed", "name", "started", "live", "unlogged",
];
const TEXTS: [&str; 3] = ["file", "name", "started"];
const REQUIRED: [&str; 4] = ["frame", "cx", "cy", "size"];

/// Which of the columns that not every log has are written.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Extras {
    pub file: bool,
    pub person: bool,
    pub name: bool,
    pub run: bool,
}

pub(super) fn header(extras: Extras) -> String {
    let is_wanted = |name: &&str| match *name {
        "file" | "page" => extras.file,
        "person" => extras.person,
        "name" => extras.name,
        "started" | "live" | "unlogged" => extras.run,
        _ => true,
    };
    Vec::from_iter(COLUMNS.into_iter().filter(is_wanted)).join(",")
}

/// Empty if there is none, or only the start of a header.
pub(super) fn first_line(path: &Path) -> Result<String> {
    let mut text = Text::open(path)?;
    let line = text.next_line()?.unwrap_or_default().trim_end_matches('\0').to_owned();
    let with =
        |bits: u8| Extras { file: bits & 1 > 0, person: bits & 2 > 0, name: bits & 4 > 0, run: bits & 8 > 0 };
    let is_begun = text.line_is_cut() && (0..16).any(|bits| header(with(bits)).starts_with(&line));
    Ok(if is_begun { String::new() } else { line })
}

/// Rows may be added to a file only under the header that they would have had.
pub(super) fn check_header(path: &Path, header: &str) -> Result<()> {
    let found = first_line(path)?;
    ensure!(
        found.is_empty() || found == header,
        "{} has other columns than this run writes; name a new log, or give the flags that it was begun with if this release began it",
        path.display()
    );
    Ok(())
}

/// Whether a last line with no ending has all the cells of `header`, which is empty if that line was to be it.
pub(super) fn is_whole(line: &[u8], header: &str) -> bool {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(line);
    let cells = reader.byte_records().next().and_then(Result::ok).map_or(0, |row| row.len());
    cells == header.split(',').count() && line.last().is_some_and(u8::is_ascii_digit)
}

pub(super) fn write_rows(
    frame: &FrameRecord,
    run: &RunRecord,
    extras: Extras,
    out: &mut Vec<u8>,
) -> Result<()> {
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
        // An empty slice writes no cell.
        writer.serialize((
            frame.file.as_deref().map(as_text).as_slice(),
            cells,
            frame.file.as_ref().map(|_| frame.page).as_slice(),
            extras.person.then_some(face.person).as_slice(),
            u8::from(face.followed),
            extras.name.then(|| face.name.as_deref().map(name_cell)).as_slice(),
            extras.run.then_some((&run.started, u8::from(run.live), frame.unlogged)).as_slice(),
        ))?;
    }
    Ok(writer.flush()?)
}

/// A spreadsheet would run `=1+1.jpg` as a formula. `./=1+1.jpg` is text, and names the same file.
fn as_text(file: &str) -> Cow<'_, str> {
    if file.starts_with(begins_formula) { format!("./{file}").into() } else { file.into() }
}

/// A person's name gets the apostrophe that marks text in a spreadsheet, which the reader takes off. It stays on one line.
pub(super) fn name_cell(name: &str) -> String {
    let mark = if name.starts_with(|first| first == '\'' || begins_formula(first)) { "'" } else { "" };
    format!("{mark}{}", name.replace(char::is_control, " "))
}

fn begins_formula(first: char) -> bool {
    "=+-@".contains(first) || first.is_whitespace() || first.is_control()
}

/// Gathers neighbouring rows into frames.
pub(super) struct Frames {
    table: Table,
    /// Where each of [`COLUMNS`] is in the file.
    positions: [Option<usize>; COLUMNS.len()],
    /// When the latest run started.
    run: String,
    /// The last may be a frame that has more rows to come.
    ready: VecDeque<Record>,
}

impl Frames {
    pub fn new(table: Table) -> Result<Self> {
        if let Some(missing) = REQUIRED.iter().find(|name| table.column(name).is_none()) {
            let place = table.place();
            bail!(
                "{place}: not a faceswarm log, which starts with a JSON object or a CSV header with a `{missing}` column"
            );
        }
        Ok(Self {
            positions: COLUMNS.map(|name| table.column(name)),
            table,
            run: String::new(),
            ready: VecDeque::new(),
        })
    }

    pub fn next(&mut self, tell: fn(Note)) -> Result<Option<Record>> {
        while self.ready.len() < 2 && self.table.next_row()? {
            let row = match self.row() {
                // A short last row that holds a whole face is one that somebody added.
                Err(_) if self.table.row_is_cut() => {
                    tell(Note::CutRow { place: self.table.place() });
                    break;
                }
                row => row?,
            };
            self.note_run();
            match self.ready.back_mut() {
                Some(Record::Frame(frame)) if (frame.frame, &frame.file) == (row.frame, &row.file) => {
                    frame.faces.extend(row.faces)
                }
                _ => self.ready.push_back(Record::Frame(row)),
            }
        }
        Ok(self.ready.pop_front())
    }

    fn note_run(&mut self) {
        // A row that is cut short may hold a part of it.
        let Some(started) =
            self.text("started").filter(|started| *started != self.run && !self.table.row_is_cut())
        else {
            return;
        };
        self.run = started.into();
        let live = self.text("live") == Some("1");
        let run = RunRecord { started: self.run.clone(), live, is_from_rows: true, ..RunRecord::default() };
        self.ready.push_back(Record::Run(run));
    }

    /// A cell of the current row, unless it is empty.
    fn text(&self, name: &str) -> Option<&str> {
        let column = self.positions[COLUMNS.iter().position(|&column| column == name)?]?;
        Some(self.table.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn row(&self) -> Result<FrameRecord> {
        let mut numbers = [None; COLUMNS.len()];
        for ((number, position), name) in numbers.iter_mut().zip(self.positions).zip(COLUMNS) {
            *number = position
                .filter(|_| !TEXTS.contains(&name))
                .map(|column| self.table.number(column))
                .transpose()?
                .flatten();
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
            _,
            _,
            _,
            unlogged,
        ] = rest;
        check_format(format.unwrap_or(1.0) as u32, || self.table.place())?;
        let needed = |number: Option<f64>, name| {
            number.with_context(|| format!("{}: `{name}` is empty", self.table.place()))
        };
        let whole = |number: f64, name| {
            ensure!(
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
            name: self
                .text("name")
                .filter(|_| !self.table.row_is_cut())
                .map(|name| name.strip_prefix('\'').unwrap_or(name).into()),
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
            file: self.text("file").map(str::to_owned),
            page: page.map(|page| whole(page, "page")).transpose()?.map(|page| page as u32),
            frame: whole(needed(frame, "frame")?, "frame")?,
            time: time.unwrap_or(0.0),
            width: whole(width.unwrap_or(0.0), "width")? as u32,
            height: whole(height.unwrap_or(0.0), "height")? as u32,
            unlogged: whole(unlogged.unwrap_or(0.0), "unlogged")?,
            faces: vec![face],
            evaluations: whole(evaluations.unwrap_or(0.0), "evaluations")?,
            search_ms: single(search_ms),
            latency_ms: latency_ms.map(|ms| ms as f32),
            window_latency_ms: window_latency_ms.map(|ms| ms as f32),
            ..FrameRecord::default()
        })
    }
}
