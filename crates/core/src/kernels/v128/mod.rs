//! The kernels other than the layers, written once for any unit with 128-bit vectors.

mod colour;
mod equalising;
mod sampling;
mod vector;

pub use colour::{colour, luma};
pub use equalising::equalised_dot;
pub use sampling::{halve, sample};
pub use vector::Vector;
