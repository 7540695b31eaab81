//! Problems as drop-in plugins: making, finding, loading and checking them, and surviving them.

mod check;
mod discovery;
mod loading;
mod mishaps;
mod new;
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;
use std::sync::LazyLock;

use support::{Desk, Ran, fixture};

/// A manifest for the library of `fixtures/faulty`, with none of its faults.
const MANIFEST: &str = r#"format = 1
id = "guess"
title = "Guess"

[plugin]
name = "faulty"

[limits]
queries = 12
time = 0.2
memory = 32

[params]
n = { min = 1, max = 100 }

[oracles]
sound = "oracle"

[strategies]
sound = "strategy"

[generators]
sound = "generator"

[[group]]
name = "all"
cases = [
    { generator = "sound", params = { n = 12 } },
    { generator = "sound", params = { n = 13 } },
    { generator = "sound", params = { n = 14 } },
]
"#;

const HALVE: &str = include_str!("../../scaffold/submissions/accepted/halve.c");

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let (desk, source) = (Desk::new(), fixture("faulty"));
    let with_crate = format!("[plugin]\ncrate = {source:?}");
    desk.write("guess/problem.toml", MANIFEST.replace("[plugin]", &with_crate));
    desk.run("gen guess").exits(0);
    source.join("target/release/libfaulty.so")
});

/// A desk with the problem `guess`, whose manifest has these replacements.
fn guess(edits: &[(&str, &str)]) -> Desk {
    let desk = Desk::new();
    let manifest = edits.iter().fold(MANIFEST.to_owned(), |manifest, (old, new)| {
        assert!(manifest.contains(old), "{old}");
        manifest.replace(old, new)
    });
    desk.write("guess/problem.toml", manifest);
    std::os::unix::fs::symlink(&*LIBRARY, desk.path("guess/libfaulty.so")).unwrap();
    desk
}

/// The problem `guess`, whose only oracle, strategy or generator is the one with this flaw.
fn flawed(part: &str, flaw: &str) -> Desk {
    let entry = |name: &str| format!("{name} = \"{part}\"");
    let used = if part == "generator" { flaw } else { "sound" };
    guess(&[(&entry("sound"), &entry(flaw)), ("= \"sound\"", &format!("= \"{used}\""))])
}

/// Runs the runner where it can find no cargo.
fn run_without_rust(desk: &Desk, arguments: &str) -> Ran {
    Ran::of(desk.command(arguments).env("PATH", desk.path("nothing")).env_remove("CARGO"))
}
