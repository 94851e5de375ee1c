//! Feeds libFuzzer's inputs to every parser written here.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    faceswarm::cli::testing::parse_as_everything(bytes);
});
