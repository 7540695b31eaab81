#![no_main]

#[allow(dead_code)]
#[path = "../../tests/parsers/targets.rs"]
mod targets;

use querent_runner::cli;

// Folders of stored runs are reported in every format, or refused.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = targets::unpack(data);
    let path = |name: &str| folder.path().join(name).display().to_string();
    let files = format!("--csv={} --html={}", path(".csv"), path(".html"));
    for options in ["--json --transcript", &files] {
        let words = ["runner", "report", &path("")].map(String::from);
        let _ = cli::run_with(words.into_iter().chain(options.split(' ').map(String::from)));
    }
});
