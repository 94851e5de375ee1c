//! The kernels in AVX2.

mod colour;
mod contrast;
mod cpu;
mod sampling;
mod vectors;

pub use cpu::Avx2;
