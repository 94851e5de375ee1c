//! The arithmetic that the program spends its time in. All of it is integer, so every back end
//! gives the same bits as the scalar reference.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod byte_layer;
mod colour;
mod layer;
mod patch;
mod portable;
mod scalar;
#[cfg(test)]
mod tests;
mod windows;

pub use byte_layer::ByteLayer;
use byte_layer::Output;
pub use colour::ColourMatrix;
pub use layer::{ACTIVATION_BITS, Layer, WEIGHT_BITS};
pub use patch::{Grid, Placement, SAMPLE_BITS};
pub use windows::{LayerShape, Windows};

use crate::GrayView;

/// The most that a weight of [`Backend::equalised_dot`] may be, either way.
pub const MAX_EQUALISED_WEIGHT: i16 = 4095;
/// The most samples that [`Backend::equalised_dot`] takes.
pub const MAX_EQUALISED_SAMPLES: usize = 511;

/// One implementation of the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// The plain reference.
    Scalar,
    /// Fixed-width loops that the compiler turns into NEON on ARM and SSE2 on x86.
    Portable,
    /// Hand-written AVX2.
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    /// AVX2, with the networks' layers in AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

macro_rules! dispatch {
    ($backend:expr, $kernel:ident($($argument:expr),*)) => {
        match $backend {
            Backend::Scalar => scalar::$kernel($($argument),*),
            Backend::Portable => portable::$kernel($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(cpu) => cpu.$kernel($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512(cpu) => cpu.$kernel($($argument),*),
        }
    };
}

impl Backend {
    /// The fastest that this CPU runs.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    /// All that this CPU runs, slowest first.
    pub fn all() -> Vec<Self> {
        Self::available().collect()
    }

    fn available() -> impl Iterator<Item = Self> {
        let everywhere = [Self::Scalar, Self::Portable].into_iter();
        #[cfg(target_arch = "x86_64")]
        return everywhere
            .chain(avx2::Avx2::detect().map(Self::Avx2))
            .chain(avx512::Avx512::detect().map(Self::Avx512));
        #[cfg(not(target_arch = "x86_64"))]
        everywhere
    }

    /// Averages each 2×2 block of two rows into one pixel.
    pub fn halve(self, top: &[u8], bottom: &[u8], out: &mut [u8]) {
        let (top, bottom) = (&top[..2 * out.len()], &bottom[..2 * out.len()]);
        dispatch!(self, halve(top, bottom, out))
    }

    /// Turns Y, Cb and Cr, with one of each for every pixel, into `0x00RRGGBB`.
    pub fn colour(self, matrix: ColourMatrix, [luma, cb, cr]: [&[u8]; 3], out: &mut [u32]) {
        let planes = [&luma[..out.len()], &cb[..out.len()], &cr[..out.len()]];
        dispatch!(self, colour(matrix, planes, out))
    }

    /// Reads a rotated square patch, bilinearly, repeating the picture's edge. `out` is
    /// [`Grid::padded_len`] long and gets [`SAMPLE_BITS`] fractional bits; its padding is unspecified.
    pub fn sample(self, picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
        assert_eq!(out.len(), grid.padded_len());
        if picture.width() < 2 || picture.height() < 2 {
            // There is nothing to interpolate between, and no face either.
            return out.fill(0);
        }
        dispatch!(self, sample(picture, placement, grid, out))
    }

    /// Turns samples into `(sample − mean) / sqrt(variance + 9)`, with [`ACTIVATION_BITS`] fractional bits.
    pub fn normalise(self, patch: &mut [i16]) {
        assert!(patch.len().is_multiple_of(16) && patch.len() <= Grid::MAX_SIDE.pow(2));
        dispatch!(self, normalise(patch))
    }

    /// The same in 32nds, with 128 added, clamped to bytes.
    pub fn normalise_to_bytes(self, patch: &[i16], out: &mut [u8]) {
        assert!(
            patch.len().is_multiple_of(16)
                && patch.len() <= Grid::MAX_SIDE.pow(2)
                && out.len() == patch.len()
        );
        dispatch!(self, normalise_to_bytes(patch, out))
    }

    /// The dot product of `weights` with the patch as [`equalise`] leaves it.
    pub fn equalised_dot(self, patch: &[i16], weights: &[i16]) -> i32 {
        assert!(patch.len() == weights.len() && patch.len() <= MAX_EQUALISED_SAMPLES);
        dispatch!(self, equalised_dot(patch, weights))
    }

    /// Runs one network layer over a whole number of inputs, laid end to end.
    pub fn apply(self, layer: &Layer, input: &[i16], output: &mut [i16]) {
        assert!(layer.windows().fits(input.len(), output.len()));
        dispatch!(self, apply(layer, input, output))
    }

    /// The same for an 8-bit layer. A byte output is also a ReLU, and an `i16` is not.
    pub fn apply_bytes<T: Output>(self, layer: &ByteLayer, input: &[u8], output: &mut [T]) {
        assert!(layer.windows().fits(input.len(), output.len()));
        if !output.is_empty() {
            dispatch!(self, apply_bytes(layer, input, output))
        }
    }
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
        })
    }
}

/// Histogram equalisation: each sample becomes the number of darker samples plus the number that
/// are no brighter. Divide by twice the patch's length for a value between 0 and 1.
pub fn equalise(patch: &[i16]) -> impl Iterator<Item = i32> + '_ {
    let mut ranks = [0; 256];
    for &sample in patch {
        ranks[patch::grey_level(sample)] += 1;
    }
    let mut darker = 0;
    for rank in &mut ranks {
        let count = *rank;
        *rank = 2 * darker + count;
        darker += count;
    }
    patch.iter().map(move |&sample| ranks[patch::grey_level(sample)])
}
