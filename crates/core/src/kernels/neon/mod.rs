//! The kernels in NEON, which every 64-bit ARM processor has. Only its dot products need a check.

mod layers;
mod vector;

pub use layers::{DotProducts, convolve};
pub use vector::Neon;
