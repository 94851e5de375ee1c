//! The kernels for which AVX-512 pays. The rest are those of AVX2.

mod byte_layer;
mod layer;

use super::avx2::Avx2;
use super::{ByteLayer, ColourMatrix, Grid, Layer, Output, Placement};
use crate::GrayView;

/// Proof that the CPU has AVX-512 F and BW: only [`Avx512::detect`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Avx512 {
    avx2: Avx2,
    has_vnni: bool,
}

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512bw");
        let has_vnni = is_x86_feature_detected!("avx512vnni");
        Avx2::detect().filter(|_| has_all).map(|avx2| Self { avx2, has_vnni })
    }

    pub(super) fn halve(self, top: &[u8], bottom: &[u8], out: &mut [u8]) {
        self.avx2.halve(top, bottom, out);
    }

    pub(super) fn colour(self, matrix: ColourMatrix, planes: [&[u8]; 3], out: &mut [u32]) {
        self.avx2.colour(matrix, planes, out);
    }

    pub(super) fn sample(self, picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
        self.avx2.sample(picture, placement, grid, out);
    }

    pub(super) fn normalise(self, patch: &mut [i16]) {
        self.avx2.normalise(patch);
    }

    pub(super) fn normalise_to_bytes(self, patch: &[i16], out: &mut [u8]) {
        self.avx2.normalise_to_bytes(patch, out);
    }

    pub(super) fn equalised_dot(self, patch: &[i16], weights: &[i16]) -> i32 {
        self.avx2.equalised_dot(patch, weights)
    }

    pub(super) fn apply(self, layer: &Layer, input: &[i16], output: &mut [i16]) {
        if !self.has_vnni {
            return self.avx2.apply(layer, input, output);
        }
        // SAFETY: `self` exists and says that the CPU has VNNI too.
        unsafe { layer::apply(layer, input, output) }
    }

    pub(super) fn apply_bytes<T: Output>(self, layer: &ByteLayer, input: &[u8], output: &mut [T]) {
        if self.has_vnni {
            // SAFETY: `self` exists and says that the CPU has VNNI too.
            return unsafe { byte_layer::apply_bytes_with_vnni(layer, input, output) };
        }
        // SAFETY: `self` exists, so the CPU has these instructions.
        unsafe { byte_layer::apply_bytes(layer, input, output) }
    }
}
