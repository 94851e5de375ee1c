//! Truth files: JSON Lines, CSV, and BioID's own `.eye` files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use faceswarm_core::Pose;
use faceswarm_files::table::Table;
use faceswarm_files::text::Text;
use faceswarm_files::{json, listed, walk};
use serde::Deserialize;

/// The labels of one picture (`file`) or one frame of a video (`frame`).
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Record {
    pub file: Option<PathBuf>,
    pub frame: Option<u64>,
    pub faces: Vec<TrueFace>,
    /// Other faces may be unlabelled.
    #[serde(default)]
    pub partial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct TrueFace {
    pub cx: f32,
    pub cy: f32,
    pub size: f32,
    pub roll: Option<f32>,
    pub yaw: Option<f32>,
    pub pitch: Option<f32>,
    pub eyes: Option<[[f32; 2]; 2]>,
    /// It counts neither way.
    #[serde(default)]
    pub ignore: bool,
}

impl TrueFace {
    pub fn pose(&self) -> Pose {
        Pose { cx: self.cx, cy: self.cy, size: self.size, roll: self.roll.unwrap_or(0.0) }
    }
}

impl Record {
    /// The faces that a detector should find.
    pub fn wanted(&self) -> impl Iterator<Item = &TrueFace> {
        self.faces.iter().filter(|face| !face.ignore)
    }

    fn key(&self) -> (Option<PathBuf>, Option<u64>) {
        (self.file.clone(), self.frame.filter(|_| self.file.is_none()))
    }

    fn check(&self, first: Option<&Record>) -> Result<()> {
        ensure!(self.file.is_some() || self.frame.is_some(), "it needs a `file` or a `frame`");
        let same_kind = first.is_none_or(|first| first.file.is_some() == self.file.is_some());
        ensure!(same_kind, "pictures and video frames are mixed; give each a truth file of its own");
        for face in &self.faces {
            ensure!(
                face.size > 0.0 && face.size < 1e9,
                "`size` is {}, but must be a positive number of pixels",
                face.size
            );
        }
        Ok(())
    }
}

/// A labelled set. Its pictures' paths are ready to open.
#[derive(Debug, Default)]
pub struct Truth {
    pub records: Vec<Record>,
    /// Why each label file that was left out could not be read.
    pub unreadable: Vec<anyhow::Error>,
}

impl Truth {
    /// `path` is a truth file, a folder that holds `truth.jsonl`, or a folder of BioID's.
    pub fn read(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let inside = path.join("truth.jsonl");
            return if inside.is_file() { Self::read(&inside) } else { read_bioid(path) };
        }
        let mut records = read_records(Text::open(path)?)?;
        ensure!(!records.is_empty(), "{} lists no picture or frame", path.display());
        for file in records.iter_mut().filter_map(|record| record.file.as_mut()) {
            *file = listed::as_stored(path.with_file_name(&*file));
        }
        Ok(Self { records, unreadable: Vec::new() })
    }
}

pub fn read_records(mut text: Text) -> Result<Vec<Record>> {
    let mut line = text.next_line()?;
    if line.is_some_and(|first| !first.trim_start().starts_with(['{', '['])) {
        return read_rows(Table::from_header(text)?);
    }
    let (mut records, mut seen) = (Vec::new(), HashMap::new());
    while let Some(json) = line {
        let record = parse_line(json, records.first()).with_context(|| text.place())?;
        if let Some(earlier) = seen.insert(record.key(), text.place()) {
            bail!(
                "{}: the same picture or frame is in {earlier}; put all its faces on one line",
                text.place()
            );
        }
        records.push(record);
        line = text.next_line()?;
    }
    Ok(records)
}

fn parse_line(line: &str, first: Option<&Record>) -> Result<Record> {
    let refusal = |error: serde_json::Error| {
        let cause = json::cause(&error);
        anyhow!("a truth file has one JSON object a line, with `file` or `frame`, and `faces` ({cause})")
    };
    let record: Record = json::parse_line(line).map_err(refusal)?;
    record.check(first)?;
    Ok(record)
}

