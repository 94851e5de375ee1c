//! The kernels in WebAssembly's 128-bit SIMD. A module either has it or does not load, so nothing is checked.

mod layers;
mod vector;

pub use layers::convolve;
pub use vector::Simd128;
