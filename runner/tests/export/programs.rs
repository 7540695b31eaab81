//! The package's programs, built and run as a judge would, with no runner near.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use super::desk_with_guess;
use super::support::{Desk, Ran};

/// Builds `./STEM`.
pub fn compile(desk: &Desk, source: &str, flags: &str) {
    let mut cc = desk.program("cc");
    cc.args(["-std=gnu11", "-Wall", "-Wextra", "-Werror", "-o"]);
    Ran::of(cc.arg(Path::new(source).file_stem().unwrap()).args([source, flags, "-lm"])).exits(0);
}

fn desk_with_interactor(options: &str, flags: &str) -> Desk {
    let desk = desk_with_guess();
    desk.write("guess/samples/1.interaction", "<4\n>! 3\n");
    desk.run(&format!("export ./guess --format 2025-09 --out pkg {options}")).exits(0);
    compile(&desk, "pkg/output_validator/interactor.c", flags);
    desk
}

fn start(desk: &Desk, case: &str, stdin: impl Into<Stdio>) -> Child {
    let _ = fs::remove_dir_all(desk.path("feedback"));
    fs::create_dir(desk.path("feedback")).unwrap();
    let mut interactor = desk.program("./interactor");
    interactor
        .args(["in", "ans"].map(|ending| format!("pkg/data/{case}.{ending}")))
        .arg("feedback");
    interactor.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

/// The exit status, the replies, the message and the score.
fn judge(desk: &Desk, case: &str, said: &str) -> (i32, String, String, Option<f64>) {
    let stdin = File::open(desk.write("said", said)).unwrap();
    let output = start(desk, case, stdin).wait_with_output().unwrap();
    let score = fs::read_to_string(desk.path("feedback/score.txt")).ok();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        desk.read("feedback/judgemessage.txt"),
        score.map(|score| score.trim().parse().unwrap()),
    )
}

fn queries(count: u32) -> String {
    (1..=count).map(|x| format!("? {x}\n")).collect()
}

#[test]
fn the_interactor_judges_and_scores_linked_either_way() {
    for flags in ["-O2", "-static"] {
        let desk = desk_with_interactor("", flags);
        let accepted = (42, "4\n0\n".into(), "1 query\n".into(), Some(0.0));
        assert_eq!(judge(&desk, "sample/1", "? 2\r\n!\t3"), accepted);
        // Ten queries score 0.6^0.7, or 0.69937.
        assert_eq!(judge(&desk, "secret/small/last", &(queries(10) + "! 16")).3, Some(20.0));
        let score = judge(&desk, "secret/large/a", &(queries(10) + "! 64")).3.unwrap();
        assert!((score - 48.606).abs() < 1e-3, "{score}");

        let too_many = queries(31) + "! 3";
        for (said, status, reason) in [
            ("! 2", 43, "the number is 3"),
            ("", 43, "no answer"),
            ("\0", 43, "must start with"),
            ("! 3 3", 43, "`3`"),
            (&too_many, 43, "30"),
            ("? 666\n", 1, "an unlucky query"),
        ] {
            let judged = judge(&desk, "sample/1", said);
            assert_eq!((judged.0, judged.3), (status, None), "{said}");
            assert!(judged.2.contains(reason), "{}", judged.2);
        }
    }
}

#[test]
fn the_interactor_takes_the_chosen_rules_and_never_blocks_on_a_write() {
    let desk = desk_with_interactor("--pass-fail --oracle liar --query-limit 60000", "-O1");
    let mut interactor = start(&desk, "sample/1", Stdio::piped());
    let (mut stdin, mut replies) = (interactor.stdin.take().unwrap(), String::new());
    // The replies are more than a pipe holds, and they end while the solver is still there.
    stdin.write_all(("? 4\n".repeat(60_000) + "! 3\n").as_bytes()).unwrap();
    interactor.stdout.take().unwrap().read_to_string(&mut replies).unwrap();
    assert!(replies == format!("4\n{}", "0\n".repeat(60_000)));
    drop(stdin);
    assert_eq!(interactor.wait().unwrap().code(), Some(42));
    assert!(!desk.path("feedback/score.txt").exists());

    // Output after the answer is heard out, so that the solver's own end can outrank it.
    let mut interactor = start(&desk, "sample/1", Stdio::piped());
    drop(interactor.stdout.take());
    let surplus = format!("! 3\n{}", "more ".repeat(200_000));
    interactor.stdin.take().unwrap().write_all(surplus.as_bytes()).unwrap();
    assert_eq!(interactor.wait().unwrap().code(), Some(43));
}

#[test]
fn the_input_validator_is_strict() {
    let desk = desk_with_guess();
    desk.run("export ./guess --format legacy --out pkg").exits(0);
    compile(&desk, "pkg/input_validators/validator/validator.c", "-O1");
    let validate = |text: &str| {
        Ran::of(desk.program("./validator").stdin(File::open(desk.write("in", text)).unwrap()))
    };
    validate("9 4\n").exits(42);
    validate("4 9\n").exits(43).says("must be in 1..4");
    for text in ["", "9 4", "9  4\n", "9 04\n", "9 4\r\n", "9 4\n\n"] {
        validate(text).exits(43);
    }
}

#[test]
fn an_exported_strategy_makes_the_same_random_choices() {
    let desk = desk_with_guess();
    desk.run("export ./guess --format 2025-09 --out pkg --strategy-seed 7").exits(0);
    let solvers = "--strategy random pkg/submissions/accepted/random.c --strategy-seed 7";
    let ran = desk.run(&format!("play ./guess {solvers} --json --transcript")).exits(0);
    let dialogues: Vec<_> =
        ran.lines("match").iter().map(|line| line["transcript"].clone()).collect();
    assert_eq!(dialogues.len(), 12);
    assert!(dialogues[3].as_array().unwrap().len() > 6);
    assert_eq!(dialogues[..6], dialogues[6..]);
}
