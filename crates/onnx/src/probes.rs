//! The faces of nobody that a new network is shown.

use faceswarm_core::identity::CROP_SIDE;
use image::imageops::{FilterType, crop_imm, resize};
use rayon::prelude::*;

const ACROSS: usize = 32;
pub(crate) const COUNT: usize = ACROSS * ACROSS;

/// As the core would crop them. They are shuffled, so any part of them has every kind of face.
pub(crate) fn crops() -> Vec<Vec<u8>> {
    let sheet =
        image::load_from_memory(faceswarm_models::PROBES).expect("the built-in file is sound").into_rgb8();
    let (tile, side) = (sheet.width() / ACROSS as u32, CROP_SIDE as u32);
    let crop = |index: usize| {
        let [x, y] = [index % ACROSS, index / ACROSS].map(|place| place as u32 * tile);
        resize(&crop_imm(&sheet, x, y, tile, tile).to_image(), side, side, FilterType::CatmullRom).into_raw()
    };
    (0..COUNT).into_par_iter().map(crop).collect()
}

/// Another picture of the same face: mirrored, and in a duller light.
pub(crate) fn retaken(crop: &[u8]) -> Vec<u8> {
    let pixels = crop.as_chunks::<3>().0.chunks(CROP_SIDE).flat_map(|row| row.iter().rev());
    pixels.flatten().map(|&value| value - value / 5 + 10).collect()
}