/// One row a face. A row with no square stands for a picture with no face.
fn read_rows(mut table: Table) -> Result<Vec<Record>> {
    if let Some(missing) = ["cx", "cy", "size"].iter().find(|name| table.column(name).is_none()) {
        bail!(
            "{}: not a truth file, which starts with a JSON object or a CSV header with a `{missing}` column",
            table.place()
        );
    }
    let (mut records, mut seen) = (Vec::<Record>::new(), HashMap::new());
    while table.next_row()? {
        let row = parse_row(&table)?;
        row.check(records.first()).with_context(|| table.place())?;
        let index = *seen.entry(row.key()).or_insert(records.len());
        match records.get_mut(index) {
            Some(record) => {
                record.faces.extend(row.faces);
                record.partial |= row.partial;
            }
            None => records.push(row),
        }
    }
    Ok(records)
}

fn parse_row(table: &Table) -> Result<Record> {
    let cell = |name| table.column(name).map(|column| table.cell(column)).filter(|cell| !cell.is_empty());
    let number = |name| table.column(name).map_or(Ok(None), |column| table.number(column));
    let flag = |name| match cell(name).map(str::to_lowercase).as_deref() {
        None | Some("0" | "false" | "no") => Ok(false),
        Some("1" | "true" | "yes") => Ok(true),
        Some(other) => Err(anyhow!("{}: `{name}` is {other:?}, but must be true or false", table.place())),
    };
    let [cx, cy, size, roll, yaw, pitch] =
        [number("cx")?, number("cy")?, number("size")?, number("roll")?, number("yaw")?, number("pitch")?]
            .map(|n| n.map(|n| n as f32));
    let faces = match (cx, cy, size) {
        (Some(cx), Some(cy), Some(size)) => {
            vec![TrueFace { cx, cy, size, roll, yaw, pitch, eyes: None, ignore: flag("ignore")? }]
        }
        (None, None, None) => Vec::new(),
        _ => bail!("{}: give `cx`, `cy` and `size` together, or none of them for no face", table.place()),
    };
    let frame = number("frame")?;
    let is_whole = frame.is_none_or(|frame| frame >= 0.0 && frame.fract() == 0.0);
    ensure!(is_whole, "{}: `frame` must be a whole number from 0", table.place());
    Ok(Record {
        file: cell("file").map(PathBuf::from),
        frame: frame.map(|frame| frame as u64),
        faces,
        partial: flag("partial")?,
    })
}

fn read_bioid(folder: &Path) -> Result<Truth> {
    let files = walk::files_under(folder).collect::<Result<Vec<_>>>()?;
    let labels = files.iter().filter(|path| walk::has_extension(path, &["eye"]));
    let labels: HashMap<_, _> = labels.map(|path| (path.with_extension(""), path)).collect();
    ensure!(
        !labels.is_empty(),
        "{} holds neither truth.jsonl nor BioID's .eye files; name a truth file",
        folder.display()
    );
    let mut truth = Truth::default();
    for picture in files.iter().filter(|path| walk::is_picture(path)) {
        let label = labels.get(&picture.with_extension(""));
        let label = label.with_context(|| format!("{} has no .eye file beside it", picture.display()));
        match label.and_then(|label| read_eyes(Text::open(label)?)) {
            Ok(face) => truth.records.push(Record {
                file: Some(picture.clone()),
                frame: None,
                faces: vec![face],
                partial: false,
            }),
            Err(error) => truth.unreadable.push(error),
        }
    }
    Ok(truth)
}

