//! Stores the best frame of each track in a video, as the track ends.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::time::SystemTime;

use anyhow::Result;
use faceswarm_core::Face;
use faceswarm_sinks::best_frames::BestFrames;
use faceswarm_sinks::{Processed, Sink};
use faceswarm_sources::{Frame, Source, SourceSpec};

use super::note::Note;
use super::place::{PictureKey, Place};
use super::sighting::{Sighting, identify};
use super::store::{Forgotten, NewFace, Recognition, SourceKey, Store};

/// A track that goes on for longer than this is stored early, so that a kill cannot lose it.
const CHECKPOINT_SECONDS: f64 = 10.0;

struct BestFrame {
    track: Option<u64>,
    face: Sighting,
    place: Place,
}

#[derive(Default)]
struct OpenTrack {
    frames: u64,
    /// In its first, second, fourth, eighth frame and so on. Another pass may choose another best frame, or see
    /// only a part of the track, and still goes through one of these.
    places: Vec<Place>,
    /// Whether one of them is a forgotten face's.
    is_forgotten: bool,
    stored: Option<StoredFace>,
}

/// The face that stands for a track.
struct StoredFace {
    id: i64,
    time: Option<f64>,
    /// How many of the track's places it has.
    places: usize,
}

pub struct Recorder {
    store: Store,
    source: i64,
    key: SourceKey,
    /// As it was at the start.
    forgotten: Forgotten,
    best: BestFrames<BestFrame>,
    open: HashMap<Option<u64>, OpenTrack>,
    last_checkpoint: f64,
    /// Of the tracks that have ended: how many were stored, and how many left out as forgotten.
    counts: [usize; 2],
    /// Another program replaced or forgot the source, so nothing more can be stored under it.
    is_cancelled: bool,
}

impl Recorder {
    /// `None`, with a note, if the gallery has this file already, under any name.
    pub fn for_run(store: Store, spec: &SourceSpec, source: &Source) -> Result<Option<Box<dyn Sink>>> {
        let name = &source.info().name;
        let mut key = match spec.path() {
            Some(file) => SourceKey::file(file)?,
            None => {
                SourceKey::live(&format!("{name}, {}", humantime::format_rfc3339_seconds(SystemTime::now())))
            }
        };
        let mut is_known = store.has(&key)?;
        if !is_known {
            store.fill_in_digests(&key.size().into_iter().collect())?;
            key = key.with_digest()?;
            is_known = store.write(|| store.recognise(&key))? != Recognition::New;
        }
        if is_known {
            store.write(|| store.remove_overwritten(&key))?;
            (store.listener.tell)(Note::AlreadyAdded { gallery: store.path().into(), name: name.clone() });
            return Ok(None);
        }
        Ok(Some(Box::new(Self::start(store, &key)?)))
    }

