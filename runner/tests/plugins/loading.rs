//! Libraries that are old, missing, foreign or broken.

use crate::support::{Desk, Ran, fixture};
use crate::{MANIFEST, run_without_rust};

fn with_c_library(flags: &[&str]) -> Desk {
    let desk = Desk::new();
    desk.write("guess/problem.toml", MANIFEST);
    let mut compiler = desk.program("cc");
    compiler.args(["-shared", "-fPIC", "-o", "guess/libfaulty.so"]).args(flags);
    Ran::of(compiler.arg(fixture("abi-1.c"))).exits(0);
    desk
}

/// Each command that loads the library fails with these words, and the others do not need it.
#[track_caller]
fn is_refused(desk: &Desk, cause: &str, next_step: &str) {
    for command in ["play", "judge", "solve", "gen", "check"] {
        let ran = desk.run(&format!("{command} guess")).exits(2).says(cause).says(next_step);
        assert_eq!(ran.stdout, "");
    }
    desk.run("show guess").exits(0);
    desk.run("list").exits(0).says("Guess");
}

#[test]
fn a_library_of_abi_version_1_serves_every_operation() {
    let desk = with_c_library(&[]);
    assert_eq!(desk.run("gen guess --param n=7").exits(0).stdout, "7\n");
    let played = desk.run("play guess --case all/sound-1 --transcript --json").exits(0);
    let line = &played.lines("match")[0];
    assert_eq!((line["queries"].as_u64(), line["score"].as_f64()), (Some(5), Some(0.25)));
    assert_eq!(line["transcript"], serde_json::json!(["<2", ">sound"]));
    assert_eq!(desk.run_with_stdin("judge guess --param n=7", "7").exits(0).stdout, "7\n");
    desk.run_with_stdin("judge guess --param n=7", "8").exits(1).says("WA: another digit");
    assert_eq!(desk.run_with_stdin("solve guess", "4").exits(0).stdout, "4\n");
    desk.run_with_stdin("solve guess", "").exits(1).says("the strategy");
}

#[test]
fn a_library_of_another_abi_version_is_refused() {
    is_refused(&with_c_library(&["-DVERSION=2"]), "ABI version 2", "Build it again");
}

#[test]
fn a_library_that_dies_while_it_loads_is_refused() {
    is_refused(&with_c_library(&["-DABORTS"]), "while it loaded", "Build it again");
}

#[test]
fn a_library_of_another_name_is_refused() {
    let desk = with_c_library(&["-Dquerent_plugin_faulty=querent_plugin_other"]);
    is_refused(&desk, "exports no plugin named `faulty`", "`plugin.name`");
}

#[test]
fn a_missing_library_and_a_file_that_is_none_are_refused() {
    let desk = with_c_library(&[]);
    let library = desk.path("guess/libfaulty.so");
    let whole = std::fs::read(&library).unwrap();
    for bytes in [b"", &b"text\n".repeat(100)[..], &whole[..100]] {
        std::fs::write(&library, bytes).unwrap();
        is_refused(&desk, "is not a library", "Build it again");
    }
    std::fs::write(&library, &whole[..whole.len() / 3]).unwrap();
    is_refused(&desk, "error", "Build it again");
    std::fs::remove_file(&library).unwrap();
    is_refused(&desk, "cannot find the library", "`plugin.library`");
    std::fs::create_dir(&library).unwrap();
    is_refused(&desk, "is not a library", "Build it again");
}

#[test]
fn a_name_that_the_library_lacks_is_the_judges_failure() {
    let desk = crate::flawed("strategy", "absent");
    assert_eq!(desk.run("play guess --json").exits(2).says("no strategy").verdicts(), ["JE"; 3]);
}

#[test]
fn list_and_show_build_nothing_and_play_says_that_it_needs_cargo() {
    let desk = Desk::new();
    desk.run("new coins").exits(0);
    desk.run("list").exits(0).says("coins");
    desk.run("show coins").exits(0).says("Guess the Number");
    assert!(!desk.path("coins/target").exists() && !desk.path("coins/Cargo.lock").exists());
    run_without_rust(&desk, "play coins").exits(2).says("cannot run cargo").says("Install Rust");
}