/// An `.eye` file gives the person's left eye first, which is on the picture's right.
fn read_eyes(mut text: Text) -> Result<TrueFace> {
    while let Some(line) = text.next_line()? {
        if line.trim_start().starts_with('#') {
            continue;
        }
        let numbers: Option<Vec<f32>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some(&[right_x, right_y, left_x, left_y]) = numbers.as_deref() else { break };
        let (dx, dy) = (right_x - left_x, right_y - left_y);
        // With no mouth marked, it is taken to lie the usual 1.05 eye distances below the eyes.
        let (size, drop) = (2.4 * 1.05 * dx.hypot(dy), 1.05 / 2.0);
        ensure!(size.is_normal(), "{}: the two eyes must lie apart", text.place());
        return Ok(TrueFace {
            cx: (left_x + right_x) / 2.0 - drop * dy,
            cy: (left_y + right_y) / 2.0 + drop * dx,
            size,
            roll: Some(dy.atan2(dx).to_degrees()),
            yaw: None,
            pitch: None,
            eyes: Some([[left_x, left_y], [right_x, right_y]]),
            ignore: false,
        });
    }
    bail!("{}: an .eye file needs a line of four numbers, LX LY RX RY", text.place())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    fn text(content: impl Into<Vec<u8>>) -> Text {
        Text::new(Cursor::new(content.into()), "truth")
    }

    const CLEAN: &str = r#"{"file":"a.jpg","faces":[{"cx":1.5,"cy":2,"size":30},{"cx":9,"cy":8,"size":7,"ignore":true}]}
{"file":"b.jpg","faces":[]}"#;

    #[test]
    fn files_as_people_save_them_read_like_the_clean_one() {
        let clean = read_records(text(CLEAN)).unwrap();
        assert_eq!((clean.len(), clean[0].faces[0].cx, clean[0].wanted().count()), (2, 1.5, 1));
        for saved in [
            format!("\u{feff}\r\n{}\r\n\r\n", CLEAN.replace('\n', "\r\n\r\n")),
            CLEAN.replace("ignore", "Ignore").replace("cx", "CX"),
            "file,cx,cy,size,ignore\na.jpg,1.5,2,30,\nb.jpg,,,,\na.jpg,9,8,7,1\n".into(),
            "\u{feff}File;CX;CY;Size;Ignore\r\na.jpg;1,5;2;30;FALSE\r\na.jpg;9;8;7;TRUE\r\n;;;;\r\nb.jpg\r\n"
                .into(),
        ] {
            assert_eq!(read_records(text(saved.clone())).unwrap(), clean, "{saved}");
        }
    }

    #[test]
    fn a_bad_line_is_named_with_its_cause() {
        for (line, cause) in [
            (r#"{"file":"c.jpg"}"#, "missing field `faces`"),
            (r#"{"faces":[]}"#, "needs a `file`"),
            (r#"{"frame":3,"faces":[]}"#, "mixed"),
            (r#"{"file":"b.jpg","faces":[]}"#, "is in truth, line 2"),
            (r#"{"file":"c.jpg","faces":[{"cx":1,"cy":1,"size":0}]}"#, "`size` is 0"),
        ] {
            let message = format!("{:#}", read_records(text(format!("{CLEAN}\n\n{line}\n"))).unwrap_err());
            assert!(message.starts_with("truth, line 4") && message.contains(cause), "{message}");
        }
    }

    #[test]
    fn an_eye_file_gives_the_square_of_the_log() {
        let face = read_eyes(text("#LX\tLY\tRX\tRY\r\n223\t103\t154\t102\r\n")).unwrap();
        let expected = [(face.cx, 188.0), (face.cy, 138.7), (face.size, 173.9), (face.roll.unwrap(), 0.8)];
        assert!(expected.iter().all(|(value, expected)| (value - expected).abs() < 0.06), "{face:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn damage_gives_sound_faces_or_an_error(edits in prop::collection::vec(any::<(usize, u8)>(), 1..4)) {
            for sample in [CLEAN, "frame,cx,cy,size\n1,2,3,40\n", "#\n223 103 154 102\n"] {
                let mut bytes = sample.as_bytes().to_vec();
                edits.iter().for_each(|&(place, byte)| bytes[place % sample.len()] = byte % 128);
                let listed = read_records(text(bytes.clone())).into_iter().flatten().flat_map(|record| record.faces);
                prop_assert!(listed.chain(read_eyes(text(bytes))).all(|face| face.size > 0.0));
            }
        }
    }
}
