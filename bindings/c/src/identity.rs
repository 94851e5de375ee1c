//! Who a face is.

use std::mem::MaybeUninit;

use faceswarm_core::{Embedding, Recogniser};

use crate::face::faceswarm_face;
use crate::image::{faceswarm_image, view};
use crate::pointer::{bytes, cleared, create, free, given};
use crate::status::{Failure, faceswarm_status, guard};

pub const FACESWARM_EMBEDDING_LEN: usize = 128;

/// Tells whether two faces are one person. It makes mistakes, and more for some groups than for others: never use it
/// to control access or to accuse anyone.
pub struct faceswarm_recogniser(Recogniser);

/// The vector that stands for a face. In many places the law treats it as biometric data.
#[repr(C)]
pub struct faceswarm_embedding {
    /// Of unit length, or all zero if the face is not known.
    pub values: [f32; FACESWARM_EMBEDDING_LEN],
    /// False if the face is too small, blurred or turned away.
    pub is_known: bool,
}

impl Default for faceswarm_embedding {
    fn default() -> Self {
        Self { values: [0.0; Embedding::LEN], is_known: false }
    }
}

/// Reads the `size` bytes of an identity network's file. NULL and 0 give the built-in one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_recogniser_new(
    data: *const u8,
    size: usize,
    recogniser: Option<&mut MaybeUninit<*mut faceswarm_recogniser>>,
) -> faceswarm_status {
    // SAFETY: the header asks for that many bytes.
    guard(|| create(recogniser, "recogniser", || unsafe { load(data, size) }.map(faceswarm_recogniser)))
}

/// # Safety
/// `data` is null, or points to `size` bytes.
pub unsafe fn load(data: *const u8, size: usize) -> Result<Recogniser, Failure> {
    if data.is_null() && size == 0 {
        return Ok(Recogniser::default());
    }
    // SAFETY: the caller vouches for the bytes.
    Ok(Recogniser::from_bytes(unsafe { bytes(data, size, "data") }?)?)
}

/// The embedding of `face` in `image`, at any roll.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn faceswarm_embed(
    recogniser: Option<&mut faceswarm_recogniser>,
    image: Option<&faceswarm_image>,
    face: Option<&faceswarm_face>,
    embedding: Option<&mut MaybeUninit<faceswarm_embedding>>,
) -> faceswarm_status {
    guard(|| {
        let (embedding, recogniser) = (cleared(embedding, "embedding")?, given(recogniser, "recogniser")?);
        // SAFETY: the header asks for valid planes.
        if let Some(known) = recogniser.0.embed(unsafe { view(image) }?, &given(face, "face")?.into()) {
            *embedding = faceswarm_embedding { values: *known.values(), is_known: true };
        }
        Ok(())
    })
}

/// From -1 to 1: about 0 for strangers. It is 0 if either is NULL or not known.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_similarity(
    a: Option<&faceswarm_embedding>,
    b: Option<&faceswarm_embedding>,
) -> f32 {
    let [a, b] = [a, b].map(|given| Embedding::from_values(given?.values));
    a.zip(b).map_or(0.0, |(a, b)| a.similarity(&b))
}

/// The least similarity for "the same person". About one pair of strangers in a thousand reaches it. For NULL it is
/// infinity, which no pair reaches.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_recogniser_threshold(recogniser: Option<&faceswarm_recogniser>) -> f32 {
    recogniser.map_or(f32::INFINITY, |recogniser| recogniser.0.threshold())
}

/// `recogniser` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn faceswarm_recogniser_free(recogniser: Option<Box<faceswarm_recogniser>>) {
    free(recogniser);
}
