//! From a frame to its faces and their persons.

use anyhow::Result;
use faceswarm_core::People;
use faceswarm_sinks::Findings;
use faceswarm_sources::Frame;

use crate::area::Area;
use crate::finder::Finder;

/// What is made of who the faces are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Identity {
    /// A track that may have passed to someone else is split, and nothing more.
    Checked,
    /// Each face also gets its `person`.
    Shown,
}

pub struct Search<'a> {
    pub(crate) finder: Box<dyn Finder + 'a>,
    pub(crate) people: Option<(People, Identity)>,
    /// A face whose centre is in one of these is not reported.
    pub ignored: Vec<Area>,
    /// In the last frame.
    pub found: Findings,
}

impl<'a> Search<'a> {
    pub fn new(finder: impl Finder + 'a) -> Self {
        Self { finder: Box::new(finder), people: None, ignored: Vec::new(), found: Findings::default() }
    }

    pub fn with_people(self, mut people: People, identity: Identity) -> Self {
        if identity == Identity::Checked {
            people.be_wary();
        }
        Self { people: Some((people, identity)), ..self }
    }

    pub fn next(&mut self, frame: &Frame) -> Result<()> {
        let Self { finder, people, ignored, found } = self;
        found.clear();
        finder.find(frame, found)?;
        found.unreport(|face| ignored.iter().any(|area| area.holds(&face.pose)));
        if let Some((people, identity)) = people {
            found.timing(|found| {
                let (faces, unreported) = found.places.split_at_mut(found.reported);
                people.identify(frame.view(), frame.time, faces);
                people.renumber(unreported);
                found.splits.extend(people.splits());
            });
            found
                .places
                .iter_mut()
                .filter(|_| *identity == Identity::Checked)
                .for_each(|face| face.person = None);
        }
        Ok(())
    }
}
