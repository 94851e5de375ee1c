//! Who comes and goes, for a file and for an MQTT broker. See docs/events.md.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use faceswarm_core::{Event, Visits};
use faceswarm_log::{EventLine, EventType, EventWriter};
use faceswarm_mqtt::Publisher;
use faceswarm_sinks::crops::TrackCrops;
use faceswarm_sinks::{Findings, Processed, Sink};

/// Seconds without its name after which a detected face has lost it.
const NAME_MEMORY: f64 = 1.5;

pub struct EventSink<'a> {
    visits: Visits,
    /// An arrival then waits a little for its name.
    pub expects_names: bool,
    pub writer: Option<EventWriter>,
    pub publisher: Option<Publisher>,
    /// It gets every frame from here, so that an arrival's snapshot is on disk before its line is written.
    pub crops: Option<TrackCrops<'a>>,
    /// The last name of each track that a visit has now, or may have, and when it last had it.
    track_names: BTreeMap<u64, (Arc<str>, f64)>,
    /// By their ids, the visits that have arrived and not left.
    present: BTreeMap<u64, Option<Arc<str>>>,
    last_time: Option<f64>,
}

impl EventSink<'_> {
    /// With nowhere to send them yet.
    pub fn new(visits: Visits) -> Self {
        let (writer, publisher, crops, track_names, present, last_time) = Default::default();
        Self { visits, expects_names: false, writer, publisher, crops, track_names, present, last_time }
    }

    /// The file comes first, and a full disk does not keep them from the broker.
    pub fn send(&mut self, lines: &[EventLine]) -> Result<()> {
        let written = self.writer.as_mut().map_or(Ok(()), |writer| writer.write(lines));
        if let Some(publisher) = self.publisher.as_ref().filter(|_| !lines.is_empty()) {
            // So that whatever an event sets off finds the state that it led to.
            self.publish_visitors();
            lines.iter().for_each(|line| publisher.publish_event(&line.to_json()));
        }
        written
    }

    fn publish_visitors(&self) {
        let visitors = Vec::from_iter(self.present.values().map(Option::as_deref));
        self.publisher.iter().for_each(|publisher| publisher.set_visitors(&visitors));
    }

    fn report(&mut self, events: Vec<Event>, time: f64) -> Result<()> {
        let (mut lines, mut saved) = (Vec::new(), Ok(()));
        for event in events {
            let mut line = EventLine::of(event, time);
            let name = match event {
                Event::Arrive { id, .. } => {
                    match self.crops.as_mut().map_or(Ok(None), |crops| crops.snapshot(id)) {
                        Ok(path) => line.crop = path.map(|path| path.to_string_lossy().into()),
                        Err(error) => saved = Err(error),
                    }
                    self.present
                        .entry(id)
                        .or_insert(self.track_names.get(&id).map(|(name, _)| name.clone()))
                        .clone()
                }
                Event::Leave { id, .. } => self.present.remove(&id).flatten(),
                Event::Occupied | Event::Vacant => None,
            };
            line.name = name.as_deref().map(String::from);
            lines.push(line);
        }
        lines.extend(self.late_names(time));
        self.send(&lines).and(saved)
    }

    /// A track keeps its name through a moment of doubt, but not once another face in the same frame has it.
    fn take_names(&mut self, found: &Findings, time: f64) {
        let unnamed = found.faces().iter().filter(|face| !face.followed && found.name_of(face).is_none());
        for track in unnamed.filter_map(|face| face.id) {
            let Some((name, named_at)) = self.track_names.get(&track) else { continue };
            if time - named_at >= NAME_MEMORY || found.names.iter().any(|(_, other)| other == name) {
                self.track_names.remove(&track);
                for (id, ..) in self.visits.tracks().filter(|visit| visit.1 == track) {
                    self.present.entry(id).and_modify(|name| *name = None);
                }
                self.publish_visitors();
            }
        }
        self.track_names.extend(found.names.iter().map(|(track, name)| (*track, (name.clone(), time))));
    }

    fn late_names(&mut self, time: f64) -> Vec<EventLine> {
        let mut lines = Vec::new();
        for (id, track, person) in self.visits.tracks() {
            if let Some((told, (name, _))) = self.present.get_mut(&id).zip(self.track_names.get(&track))
                && told.replace(name.clone()).as_ref() != Some(name)
            {
                let mut line = EventLine::new(EventType::Named, time);
                (line.id, line.person, line.name) = (Some(id), person, Some(name.to_string()));
                lines.push(line);
            }
        }
        self.track_names.retain(|named, _| self.visits.tracks().any(|(_, track, _)| track == *named));
        lines
    }
}

impl Sink for EventSink<'_> {
    fn accept(&mut self, processed: Processed<'_>) -> Result<()> {
        let Processed { frame, found, .. } = processed;
        if frame.follows_gap {
            self.visits.note_gap();
            self.publisher.iter().for_each(|publisher| publisher.set_available(true));
        }
        self.last_time = Some(frame.time);
        self.crops.iter_mut().for_each(|crops| crops.observe(processed));
        self.take_names(found, frame.time);
        let lacks_name = |track| self.expects_names && !self.track_names.contains_key(&track);
        let events = self.visits.update_awaiting(found.faces(), frame.time, lacks_name);
        self.report(events, frame.time)?;
        self.crops.as_mut().map_or(Ok(()), TrackCrops::save_finished)
    }

    /// Nobody can say who is there while the camera is away.
    fn note_gap(&mut self) {
        self.publisher.iter().for_each(|publisher| publisher.set_available(false));
    }

    fn finish(&mut self) -> Result<()> {
        let events = self.visits.finish();
        let reported = self.last_time.map_or(Ok(()), |time| self.report(events, time));
        reported.and(self.crops.as_mut().map_or(Ok(()), Sink::finish))
    }
}
