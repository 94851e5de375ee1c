//! Events as C sees them.

use faceswarm_core::Event;

#[repr(C)]
pub enum faceswarm_event_type {
    /// It comes before the first arrival in an empty scene.
    FACESWARM_OCCUPIED = 1,
    FACESWARM_ARRIVE = 2,
    FACESWARM_LEAVE = 3,
    /// It follows the last departure.
    FACESWARM_VACANT = 4,
}
use faceswarm_event_type::*;

/// A change in who is in view. Fields that its type lacks are 0.
#[repr(C)]
pub struct faceswarm_event {
    /// The first track of the visit that begins or ends.
    pub id: u64,
    /// Its person, or 0 if that is not known.
    pub person: u64,
    /// For FACESWARM_LEAVE: from the first sighting to the last.
    pub seconds: f64,
    /// A `faceswarm_event_type`.
    pub r#type: u32,
    pub reserved: [u32; 9],
}

/// Events that belong to a `faceswarm_visits`, and are valid until it gives others or is freed.
#[repr(C)]
pub struct faceswarm_events {
    pub items: *const faceswarm_event,
    pub count: usize,
}

impl Default for faceswarm_events {
    fn default() -> Self {
        Self { items: std::ptr::null(), count: 0 }
    }
}

impl faceswarm_events {
    /// Keeps `events` in `store`, and points at them.
    pub fn lend(store: &mut Vec<faceswarm_event>, events: Vec<Event>) -> Self {
        store.clear();
        store.extend(events.into_iter().map(faceswarm_event::from));
        Self { items: store.as_ptr(), count: store.len() }
    }
}

impl From<Event> for faceswarm_event {
    fn from(event: Event) -> Self {
        let (kind, id, person, seconds) = match event {
            Event::Occupied => (FACESWARM_OCCUPIED, 0, None, 0.0),
            Event::Arrive { id, person } => (FACESWARM_ARRIVE, id, person, 0.0),
            Event::Leave { id, person, seconds } => (FACESWARM_LEAVE, id, person, seconds),
            Event::Vacant => (FACESWARM_VACANT, 0, None, 0.0),
        };
        Self { id, person: person.unwrap_or(0), seconds, r#type: kind as u32, reserved: [0; 9] }
    }
}
