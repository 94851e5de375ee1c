//! Who comes and goes.

use std::mem::MaybeUninit;

use faceswarm_core::Visits;

use crate::event::{faceswarm_event, faceswarm_events};
use crate::face::faceswarm_faces;
use crate::pointer::{cleared, create, free, given};
use crate::settings::unless_auto;
use crate::status::{faceswarm_status, finite, guard};

/// Tells who arrives and leaves. A visit goes on while its face is hidden or turns up as another track.
pub struct faceswarm_visits(Visits, Vec<faceswarm_event>);

/// `leave_after` is the seconds of absence that end a visit: 0 to 86400, or FACESWARM_AUTO for 3. If it
/// `expects_persons`, an arrival waits up to 1.5 s for its face's person.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_visits_new(
    leave_after: f32,
    expects_persons: bool,
    visits: Option<&mut MaybeUninit<*mut faceswarm_visits>>,
) -> faceswarm_status {
    let leave_after = unless_auto(leave_after).unwrap_or(Visits::LEAVE_AFTER);
    guard(|| {
        create(visits, "visits", || {
            Ok(faceswarm_visits(Visits::new(leave_after, expects_persons)?, Vec::new()))
        })
    })
}

/// The events of the next frame, given a tracker's `faces` and the `time` that it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_visits_update(
    visits: Option<&mut faceswarm_visits>,
    faces: faceswarm_faces,
    time: f64,
    events: Option<&mut MaybeUninit<faceswarm_events>>,
) -> faceswarm_status {
    guard(|| {
        let (events, faceswarm_visits(visits, store)) =
            (cleared(events, "events")?, given(visits, "visits")?);
        // SAFETY: the header asks for as many faces as are counted.
        let faces = unsafe { faces.read_tracked() }?;
        *events = faceswarm_events::lend(store, visits.update(&faces, finite("time", time)?));
        Ok(())
    })
}

/// The events at the video's end, when everyone leaves.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_visits_finish(
    visits: Option<&mut faceswarm_visits>,
    events: Option<&mut MaybeUninit<faceswarm_events>>,
) -> faceswarm_status {
    guard(|| {
        let (events, faceswarm_visits(visits, store)) =
            (cleared(events, "events")?, given(visits, "visits")?);
        *events = faceswarm_events::lend(store, visits.finish());
        Ok(())
    })
}

/// Call it before the first frame after the source has stalled. Nobody leaves in a gap.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_visits_note_gap(visits: Option<&mut faceswarm_visits>) -> faceswarm_status {
    guard(|| given(visits, "visits").map(|visits| visits.0.note_gap()))
}

/// `visits` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_visits_free(visits: Option<Box<faceswarm_visits>>) {
    free(visits);
}
