//! `runner new`, and the tutorial that starts from it.

use std::fs;

use crate::support::{Desk, Ran, installed, repository};

/// The runner or cargo, building without optimisation, which is several times quicker.
fn build(desk: &Desk, folder: &str, line: &str) -> Ran {
    let mut command = match line.strip_prefix("cargo ") {
        Some(arguments) => {
            let mut cargo = desk.program(env!("CARGO"));
            cargo.args(arguments.split(' ')).env_remove("CARGO_TARGET_DIR");
            cargo
        }
        None => desk.command(line),
    };
    command.current_dir(desk.path(folder)).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    Ran::of(command.env("CARGO_NET_OFFLINE", "true"))
}

/// Each block of code in a page, with the paragraph before it.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let parts: Vec<_> = text.split("```").collect();
    let block = |pair: &[&str]| {
        let before = pair[0].trim_end().lines().last().unwrap_or_default();
        (before.into(), pair[1].split_once('\n').unwrap().1.into())
    };
    parts.chunks_exact(2).map(block).collect()
}

/// One test, so that its steps share a build of the library.
#[test]
fn a_new_problem_plays_moves_and_becomes_the_tutorials() {
    let desk = Desk::new();
    // Inside someone else's workspace, which does not list it.
    desk.write("theirs/Cargo.toml", "[workspace]\nmembers = []\n");
    let made = build(&desk, "theirs", "new coins").exits(0).says("runner play coins\n");
    assert_eq!(made.stderr, "");
    desk.fix_seed("theirs/coins");
    let source = desk.read("theirs/coins/src/lib.rs");
    let backup = desk.write("older than any build", &source);
    assert!(source.lines().count() <= 50 && !source.contains("unsafe"));
    if installed("cargo-fmt") {
        build(&desk, "theirs/coins", "cargo fmt --check").exits(0);
    }
    build(&desk, "theirs", "play coins").exits(0).says("building");
    let checked = build(&desk, "theirs", "check coins").exits(0).says("1 program");
    assert!(!checked.stdout.contains("note"), "{}", checked.stdout);
    build(&desk, "theirs/coins", "cargo test --release").exits(0).says("1 passed");

    fs::create_dir(desk.path("sent å")).unwrap();
    fs::rename(desk.path("theirs/coins"), desk.path("sent å/coins")).unwrap();
    let run = |line| build(&desk, "sent å", line);
    let write = |path: &str, text: &str| drop(desk.write(&format!("sent å/{path}"), text));
    run("play coins").exits(0);
    assert_eq!(run("play coins").exits(0).stderr, "");
    write("coins/src/lib.rs", &source.replace("Ok(below + 1)", "Ok(below)"));
    run("play coins").exits(1).says("wrong answer");
    fs::rename(backup, desk.path("sent å/coins/src/lib.rs")).unwrap();
    run("play coins").exits(0);
    write("coins/src/lib.rs", &source.replace("Ok(below + 1)", "Ok(above)"));
    run("play coins").exits(2).says("cannot find value `above`").says("src/lib.rs:35");

    let mut files = blocks("tutorial.md");
    files.retain(|(before, _)| before.starts_with("`coins/") && before.ends_with("`:"));
    assert_eq!(files.len(), 6);
    files.iter().for_each(|(path, text)| write(path.trim_matches(['`', ':']), text));
    fs::remove_file(desk.path("sent å/coins/submissions/accepted/halve.c")).unwrap();
    run("check coins").exits(0).says("The Heavy Coin").says("1 program");
    build(&desk, "sent å/coins", "cargo test --release").exits(0).says("thirds_finds_every_coin");
    let careless = files[0].1.lines().filter(|line| !line.contains("there is no coin"));
    write("coins/src/lib.rs", &Vec::from_iter(careless).join("\n"));
    run("check coins").exits(1).says("FAILED  mutations").says("index out of bounds");
}

#[test]
fn the_manifest_page_shows_a_valid_manifest() {
    let desk = Desk::new();
    desk.write("guess/problem.toml", &blocks("manifest.md")[1].1);
    desk.run("show guess").exits(0).says("Guess the Number");
}

#[test]
fn new_never_overwrites_a_file() {
    let desk = Desk::new();
    desk.write("coins/statement.md", "mine");
    desk.run("new coins").exits(2).says("coins/statement.md exists already");
    assert_eq!(desk.read("coins/statement.md"), "mine");
    assert_eq!(fs::read_dir(desk.path("coins")).unwrap().count(), 1);

    desk.write("notes/idea.txt", "mine");
    desk.run("new notes").exits(0);
    assert_eq!(desk.read("notes/idea.txt"), "mine");
    desk.write("file", "mine");
    desk.run("new file").exits(2);
    assert_eq!(desk.read("file"), "mine");
}

#[test]
fn any_valid_id_makes_a_crate_that_cargo_takes() {
    let desk = Desk::new();
    for id in ["1729e", "core", "querent-core", "two-words", "match", "problems/deep"] {
        desk.run(&format!("new {id}")).exits(0);
        build(&desk, id, "cargo generate-lockfile").exits(0);
        desk.run(&format!("show {}", id.trim_start_matches("problems/"))).exits(0);
    }
    for id in ["Coins", "a.b", ".", ".."] {
        desk.run(&format!("new {id}")).exits(2).says("must be of a-z");
    }
}

#[test]
fn new_gives_the_path_when_the_id_means_another_problem() {
    Desk::new().run("new lcs").exits(0).says("runner play ./lcs");
}

#[test]
fn new_says_when_a_workspace_around_it_must_exclude_it() {
    let desk = Desk::new();
    desk.write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\n");
    desk.run("new crates/coins").exits(0).says("Add crates/coins to that workspace's `exclude`");
    desk.write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/coins']\n");
    build(&desk, ".", "cargo metadata --no-deps --format-version=1").exits(0);
}

#[test]
fn bash_completes_commands_and_options() {
    let desk = Desk::new();
    desk.write("completions", desk.run("completions bash").exits(0).stdout);
    let complete = |words: &str| {
        let script = format!(
            ". ./completions; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _runner runner ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        Ran::of(desk.program("bash").args(["-c", &script])).exits(0).stdout
    };
    assert_eq!(complete("runner che"), "check\n");
    assert_eq!(complete("runner check --mut"), "--mutations\n");
    for shell in ["zsh", "fish"] {
        desk.run(&format!("completions {shell}")).exits(0).says("mutations");
    }
}
