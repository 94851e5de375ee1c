//! Stores the best frame of each track in a video, as the track ends.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use faceswarm_media::say;
use faceswarm_media::sink::best_frames::BestFrames;
use faceswarm_media::sink::{Processed, Sink};
use faceswarm_media::source::{Source, SourceSpec};

use super::sighting::{Sighting, identify};
use super::store::{NewFace, Recognition, SourceKey, Store};

/// A track that goes on for longer than this is stored early, so that a kill cannot lose it.
const CHECKPOINT_SECONDS: f64 = 10.0;

struct BestFrame {
    track: Option<u64>,
    face: Sighting,
    time: f64,
}

pub struct Recorder {
    store: Store,
    source: i64,
    name: String,
    best: BestFrames<BestFrame>,
    /// The face that stands for each open track that was stored early, and its time.
    provisional: HashMap<Option<u64>, (i64, f64)>,
    last_checkpoint: f64,
    stored: usize,
    /// Another program replaced or forgot the source, so nothing more can be stored under it.
    is_cancelled: bool,
}

impl Recorder {
    /// `None`, with a message, if the gallery has this file already, under any name.
    pub fn for_run(gallery: &Path, spec: &SourceSpec, source: &Source) -> Result<Option<Box<dyn Sink>>> {
        let (store, name) = (Store::create(gallery)?, &source.info().name);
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
            say!("{} has the faces of {name} already, so none are added", gallery.display());
            return Ok(None);
        }
        Ok(Some(Box::new(Self::start(store, &key)?)))
    }

    pub(super) fn start(store: Store, key: &SourceKey) -> Result<Self> {
        let source = store.write(|| store.begin_source(key))?;
        let (best, provisional) = Default::default();
        Ok(Self {
            store,
            source,
            name: key.to_string(),
            best,
            provisional,
            last_checkpoint: 0.0,
            stored: 0,
            is_cancelled: false,
        })
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    /// Notes that the video was read to its end, and gives how many faces it had, unless it was
    /// cancelled. Call it after `finish`.
    pub(super) fn complete(self) -> Result<Option<usize>> {
        self.store.write(|| {
            self.store.complete_source(self.source)?;
            Ok(self.store.source_exists(self.source)?.then_some(self.stored))
        })
    }

    /// Stores a track's face, or improves the one stored earlier. `None` if the source is gone.
    fn put(store: &Store, source: i64, earlier: Option<(i64, f64)>, best: &BestFrame) -> Result<Option<i64>> {
        if let Some((id, time)) = earlier
            && time == best.time
        {
            return Ok(Some(id));
        }
        let face = NewFace::new(&best.face, Some(best.time))?;
        store.write(|| {
            if !store.source_exists(source)? {
                return Ok(None);
            }
            earlier.map(|(id, _)| store.remove(id)).transpose()?;
            store.remove_earlier_duplicate(source, &face)?;
            store.insert(source, &face).map(Some)
        })
    }

    fn keep(&mut self, ended: Vec<BestFrame>) -> Result<()> {
        for best in ended {
            match Self::put(&self.store, self.source, self.provisional.remove(&best.track), &best)? {
                Some(_) => self.stored += 1,
                None => self.cancel(),
            }
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        let mut is_gone = false;
        for best in self.best.so_far() {
            match Self::put(&self.store, self.source, self.provisional.get(&best.track).copied(), best)? {
                Some(id) => drop(self.provisional.insert(best.track, (id, best.time))),
                None => is_gone = true,
            }
        }
        if is_gone {
            self.cancel();
        }
        Ok(())
    }

    fn cancel(&mut self) {
        if !std::mem::replace(&mut self.is_cancelled, true) {
            let (name, gallery) = (&self.name, self.store.path().display());
            say!(
                "another faceswarm has added or forgotten {name} in {gallery} meanwhile, so this one stores no more of it"
            );
        }
    }
}

impl Sink for Recorder {
    fn accept(&mut self, Processed { frame, faces, .. }: Processed<'_>) -> Result<()> {
        if self.is_cancelled {
            return Ok(());
        }
        let colours = LazyCell::new(|| frame.to_rgb());
        let ended = self.best.update(frame, faces, |face| BestFrame {
            track: face.id,
            face: Sighting::new(&colours, face, identify(frame.view(), face)),
            time: frame.time,
        });
        self.keep(ended)?;
        if frame.time - self.last_checkpoint >= CHECKPOINT_SECONDS {
            self.last_checkpoint = frame.time;
            self.checkpoint()?;
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        let open = self.best.finish();
        self.keep(open)
    }
}

#[cfg(test)]
mod tests {
    use faceswarm_core::{Face, Pose};
    use faceswarm_media::source::Frame;
    use image::RgbImage;

    use super::*;
    use crate::store::ForgetList;

    /// A folder with a gallery, and two passes over one video that have both begun.
    fn two_passes() -> (tempfile::TempDir, Store, [Recorder; 2]) {
        let folder = tempfile::tempdir().unwrap();
        let [gallery, video] = ["gallery", "clip"].map(|name| folder.path().join(name));
        std::fs::write(&video, "").unwrap();
        let start = || Recorder::start(Store::create(&gallery).unwrap(), &SourceKey::file(&video).unwrap());
        let passes = [start().unwrap(), start().unwrap()];
        (folder, Store::open(&gallery).unwrap(), passes)
    }

    fn end_track(recorder: &mut Recorder, track: u64) {
        let pose = Pose { cx: 8.0, cy: 8.0, size: 8.0, roll: 0.0 };
        let face = Face::new(pose, 1.0);
        let face = Sighting::new(&RgbImage::new(16, 16), &face, identify(Frame::default().view(), &face));
        recorder.keep(vec![BestFrame { track: Some(track), face, time: track as f64 }]).unwrap();
    }

    #[test]
    fn a_pass_that_is_overtaken_stops_and_leaves_each_face_once() {
        let (_folder, store, [mut first, mut second]) = two_passes();
        end_track(&mut first, 1);
        (1..=2).for_each(|track| end_track(&mut second, track));
        assert_eq!(second.complete().unwrap(), Some(2));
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
        assert_eq!((first.complete().unwrap(), store.face_count().unwrap()), (Some(3), 3));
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
