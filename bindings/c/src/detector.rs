//! Faces in still pictures.

use std::mem::MaybeUninit;

use faceswarm_core::Detector;

use crate::face::{faceswarm_face, faceswarm_faces};
use crate::image::{faceswarm_image, view};
use crate::model::{self, faceswarm_model};
use crate::pointer::{cleared, create, free, given};
use crate::settings::{self, faceswarm_settings};
use crate::status::{faceswarm_status, guard};

/// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
pub struct faceswarm_detector(Detector, Vec<faceswarm_face>);

/// `model` and `settings` may be NULL for the defaults.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_detector_new(
    model: Option<&faceswarm_model>,
    settings: Option<&faceswarm_settings>,
    detector: Option<&mut MaybeUninit<*mut faceswarm_detector>>,
) -> faceswarm_status {
    guard(|| {
        create(detector, "detector", || {
            let detector = Detector::new(&model::or_default(model), &settings::or_default(settings)?)?;
            Ok(faceswarm_detector(detector, Vec::new()))
        })
    })
}

/// The faces in a picture, surest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_detect(
    detector: Option<&mut faceswarm_detector>,
    image: Option<&faceswarm_image>,
    faces: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (faces, faceswarm_detector(detector, store)) =
            (cleared(faces, "faces")?, given(detector, "detector")?);
        // SAFETY: the header asks for valid planes.
        let image = unsafe { view(image) }?;
        *faces = faceswarm_faces::lend(store, detector.detect_image(image).iter().copied());
        Ok(())
    })
}

/// `detector` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_detector_free(detector: Option<Box<faceswarm_detector>>) {
    free(detector);
}
