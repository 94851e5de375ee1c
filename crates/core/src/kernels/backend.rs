//! Chooses an implementation of the kernels, and checks their arguments.

use super::blocks::{Chroma, DEPTH, Tones};
use super::colour::{ColourMatrix, LumaWeights};
use super::layer::{Layer, Value};
#[cfg(target_arch = "aarch64")]
use super::neon::{self, DotProducts, Neon};
use super::packing::Packing;
use super::patch::{Grid, Placement};
#[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
use super::v128;
#[cfg(target_feature = "simd128")]
use super::wasm::{self, Simd128};
use super::windows::Windows;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};
use super::{portable, scalar};
use crate::gray_view::GrayView;

/// The most that a weight of [`Backend::equalised_dot`] may be, either way.
pub const MAX_EQUALISED_WEIGHT: i16 = 4095;
/// The most samples that [`Backend::equalised_dot`] takes.
pub const MAX_EQUALISED_SAMPLES: usize = 511;

/// One implementation of the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    /// The plain reference.
    Scalar,
    /// Fixed-width loops that the compiler vectorises.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// AVX2, with the networks' layers in AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx2, Avx512),
    /// With or without dot products in the layers.
    #[cfg(target_arch = "aarch64")]
    Neon(Option<DotProducts>),
    #[cfg(target_feature = "simd128")]
    Simd128,
}

macro_rules! dispatch {
    ($backend:expr, $kernel:ident$(::<$constant:ident>)?($($argument:expr),*)) => {
        match $backend {
            Backend::Scalar => scalar::$kernel($($argument),*),
            Backend::Portable => portable::$kernel($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2(cpu) | Backend::Avx512(cpu, _) => cpu.$kernel($($argument),*),
            #[cfg(target_arch = "aarch64")]
            Backend::Neon(_) => v128::$kernel::<Neon $(, $constant)?>($($argument),*),
            #[cfg(target_feature = "simd128")]
            Backend::Simd128 => v128::$kernel::<Simd128 $(, $constant)?>($($argument),*),
        }
    };
}

impl Backend {
    /// The fastest that this CPU runs.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    /// All that this CPU runs, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let backends = [Self::Scalar, Self::Portable].into_iter();
        #[cfg(target_arch = "x86_64")]
        let backends = backends.chain(Avx2::detect().into_iter().flat_map(|avx2| {
            [Self::Avx2(avx2)].into_iter().chain(Avx512::detect().map(move |wide| Self::Avx512(avx2, wide)))
        }));
        #[cfg(target_arch = "aarch64")]
        let backends =
            backends.chain([None].into_iter().chain(DotProducts::detect().map(Some)).map(Self::Neon));
        #[cfg(target_feature = "simd128")]
        let backends = backends.chain([Self::Simd128]);
        backends
    }

    /// The order in which its layers want their weights.
    pub fn packing(self) -> Packing {
        match self {
            Self::Scalar | Self::Portable => Packing::ByChannel,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) | Self::Avx512(..) => Packing::Quads,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(None) => Packing::SignedPairs,
            #[cfg(target_arch = "aarch64")]
            Self::Neon(Some(_)) => Packing::SignedQuads,
            #[cfg(target_feature = "simd128")]
            Self::Simd128 => Packing::WordPairs,
        }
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

    /// The luma of pixels of `N` bytes, which is 3 or 4.
    pub fn luma<const N: usize>(self, weights: LumaWeights, pixels: &[u8], out: &mut [u8]) {
        let pixels = &pixels.as_chunks::<N>().0[..out.len()];
        dispatch!(self, luma::<N>(weights, pixels, out))
    }

    /// Reads a rotated square patch, bilinearly, repeating the picture's edge. `out` is
    /// [`Grid::padded_len`] long and gets `SAMPLE_BITS` fractional bits; its padding is unspecified.
    pub fn sample(self, picture: GrayView<'_>, placement: Placement, grid: &Grid, out: &mut [i16]) {
        assert_eq!(out.len(), grid.padded_len());
        if picture.width() < 2 || picture.height() < 2 {
            // There is nothing to interpolate between, and no face either.
            return out.fill(0);
        }
        dispatch!(self, sample(picture, placement, grid, out))
    }

    /// Encodes a square patch, whose `side` is a multiple of 4, as a colour network takes it.
    pub fn encode(self, kind: Tones, side: usize, luma: &[i16], chroma: &[Chroma], out: &mut [[u8; DEPTH]]) {
        assert!(side.is_multiple_of(4) && side <= Grid::MAX_SIDE);
        assert_eq!([luma.len(), 4 * chroma.len(), 4 * out.len()], [side * side; 3]);
        match self {
            Self::Scalar => scalar::encode(kind, side, luma, chroma, out),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(cpu) | Self::Avx512(cpu, _) => cpu.encode(kind, side, luma, chroma, out),
            // Where a target has 128-bit vectors, all code is compiled with them.
            _ => portable::encode(kind, side, luma, chroma, out),
        }
    }

    /// The dot product of `weights` with the histogram-equalised patch.
    pub fn equalised_dot(self, patch: &[i16], weights: &[i16]) -> i32 {
        assert!(patch.len() == weights.len() && patch.len() <= MAX_EQUALISED_SAMPLES);
        dispatch!(self, equalised_dot(patch, weights))
    }

    /// Runs a layer over inputs of `extent` (height and width), laid end to end, to fill `output`.
    /// `SLACK` more values must follow the last input; they have no effect. A back end may copy the input to `spare`.
    pub fn convolve<V: Value, O: Value>(
        self,
        layer: &Layer,
        extent: [usize; 2],
        input: &[V],
        spare: &mut Vec<i16>,
        output: &mut [O],
    ) {
        let windows = Windows::new(layer.shape(), extent, input.len(), output.len());
        let bytes = V::as_bytes(input);
        assert_eq!(layer.packing(), bytes.map_or(Packing::ByChannel, |_| self.packing()));
        #[allow(unreachable_patterns, reason = "a target may have no vector back end")]
        match (self, bytes) {
            (Self::Scalar, _) => scalar::convolve(layer, &windows, input, output),
            (Self::Portable, _) | (_, None) => portable::convolve(layer, &windows, input, spare, output),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx2(cpu), Some(input)) => cpu.convolve(layer, &windows, input, output),
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512(_, cpu), Some(input)) => cpu.convolve(layer, &windows, input, output),
            #[cfg(target_arch = "aarch64")]
            (Self::Neon(None), Some(input)) => neon::convolve(layer, &windows, input, output),
            #[cfg(target_arch = "aarch64")]
            (Self::Neon(Some(cpu)), Some(input)) => cpu.convolve(layer, &windows, input, output),
            #[cfg(target_feature = "simd128")]
            (Self::Simd128, Some(input)) => wasm::convolve(layer, &windows, input, spare, output),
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
            Self::Avx512(_, cpu) => cpu.name(),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(None) => "neon",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(Some(_)) => "neon-dotprod",
            #[cfg(target_feature = "simd128")]
            Self::Simd128 => "simd128",
        })
    }
}
