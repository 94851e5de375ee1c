//! Stores the best frame of each track in a video, as the track ends.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use faceswarm_core::Pose;
use faceswarm_media::say;
use faceswarm_media::sink::best_frames::BestFrames;
use faceswarm_media::sink::{Processed, Sink};
use faceswarm_media::source::{Source, SourceSpec};

use super::portrait::Portrait;
use super::store::{NewFace, Origin, Store};

/// A track that goes on for longer than this is stored early, so that a kill cannot lose it.
const CHECKPOINT_SECONDS: f64 = 10.0;

struct Candidate {
    track: Option<u64>,
    portrait: Portrait,
    pose: Pose,
    time: f64,
}

pub struct Recorder {
    store: Store,
    source: i64,
    best: BestFrames<Candidate>,
    /// The face that stands for each open track that was stored early, and its time.
    provisional: HashMap<Option<u64>, (i64, f64)>,
    last_checkpoint: f64,
    stored: usize,
}

impl Recorder {
    /// `None`, with a message, if the gallery has this very file already.
    pub fn for_run(gallery: &Path, spec: &SourceSpec, source: &Source) -> Result<Option<Box<dyn Sink>>> {
        let (store, name) = (Store::create(gallery)?, &source.info().name);
        let origin = match spec.path() {
            Some(file) => Origin::file(file)?,
            None => {
                Origin::live(&format!("{name}, {}", humantime::format_rfc3339_seconds(SystemTime::now())))
            }
        };
        if store.has(&origin)? {
            say!("{} has the faces of {name} already, so none are added", gallery.display());
            return Ok(None);
        }
        Ok(Some(Box::new(Self::start(store, &origin)?)))
    }

    pub(super) fn start(store: Store, origin: &Origin) -> Result<Self> {
        let source = store.write(|| store.begin_source(origin))?;
        let (best, provisional) = Default::default();
        Ok(Self { store, source, best, provisional, last_checkpoint: 0.0, stored: 0 })
    }

    /// Notes that the video was read to its end, and gives how many faces it had. Call it after `finish`.
    pub(super) fn complete(self) -> Result<usize> {
        self.store.write(|| self.store.complete_source(self.source))?;
        Ok(self.stored)
    }

    /// Stores a track's face, or improves the one stored earlier.
    fn put(store: &Store, source: i64, earlier: Option<(i64, f64)>, best: &Candidate) -> Result<i64> {
        match earlier {
            Some((id, time)) if time == best.time => Ok(id),
            _ => {
                let face = NewFace::new(&best.portrait, best.pose, Some(best.time))?;
                store.write(|| {
                    earlier.map(|(id, _)| store.remove(id)).transpose()?;
                    store.remove_twin(source, &face)?;
                    store.insert(source, &face)
                })
            }
        }
    }

    fn keep(&mut self, ended: Vec<Candidate>) -> Result<()> {
        for best in ended {
            Self::put(&self.store, self.source, self.provisional.remove(&best.track), &best)?;
            self.stored += 1;
        }
        Ok(())
    }

    fn checkpoint(&mut self) -> Result<()> {
        for best in self.best.so_far() {
            let id = Self::put(&self.store, self.source, self.provisional.get(&best.track).copied(), best)?;
            self.provisional.insert(best.track, (id, best.time));
        }
        Ok(())
    }
}

impl Sink for Recorder {
    fn accept(&mut self, Processed { frame, faces, .. }: Processed<'_>) -> Result<()> {
        let colours = LazyCell::new(|| frame.to_rgb());
        let ended = self.best.update(frame, faces, |face| Candidate {
            track: face.id,
            portrait: Portrait::cut(&colours, face),
            pose: face.pose,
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
