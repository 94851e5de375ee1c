//! The crop that follows faces.

use std::mem::MaybeUninit;

use faceswarm_core::{Crop, Framer};

use crate::face::faceswarm_faces;
use crate::framing_settings::{self, faceswarm_framing_settings};
use crate::pointer::{cleared, create, free, given};
use crate::status::faceswarm_status::{self, FACESWARM_BAD_IMAGE};
use crate::status::{Failure, finite, guard};

/// Steers a steady crop that follows a tracker's faces, as a camera operator would.
pub struct faceswarm_framer(Framer);

/// An upright rectangle inside the frame, in pixels from its top left corner.
#[repr(C)]
#[derive(Default)]
pub struct faceswarm_crop {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

/// `settings` may be NULL for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_framer_new(
    settings: Option<&faceswarm_framing_settings>,
    framer: Option<&mut MaybeUninit<*mut faceswarm_framer>>,
) -> faceswarm_status {
    guard(|| {
        create(framer, "framer", || {
            Ok(faceswarm_framer(Framer::new(&framing_settings::or_default(settings)?)?))
        })
    })
}

/// The part to show of the next frame, of this `width` and `height`, given a tracker's `faces` and the `time` that it
/// was given. The crop jumps if the frame `is_new_shot`, and otherwise glides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_framer_aim(
    framer: Option<&mut faceswarm_framer>,
    faces: faceswarm_faces,
    width: u32,
    height: u32,
    time: f64,
    is_new_shot: bool,
    crop: Option<&mut MaybeUninit<faceswarm_crop>>,
) -> faceswarm_status {
    guard(|| {
        let (crop, framer) = (cleared(crop, "crop")?, given(framer, "framer")?);
        if width == 0 || height == 0 {
            return Err(Failure(FACESWARM_BAD_IMAGE, format!("a {width}x{height} frame is empty")));
        }
        // SAFETY: the header asks for as many faces as are counted.
        let faces = unsafe { faces.read_tracked() }?;
        let Crop { left, top, width, height } =
            framer.0.aim(&faces, [width as usize, height as usize], finite("time", time)?, is_new_shot);
        *crop = faceswarm_crop { left, top, width, height };
        Ok(())
    })
}

/// For FACESWARM_WHO_CHOSEN: the id of the track to show from now on, and then any other track of its person. 0 is
/// nobody.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_framer_choose(
    framer: Option<&mut faceswarm_framer>,
    track: u64,
) -> faceswarm_status {
    guard(|| given(framer, "framer").map(|framer| framer.0.choose((track != 0).then_some(track))))
}

/// Call it before the first frame after the source has stalled. No time passes in a gap.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_framer_note_gap(framer: Option<&mut faceswarm_framer>) -> faceswarm_status {
    guard(|| given(framer, "framer").map(|framer| framer.0.note_gap()))
}

/// The id of the main face that it shows. It is 0 for nobody, and for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_framer_shown(framer: Option<&faceswarm_framer>) -> u64 {
    framer.and_then(|framer| framer.0.shown()).unwrap_or(0)
}

/// `framer` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_framer_free(framer: Option<Box<faceswarm_framer>>) {
    free(framer);
}
