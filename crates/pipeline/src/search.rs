//! From a frame to its faces and their persons.

use anyhow::Result;
use faceswarm_core::People;
use faceswarm_log::Numbers;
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
    /// Added to every id and person, so that none is an earlier run's.
    pub numbered_after: Numbers,
    /// In the last frame.
    pub found: Findings,
}

impl<'a> Search<'a> {
    pub fn new(finder: impl Finder + 'a) -> Self {
        let (people, ignored, numbered_after, found) = Default::default();
        Self { finder: Box::new(finder), people, ignored, numbered_after, found }
    }

    pub fn with_people(self, mut people: People, identity: Identity) -> Self {
        if identity == Identity::Checked {
            people.be_wary();
        }
        Self { people: Some((people, identity)), ..self }
    }

    pub fn next(&mut self, frame: &Frame) -> Result<()> {
        let Self { finder, people, ignored, numbered_after, found } = self;
        found.clear();
        finder.find(frame, found)?;
        found.unreport(|face| ignored.iter().any(|area| area.holds(&face.pose)));
        if let Some((people, identity)) = people {
            found.timing(|found| {
                let (faces, unreported) = found.places.split_at_mut(found.reported);
                people.identify(frame.view(), frame.time, faces);
                people.renumber(unreported);
                found.splits.extend(people.splits());
                people.names().clone_into(&mut found.names);
            });
            found
                .places
                .iter_mut()
                .filter(|_| *identity == Identity::Checked)
                .for_each(|face| face.person = None);
        }
        move_numbers(found, *numbered_after);
        Ok(())
    }
}

fn move_numbers(found: &mut Findings, by: Numbers) {
    for face in &mut found.places {
        face.id = face.id.map(|id| id.saturating_add(by.id));
        face.person = face.person.map(|person| person.saturating_add(by.person));
    }
    let ids = found
        .names
        .iter_mut()
        .map(|(id, _)| id)
        .chain(found.splits.iter_mut().map(|split| &mut split.old_id));
    ids.for_each(|id| *id = id.saturating_add(by.id));
}
