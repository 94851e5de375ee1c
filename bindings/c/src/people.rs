//! The tracks of one person under one number.

use std::mem::MaybeUninit;

use faceswarm_core::{Embedding, People};

use crate::face::{faceswarm_face, faceswarm_faces};
use crate::identity::{self, faceswarm_embedding};
use crate::image::{faceswarm_image, view};
use crate::pointer::{cleared, create, free, given};
use crate::status::faceswarm_status::{self, FACESWARM_BAD_ARGUMENT};
use crate::status::{Failure, finite, guard};

/// Gives the tracks of one person one number, and splits a track that passes from one person to another. It makes
/// mistakes, and more for some groups than for others: never use it to control access or to accuse anyone.
pub struct faceswarm_people(People, Vec<faceswarm_face>);

/// Reads the `size` bytes of an identity network's file. NULL and 0 give the built-in one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_people_new(
    data: *const u8,
    size: usize,
    people: Option<&mut MaybeUninit<*mut faceswarm_people>>,
) -> faceswarm_status {
    // SAFETY: the header asks for that many bytes.
    let recogniser = || unsafe { identity::load(data, size) };
    guard(|| create(people, "people", || Ok(faceswarm_people(People::new(recogniser()?), Vec::new()))))
}

/// A tracker's `faces` again, each with its person once that is known. Call it for every frame. A track that has
/// passed to someone else gets a new id, and later tracks' ids make room for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_people_identify(
    people: Option<&mut faceswarm_people>,
    image: Option<&faceswarm_image>,
    time: f64,
    faces: faceswarm_faces,
    identified: Option<&mut MaybeUninit<faceswarm_faces>>,
) -> faceswarm_status {
    guard(|| {
        let (identified, faceswarm_people(people, store)) =
            (cleared(identified, "identified")?, given(people, "people")?);
        // SAFETY: the header asks for valid planes, and for as many faces as are counted.
        let (image, mut faces) = unsafe { (view(image)?, faces.read_tracked()?) };
        people.identify(image, finite("time", time)?, &mut faces);
        *identified = faceswarm_faces::lend(store, faces);
        Ok(())
    })
}

/// The id of the track in the last frame that is most like the person in a `photo`, or 0 if none is like enough.
/// Pass the `last` answer. It stands while that track is out of view, and until it is clearly a stranger's.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_people_find(
    people: Option<&faceswarm_people>,
    photo: Option<&faceswarm_embedding>,
    last: u64,
    track: Option<&mut MaybeUninit<u64>>,
) -> faceswarm_status {
    guard(|| {
        let (track, people) = (cleared(track, "track")?, given(people, "people")?);
        let Some(photo) = Embedding::from_values(given(photo, "photo")?.values) else {
            return Err(Failure(FACESWARM_BAD_ARGUMENT, "photo is not the embedding of a known face".into()));
        };
        *track = people.0.find(&photo, (last != 0).then_some(last)).unwrap_or(0);
        Ok(())
    })
}

/// How many have been told apart. It is 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_people_count(people: Option<&faceswarm_people>) -> u64 {
    people.map_or(0, |people| people.0.count())
}

/// `people` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_people_free(people: Option<Box<faceswarm_people>>) {
    free(people);
}
