//! The core's types as WebAssembly exports. Only `module/` calls them, after it has checked its callers' types.

#![cfg(target_arch = "wasm32")]

mod covers;
mod error;
mod framer;
mod identity;
mod picture;
mod rows;
mod scan;
mod search;
mod visits;
