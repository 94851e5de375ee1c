//! The gallery, through the real program and a real browser.

#![cfg(all(feature = "gallery", unix))]

#[path = "../common/browser.rs"]
mod browser;
#[path = "../common/mod.rs"]
mod common;

mod accuracy;
mod adding;
mod exporting;
mod finding;
mod folder;
mod forgetting;
mod labelled;
mod migrating;
mod moving;
mod page;
mod people;
mod people_page;
mod photo_page;
mod server;
mod serving;