    pub(super) fn start(store: Store, key: &SourceKey) -> Result<Self> {
        let (source, forgotten) = store.write(|| Ok((store.begin_source(key)?, store.forgotten(key)?)))?;
        let (best, open) = Default::default();
        Ok(Self {
            store,
            source,
            key: key.clone(),
            forgotten,
            best,
            open,
            last_checkpoint: 0.0,
            counts: [0; 2],
            is_cancelled: false,
        })
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    /// Notes that the video was read to its end, and gives its `counts`, unless it was
    /// cancelled. Call it after `finish`.
    pub(super) fn complete(self) -> Result<Option<[usize; 2]>> {
        self.store.write(|| {
            self.store.complete_source(self.source)?;
            Ok(self.store.source_exists(self.source)?.then_some(self.counts))
        })
    }

    /// Stores a track's face, or improves the one stored earlier, unless it is forgotten. False if the source is gone.
    fn put(&self, track: &mut OpenTrack, best: &BestFrame) -> Result<bool> {
        let Self { store, source, .. } = self;
        let is_stored = track.stored.as_ref().is_some_and(|stored| stored.time == best.place.time);
        let better = (!is_stored).then(|| NewFace::new(&best.face, best.place.clone())).transpose()?;
        store.write(|| {
            if !store.source_exists(*source)? {
                return Ok(false);
            }
            // Read anew, since the face may have been forgotten while its track went on.
            let (forgotten, places) =
                (store.forgotten(&self.key)?, || track.places.iter().chain([&best.place]));
            track.is_forgotten = places().any(|place| forgotten.has(place));
            let earlier = track.stored.take_if(|_| track.is_forgotten || better.is_some());
            if track.is_forgotten {
                earlier.iter().try_for_each(|earlier| store.remove(earlier.id))?;
                places().try_for_each(|place| store.add_forgotten_place(*source, place))?;
            } else if let Some(face) = &better {
                let id = store.insert(*source, face)?;
                earlier.iter().try_for_each(|earlier| store.replace_face(earlier.id, id))?;
                store.replace_earlier_duplicate(*source, id, &face.place)?;
                track.stored = Some(StoredFace { id, time: face.place.time, places: 0 });
            }
            // Another pass over the same video may have removed it as a duplicate.
            if let Some(stored) = &mut track.stored
                && store.face_source(stored.id)?.is_some()
            {
                track.places[stored.places..]
                    .iter()
                    .try_for_each(|place| store.add_place(stored.id, place))?;
                stored.places = track.places.len();
            }
            Ok(true)
        })
    }

    fn keep(&mut self, ended: Vec<BestFrame>) -> Result<()> {
        for best in ended {
            let mut track = self.open.remove(&best.track).unwrap_or_default();
            match self.put(&mut track, &best)? {
                true => self.counts[usize::from(track.is_forgotten)] += 1,
                false => self.cancel(),
            }
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        let mut is_gone = false;
        for best in self.best.so_far() {
            let mut track = self.open.remove(&best.track).unwrap_or_default();
            let exists = self.put(&mut track, best);
            self.open.insert(best.track, track);
            is_gone |= !exists?;
        }
        if is_gone {
            self.cancel();
        }
        Ok(())
    }

    fn cancel(&mut self) {
        if !std::mem::replace(&mut self.is_cancelled, true) {
            let (name, gallery) = (self.key.to_string(), self.store.path().into());
            (self.store.listener.tell)(Note::Cancelled { gallery, name });
        }
    }

    fn record(&mut self, frame: &Frame, faces: &[Face]) -> Result<()> {
        let colours = LazyCell::new(|| frame.to_rgb());
        let picture = LazyCell::new(|| PictureKey::of(frame.gray()));
        let place = |face: &Face| Place { picture: picture.clone(), time: Some(frame.time), pose: face.pose };
        for face in faces {
            let track = self.open.entry(face.id).or_default();
            track.frames += 1;
            let meets_forgotten =
                !track.is_forgotten && !self.forgotten.is_empty() && self.forgotten.has(&place(face));
            track.is_forgotten |= meets_forgotten;
            if meets_forgotten || track.frames.is_power_of_two() {
                track.places.push(place(face));
            }
        }
        let model = self.store.identity_model()?;
        let ended = self.best.update_unless(frame, faces, |face, kept| {
            let identity = identify(model, frame.view(), face);
            // The track may have passed to someone else, and not yet be split.
            let is_other = |kept: &BestFrame| {
                let known = &kept.face.identity;
                known.is_reliable && known.embedding.similarity(&identity.embedding) < model.threshold()
            };
            let best = |identity| BestFrame {
                track: face.id,
                face: Sighting::new(&colours, face, identity),
                place: place(face),
            };
            (!kept.is_some_and(is_other)).then(|| best(identity.clone()))
        });
        self.keep(ended)?;
        if frame.time - self.last_checkpoint >= CHECKPOINT_SECONDS {
            self.last_checkpoint = frame.time;
            self.checkpoint()?;
        }
        Ok(())
    }
}

impl Sink for Recorder {
    fn accept(&mut self, Processed { frame, found, .. }: Processed<'_>) -> Result<()> {
        if self.is_cancelled { Ok(()) } else { self.record(frame, found.faces()) }
    }

    fn finish(&mut self) -> Result<()> {
        let open = self.best.finish();
        self.keep(open)
    }
}

#[cfg(test)]
mod tests {
    use faceswarm_core::Pose;
    use image::RgbImage;

    use super::*;
    use crate::listener::Listener;
    use crate::store::{ForgetList, ModelChoice};

    /// A folder with a gallery, and two passes over one video that have both begun.
    fn two_passes() -> (tempfile::TempDir, Store, [Recorder; 2]) {
        let folder = tempfile::tempdir().unwrap();
        let [gallery, video] = ["gallery", "clip"].map(|name| folder.path().join(name));
        std::fs::write(&video, "").unwrap();
        let start = || {
            Recorder::start(
                Store::create(&gallery, Listener::NOBODY, &ModelChoice::NONE).unwrap(),
                &SourceKey::file(&video).unwrap(),
            )
        };
        let passes = [start().unwrap(), start().unwrap()];
        (folder, Store::open(&gallery, Listener::NOBODY, &ModelChoice::NONE).unwrap(), passes)
    }

    fn end_track(recorder: &mut Recorder, track: u64) {
        let pose = Pose { cx: 8.0, cy: 8.0, size: 8.0, roll: 0.0 };
        let face = Face::new(pose, 1.0);
        let face = Sighting::new(
            &RgbImage::new(16, 16),
            &face,
            identify(&Default::default(), Frame::default().view(), &face),
        );
        let picture = PictureKey::of(Frame::default().gray());
        let place = Place { picture, time: Some(track as f64), pose };
        recorder.keep(vec![BestFrame { track: Some(track), face, place }]).unwrap();
    }

    #[test]
    fn a_pass_that_is_overtaken_stops_and_leaves_each_face_once() {
        let (_folder, store, [mut first, mut second]) = two_passes();
        end_track(&mut first, 1);
        (1..=2).for_each(|track| end_track(&mut second, track));
        assert_eq!(second.complete().unwrap(), Some([2, 0]));
        end_track(&mut first, 2);
        assert!(first.is_cancelled());
        assert_eq!((first.complete().unwrap(), store.face_count().unwrap()), (None, 2));
    }

    #[test]
    fn a_later_pass_that_never_ends_leaves_each_face_once() {
        let (_folder, store, [mut first, mut second]) = two_passes();
        end_track(&mut first, 1);
        (1..=2).for_each(|track| end_track(&mut second, track));
        (2..=3).for_each(|track| end_track(&mut first, track));
        assert_eq!((first.complete().unwrap(), store.face_count().unwrap()), (Some([3, 0]), 3));
    }

    #[test]
    fn a_face_that_is_forgotten_while_its_track_goes_on_is_not_stored_from_a_better_frame() {
        let (_folder, store, [mut recorder, _]) = two_passes();
        for (time, score) in [(CHECKPOINT_SECONDS, 0.5), (CHECKPOINT_SECONDS + 1.0, 1.0)] {
            let mut frame = Frame::default();
            (frame.time, frame.picture) = (time, RgbImage::from_pixel(16, 16, [time as u8; 3].into()).into());
            let faces = &[Face::new(Pose { cx: 8.0, cy: 8.0, size: 8.0, roll: 0.0 }, score)];
            recorder.record(&frame, faces).unwrap();
            if score < 1.0 {
                store.forget(&ForgetList { faces: vec![1], ..ForgetList::default() }).unwrap();
            }
        }
        recorder.finish().unwrap();
        assert_eq!((recorder.complete().unwrap(), store.face_count().unwrap()), (Some([0, 1]), 0));
    }

    #[test]
    fn a_source_that_is_forgotten_while_it_is_read_stays_forgotten() {
        let (folder, store, [mut first, _]) = two_passes();
        end_track(&mut first, 1);
        store
            .forget(&ForgetList { sources: vec![folder.path().join("clip")], ..ForgetList::default() })
            .unwrap();
        end_track(&mut first, 2);
        assert_eq!((first.complete().unwrap(), store.face_count().unwrap()), (None, 0));
    }
}
