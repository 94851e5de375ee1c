//! The arithmetic that a search spends its time in. Every back end gives the same bits as the scalar reference.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod backend;
mod blocks;
mod colour;
mod layer;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
mod neon;
mod packing;
mod patch;
mod plain;
mod portable;
mod scalar;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[allow(unsafe_code)]
mod tiles;
#[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
#[allow(unsafe_code)]
mod v128;
#[cfg(target_feature = "simd128")]
#[allow(unsafe_code)]
mod wasm;
mod windows;

pub use backend::{Backend, MAX_EQUALISED_WEIGHT};
pub use blocks::{Chroma, DEPTH, Tones, nearest};
pub use colour::{ColourMatrix, LumaWeights};
pub use layer::{Layer, Value};
pub use patch::{ACTIVATION_BITS, Contrast, Grid, Placement, SAMPLE_BITS, equalise};
pub use windows::{BLOCK, LayerShape, SLACK};
