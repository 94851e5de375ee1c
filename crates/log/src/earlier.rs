//! What a run that goes on with earlier files must know of them. It only reads, so a wrong file is refused unharmed.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use faceswarm_files::output::{DatedName, whole_lines};
use faceswarm_files::{json, walk};

use super::csv;
use super::event::EventLine;
use super::event_type::EventType;
use super::reader::LogReader;
use super::record::{Numbers, Record, logged_time};
use super::target::is_whole_json;

#[derive(Debug, Default)]
pub struct Earlier {
    /// The highest that were used.
    pub numbers: Numbers,
    is_occupied: bool,
    /// The `arrive` of each visit that has no `leave`, with the name that it came to have.
    unfinished: Vec<EventLine>,
    last_event_time: f64,
    /// The highest id of the log's last run, and when that run last saw a face.
    last_sighting: (u64, f64),
}

impl Earlier {
    /// A visit may have begun in an earlier day's file, so it reads them all.
    pub fn read_events(&mut self, name: &DatedName) -> Result<()> {
        for path in name.existing() {
            let Some(mut text) = whole_lines(&path, is_whole_json)? else { continue };
            while let Some(line) = text.next_line()? {
                match json::parse_line(line) {
                    Ok(event) => self.note(event),
                    // Nothing is added to an earlier day's file, and a service must not be kept down by it.
                    Err(_) if path != name.now() => {}
                    Err(error) => {
                        bail!(
                            "{}: not an event, so none can be added to that file ({})",
                            text.place(),
                            json::cause(&error)
                        )
                    }
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, event: EventLine) {
        self.numbers.raise_to(event.id, event.person);
        self.last_event_time = event.time;
        match event.kind {
            EventType::Occupied | EventType::Vacant => {
                (self.is_occupied, self.unfinished) = (event.kind == EventType::Occupied, Vec::new());
            }
            EventType::Arrive => self.unfinished.push(event),
            EventType::Named => {
                if let Some(visit) = self.unfinished.iter_mut().find(|visit| visit.id == event.id) {
                    (visit.person, visit.name) = (event.person, event.name);
                }
            }
            EventType::Leave => self.unfinished.retain(|visit| visit.id != event.id),
            EventType::Unknown => {}
        }
    }

    /// The newest file that has any numbers is enough, since it carries on those of the files before.
    pub fn read_log(&mut self, name: &DatedName) -> Result<()> {
        for path in name.existing().iter().rev() {
            let numbers = self.read_one_log(path)?;
            self.numbers.raise_to(Some(numbers.id), Some(numbers.person));
            if numbers != Numbers::default() {
                break;
            }
        }
        Ok(())
    }

    fn read_one_log(&mut self, path: &Path) -> Result<Numbers> {
        let (is_csv, mut numbers) = (walk::has_extension(path, &["csv"]), Numbers::default());
        let text = match is_csv {
            true => csv::first_line(path)
                .and_then(|header| whole_lines(path, |line| csv::is_whole(line, &header))),
            false => whole_lines(path, is_whole_json),
        };
        let Some(text) = text? else { return Ok(numbers) };
        let refusal = || format!("{} is not a log of a run, so none can be added to it", path.display());
        let (log, mut is_log) = (LogReader::new(text)?.without_empty_frames(), is_csv);
        ensure!(log.omits_empty_frames() == is_csv, refusal());
        for record in log {
            is_log = true;
            match record? {
                Record::Run(run) => {
                    run.after.inspect(|after| numbers.raise_to(Some(after.id), Some(after.person)));
                    self.last_sighting = (0, 0.0);
                }
                Record::Frame(frame) => {
                    ensure!(frame.file.is_none(), refusal());
                    numbers.cover(&frame);
                    self.last_sighting = (numbers.id, frame.time);
                }
                _ => {}
            }
        }
        ensure!(is_log, refusal());
        Ok(numbers)
    }

    /// What a killed run still owes: its visits end when it is last known to have seen anyone.
    pub fn closing_events(&self) -> Vec<EventLine> {
        let (last_id, seen) = self.last_sighting;
        let is_in_log = self.unfinished.iter().any(|visit| visit.id <= Some(last_id));
        let time = if is_in_log { seen.max(self.last_event_time) } else { self.last_event_time };
        let line = |kind| {
            let mut line = EventLine::new(kind, time);
            line.interrupted = true;
            line
        };
        let leave = |visit: &EventLine| {
            let mut leave = line(EventType::Leave);
            (leave.id, leave.person, leave.name) = (visit.id, visit.person, visit.name.clone());
            leave.seconds = Some(logged_time((time - visit.time).max(0.0)));
            leave
        };
        self.unfinished.iter().map(leave).chain(self.is_occupied.then(|| line(EventType::Vacant))).collect()
    }
}

#[cfg(test)]
mod tests {
    use faceswarm_files::output::Outputs;

    use super::*;
    use crate::{EndRecord, EventWriter, FaceRecord, FrameRecord, Labels, LineFile, RunLog, RunRecord};

    fn appended(path: &Path) -> LineFile {
        LineFile { appends: true, ..LineFile::plain(path) }
    }

    /// Calls `check` on each start of the file, as a kill leaves it and as a power cut may.
    fn at_every_byte(path: &Path, check: impl Fn(&[u8])) {
        let whole = std::fs::read(path).unwrap();
        for (length, padding) in (0..=whole.len()).flat_map(|length| [(length, 0), (length, 3)]) {
            std::fs::write(path, [&whole[..length], &vec![0; padding]].concat()).unwrap();
            check(&whole[..length]);
        }
    }

    #[test]
    fn events_cut_at_any_byte_keep_their_whole_lines_and_every_visit_ends_once() {
        use EventType::*;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("events");
        let write = |lines: &[_]| {
            EventWriter::create(&appended(&path), &Outputs::default(), drop).unwrap().write(lines).unwrap()
        };
        let story =
            [(Occupied, 0), (Arrive, 1), (Arrive, 2), (Named, 2), (Leave, 1), (Leave, 2), (Vacant, 0)];
        write(&story.map(|(kind, id)| {
            let mut line = EventLine::new(kind, 1.0);
            (line.id, line.name) =
                ((id > 0).then_some(id), (id == 2 && kind != Arrive).then(|| "Zoë".into()));
            line
        }));
        at_every_byte(&path, |kept| {
            let mut earlier = Earlier::default();
            earlier.read_events(&appended(&path).name).unwrap();
            write(&earlier.closing_events());
            let text = std::fs::read_to_string(&path).unwrap();
            let whole_lines = kept.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
            assert!(text.as_bytes().starts_with(&kept[..whole_lines]), "{text}");
            let events =
                Vec::from_iter(text.lines().map(|line| serde_json::from_str::<EventLine>(line).unwrap()));
            let of =
                |kind| Vec::from_iter(events.iter().filter(|event| event.kind == kind).map(|event| event.id));
            assert_eq!((of(Arrive), of(Occupied)), (of(Leave), of(Vacant)), "{text}");
            assert_eq!(text.matches("Zoë").count(), 2 * of(Named).len(), "{text}");
            assert_eq!(earlier.numbers.id, of(Arrive).len() as u64);
        });
    }

    #[test]
    fn a_log_cut_at_any_byte_is_gone_on_with_under_new_numbers() {
        let folder = tempfile::tempdir().unwrap();
        for path in ["log.jsonl", "log.csv"].map(|name| folder.path().join(name)) {
            let add_run = || {
                let (mut earlier, file) = (Earlier::default(), appended(&path));
                earlier.read_log(&file.name).unwrap();
                let header = RunRecord { after: Some(earlier.numbers), ..RunRecord::default() };
                let labels = Labels { persons: true, names: true };
                let mut log = RunLog::create(&file, header, labels, None, &Outputs::default(), drop).unwrap();
                log.write_header().unwrap();
                for frame in 1..=2 {
                    let [id, person] =
                        [earlier.numbers.id, earlier.numbers.person].map(|last| Some(last + frame));
                    let face =
                        FaceRecord { id, person, name: Some("Zoë, Jr".into()), ..FaceRecord::default() };
                    let record =
                        Record::Frame(FrameRecord { frame, faces: vec![face], ..FrameRecord::default() });
                    log.frame(&record, EndRecord::default()).unwrap();
                }
            };
            add_run();
            at_every_byte(&path, |kept| {
                add_run();
                let faces =
                    LogReader::open(&path, |note| panic!("{note}")).unwrap().flat_map(|record| match record
                        .unwrap()
                    {
                        Record::Frame(frame) => frame.faces,
                        _ => Vec::new(),
                    });
                let faces = Vec::from_iter(
                    faces.map(|face| (face.id.unwrap(), face.person.unwrap(), face.name.unwrap())),
                );
                assert_eq!(faces, Vec::from_iter((1..=faces.len() as u64).map(|n| (n, n, "Zoë, Jr".into()))));
                assert!(faces.len() > kept.iter().filter(|&&byte| byte == b'\n').count());
            });
        }
    }
}
