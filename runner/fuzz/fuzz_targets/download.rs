#![no_main]

#[allow(dead_code)]
#[path = "../../tests/parsers/targets.rs"]
mod targets;

libfuzzer_sys::fuzz_target!(|data: &[u8]| targets::download(data));
