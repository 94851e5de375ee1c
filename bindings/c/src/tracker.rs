//! Faces followed from frame to frame.

use std::mem::MaybeUninit;

use faceswarm_core::{Face, Tracker};

use crate::face::{faceswarm_face, faceswarm_faces};
use crate::image::{faceswarm_image, view};
use crate::model::{self, faceswarm_model};
use crate::pointer::{cleared, create, free, given};
use crate::settings::{self, faceswarm_settings};
use crate::status::{faceswarm_status, finite, guard};

/// Follows the faces in one video, giving each a lasting id.
pub struct faceswarm_tracker {
    tracker: Tracker,
    faces: Vec<faceswarm_face>,
    unreported: Vec<faceswarm_face>,
}

/// `model` and `settings` may be NULL for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_tracker_new(
    model: Option<&faceswarm_model>,
    settings: Option<&faceswarm_settings>,
    tracker: Option<&mut MaybeUninit<*mut faceswarm_tracker>>,
) -> faceswarm_status {
    guard(|| {
        create(tracker, "tracker", || {
            let tracker = Tracker::new(&model::or_default(model), &settings::or_default(settings)?)?;
            Ok(faceswarm_tracker { tracker, faces: Vec::new(), unreported: Vec::new() })
        })
    })
}

/// The confirmed faces in view in the next frame, by id. `time` is in seconds from any fixed moment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_track(
    tracker: Option<&mut faceswarm_tracker>,
    image: Option<&faceswarm_image>,
    time: f64,
    faces: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (faces, own) = (cleared(faces, "faces")?, given(tracker, "tracker")?);
        let time = finite("time", time)?;
        // SAFETY: the header asks for valid planes.
        let found = own.tracker.track_image(unsafe { view(image) }?, time);
        *faces = faceswarm_faces::lend(&mut own.faces, found.iter().copied());
        Ok(())
    })
}

/// Where faces may be that the last frame did not report: tracks hidden for the moment, and new ones awaiting
/// confirmation. Only the squares are set, and asking again replaces them. To hide faces, use `faceswarm_covers`.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_tracker_unreported(
    tracker: Option<&mut faceswarm_tracker>,
    faces: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (faces, own) = (cleared(faces, "faces")?, given(tracker, "tracker")?);
        *faces = faceswarm_faces::lend(
            &mut own.unreported,
            own.tracker.unreported().map(|pose| Face::new(pose, 0.0)),
        );
        Ok(())
    })
}

/// Whether the last frame began a shot: it was the first, changed size, or came after a cut, dissolve or wipe. It is
/// false for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_tracker_is_new_shot(tracker: Option<&faceswarm_tracker>) -> bool {
    tracker.is_some_and(|own| own.tracker.is_new_shot())
}

/// Forgets every face, as before a new video or after a seek. Ids start again at 1.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_tracker_reset(tracker: Option<&mut faceswarm_tracker>) -> faceswarm_status {
    guard(|| given(tracker, "tracker").map(|own| own.tracker.reset()))
}

/// `tracker` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_tracker_free(tracker: Option<Box<faceswarm_tracker>>) {
    free(tracker);
}
