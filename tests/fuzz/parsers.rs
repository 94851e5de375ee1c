//! Feeds libFuzzer's inputs to every parser written here.

#![no_main]

mod every_parser;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    every_parser::parse_as_everything(bytes);
});
