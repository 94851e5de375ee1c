//! The kernels in AVX2.

mod colour;
mod cpu;
mod equalising;
mod sampling;
mod vectors;

pub use cpu::Avx2;
