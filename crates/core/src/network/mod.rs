//! Model files, and the one runtime for the networks in them.

pub(crate) mod file;
pub(crate) mod runtime;

pub use file::{Element, ModelFile};
pub use runtime::{Activations, Network, to_real};

pub use crate::kernels::ACTIVATION_BITS;
