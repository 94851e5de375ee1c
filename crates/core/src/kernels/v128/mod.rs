//! The kernels other than the layers, written once for any unit with 128-bit vectors.

mod colour;
mod contrast;
mod sampling;
mod vector;

pub use colour::{colour, luma};
pub use contrast::{equalised_dot, normalise, normalise_to_bytes};
pub use sampling::{halve, sample};
pub use vector::Vector;
