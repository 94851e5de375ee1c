//! What to hide.

use std::mem::MaybeUninit;

use faceswarm_core::Covers;

use crate::face::{faceswarm_face, faceswarm_faces};
use crate::image::{faceswarm_image, view};
use crate::model::{self, faceswarm_model};
use crate::pointer::{cleared, create, free, given};
use crate::settings::{self, faceswarm_settings};
use crate::status::{faceswarm_status, finite, guard};

/// Finds every place to hide in a video: small, faint and brief faces too, and heads that have turned away. It costs
/// about as much as a detector on each frame that moves. A face that is missed still shows.
pub struct faceswarm_covers(Covers, Vec<faceswarm_face>);

/// `model` and `settings` may be NULL for the defaults. Whatever is FACESWARM_AUTO errs towards finding more, and
/// `smoothing` is not used.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_covers_new(
    model: Option<&faceswarm_model>,
    settings: Option<&faceswarm_settings>,
    covers: Option<&mut MaybeUninit<*mut faceswarm_covers>>,
) -> faceswarm_status {
    guard(|| {
        create(covers, "covers", || {
            let covers = Covers::new(&model::or_default(model), &settings::or_default(settings)?)?;
            Ok(faceswarm_covers(covers, Vec::new()))
        })
    })
}

/// The places to hide in the next frame, each with its track's id. `time` is in seconds from any fixed moment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_covers_find(
    covers: Option<&mut faceswarm_covers>,
    image: Option<&faceswarm_image>,
    time: f64,
    places: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (places, faceswarm_covers(covers, store)) =
            (cleared(places, "places")?, given(covers, "covers")?);
        // SAFETY: the header asks for valid planes.
        let image = unsafe { view(image) }?;
        *places = faceswarm_faces::lend(store, covers.find(image, finite("time", time)?).iter().copied());
        Ok(())
    })
}

/// The places to hide in a still picture, which has no bearing on the video.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_covers_find_in_picture(
    covers: Option<&mut faceswarm_covers>,
    image: Option<&faceswarm_image>,
    places: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (places, faceswarm_covers(covers, store)) =
            (cleared(places, "places")?, given(covers, "covers")?);
        // SAFETY: the header asks for valid planes.
        let image = unsafe { view(image) }?;
        *places = faceswarm_faces::lend(store, covers.find_in_picture(image).iter().copied());
        Ok(())
    })
}

/// Whether the last frame began a shot. It is false for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_covers_is_new_shot(covers: Option<&faceswarm_covers>) -> bool {
    covers.is_some_and(|covers| covers.0.is_new_shot())
}

/// `covers` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_covers_free(covers: Option<Box<faceswarm_covers>>) {
    free(covers);
}
