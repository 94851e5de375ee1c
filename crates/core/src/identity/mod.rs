//! Who a face is: a vector that is near for two pictures of one person.

mod cohort;
mod embedding;
mod model;
mod network;
mod outside;
mod recogniser;

pub use cohort::Cohort;
pub use embedding::Embedding;
pub use model::IdentityModel;
pub use outside::{CROP_SIDE, OutsideNetwork};
pub use recogniser::{Measurement, Recogniser, measure};
