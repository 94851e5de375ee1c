//! The weights and pictures that faceswarm has built in, as bytes. `README.md` says how each was made.
//!
//! It holds no code: the crates that use a file are the ones that know its format.

#![no_std]

/// The default detector.
pub const DEFAULT: &[u8] = include_bytes!("default.safetensors");
/// The published detector's linear SVM.
pub const PAPER: &[u8] = include_bytes!("paper.safetensors");
/// The identity network.
pub const IDENTITY: &[u8] = include_bytes!("identity.safetensors");
/// A JPEG of 32 by 32 aligned faces of nobody, by which other makers' identity networks are calibrated.
pub const PROBES: &[u8] = include_bytes!("probes.jpg");
/// The gallery's networks.
pub const GALLERY: &[u8] = include_bytes!("gallery.safetensors");
/// The gallery's SVD bases and published SVMs.
pub const GALLERY_BASELINE: &[u8] = include_bytes!("gallery-baseline.safetensors");
/// A PNG of three square tiles, each with an upright face half its width in the middle.
pub const DEMO_FACES: &[u8] = include_bytes!("demo-faces.png");
