//! A plugin that panics, dies, hangs, hogs memory or prints costs one match, blamed on its author.

use std::thread;

use crate::support::{Desk, Ran};
use crate::{HALVE, flawed};

/// Each way to die, and what the message says of it.
const DEATHS: [(&str, &str); 4] = [
    ("panics", "out of luck"),
    ("aborts", "SIGABRT"),
    ("exits", "exited with code 0"),
    ("overflows", "SIG"),
];

const STRATEGY_OVERRUNS: [(&str, &str, &str); 4] = [
    ("loops", "TLE", "0.2 s of CPU time"),
    ("sleeps", "TLE", "wall limit"),
    ("polls", "TLE", "wall limit"),
    ("hogs", "MLE", "32 MiB"),
];

/// Asserts that only the second of the three matches failed.
#[track_caller]
fn loses_one_match(desk: &Desk, options: &str, verdict: &str, message: &str) {
    let ran = desk.run(&format!("play guess --json {options}"));
    assert_eq!(ran.verdicts(), ["AC", verdict, "AC"], "{ran:?}");
    assert!(ran.lines("match")[1]["message"].as_str().unwrap().contains(message), "{ran:?}");
    ran.exits(if verdict == "JE" { 2 } else { 1 });
}

fn judge(desk: &Desk) -> Ran {
    desk.write("1.in", "13 1");
    desk.run_with_stdin("judge guess --input 1.in", "? 7\n! 1\n")
}

fn judge_generated(desk: &Desk) -> Ran {
    desk.run_with_stdin("judge guess --param n=13 --seed 1", "")
}

fn solve(desk: &Desk, options: &str) -> Ran {
    desk.run_with_stdin(&format!("solve guess {options}"), "13\n1\n1\n1\n1\n")
}

/// The first query may still be queued when the mishap strikes, since its reply was there early.
#[track_caller]
fn fails_to_solve(desk: &Desk, options: &str, verdict: &str, message: &str) {
    let solved = solve(desk, options).exits(1).says(verdict).says(message);
    assert!(["", "? 7\n"].contains(&solved.stdout.as_str()), "{solved:?}");
}

#[test]
fn a_strategy_that_dies_gets_rte() {
    for (mishap, message) in DEATHS {
        let desk = flawed("strategy", mishap);
        loses_one_match(&desk, "--jobs 1", "RTE", message);
        loses_one_match(&desk, "--jobs 3", "RTE", message);
        fails_to_solve(&desk, "", "RTE", message);
    }
}

#[test]
fn a_strategy_that_overruns_gets_that_limits_verdict() {
    thread::scope(|scope| {
        for (mishap, verdict, message) in STRATEGY_OVERRUNS {
            // Taking memory takes time too.
            let time = if mishap == "hogs" { "--time-limit 20" } else { "" };
            scope.spawn(move || {
                loses_one_match(&flawed("strategy", mishap), time, verdict, message)
            });
            scope
                .spawn(move || fails_to_solve(&flawed("strategy", mishap), time, verdict, message));
        }
    });
}

#[test]
fn an_oracle_or_a_generator_that_dies_gives_je() {
    for (mishap, message) in DEATHS {
        for part in ["oracle", "generator"] {
            let desk = flawed(part, mishap);
            desk.write("halve.c", HALVE);
            loses_one_match(&desk, "--jobs 1", "JE", message);
            loses_one_match(&desk, "halve.c --time-limit 5", "JE", message);
        }
        let judged = judge(&flawed("oracle", mishap)).exits(2).says("JE").says(message);
        assert_eq!(judged.stdout, "13\n");
        let desk = flawed("generator", mishap);
        assert_eq!(judge_generated(&desk).exits(2).says("JE").says(message).stdout, "");
        assert_eq!(desk.run("gen guess --param n=13").exits(2).says(message).stdout, "");
    }
}

/// Each of these takes the judge's time limit, so they all run at once, and only one spins.
#[test]
fn an_oracle_or_a_generator_that_hangs_gives_je() {
    let message = "ran for over 10s";
    thread::scope(|scope| {
        scope.spawn(|| loses_one_match(&flawed("oracle", "loops"), "", "JE", message));
        for mishap in ["sleeps", "polls"] {
            for part in ["oracle", "generator"] {
                scope.spawn(move || loses_one_match(&flawed(part, mishap), "", "JE", message));
            }
            scope.spawn(move || judge(&flawed("oracle", mishap)).exits(2).says(message));
            scope.spawn(move || {
                judge_generated(&flawed("generator", mishap)).exits(2).says(message)
            });
        }
        // The program's own wall limit passes long before, and it is not to blame.
        scope.spawn(|| {
            let desk = flawed("oracle", "sleeps");
            desk.write("halve.c", HALVE);
            loses_one_match(&desk, "halve.c --time-limit 2", "JE", message);
        });
    });
}

#[test]
#[ignore = "it takes over 4 GiB; .ci/run runs it"]
fn an_oracle_that_hogs_memory_gives_je() {
    loses_one_match(&flawed("oracle", "hogs"), "--time-limit 60", "JE", "took over 4128 MiB");
}

#[test]
fn memory_that_a_plugin_leaks_does_not_pile_up_over_a_run() {
    flawed("strategy", "leaks").run("play guess --cases 120 --jobs 1 --time-limit 20").exits(0);
}

#[test]
fn what_a_plugin_prints_goes_to_stderr_and_it_cannot_read_the_protocol() {
    for part in ["oracle", "strategy", "generator"] {
        let played = flawed(part, "prints").run("play guess --json").exits(0);
        assert_eq!(played.verdicts(), ["AC"; 3]);
        assert!(played.stderr.contains("! 0"));
    }
    assert_eq!(judge(&flawed("oracle", "prints")).exits(0).says("! 0").stdout, "13\n1\n");
    assert_eq!(judge_generated(&flawed("generator", "prints")).says("! 0").stdout, "13\n");
    let solved = solve(&flawed("strategy", "prints"), "").exits(0).says("! 0");
    assert_eq!(solved.stdout, "? 7\n? 4\n? 2\n? 1\n! 1\n");
}

#[test]
fn a_crash_in_the_middle_of_a_long_batch_is_blamed_on_its_own_match() {
    let desk = flawed("strategy", "aborts");
    let is_unlucky = |index: usize| index % 97 == 96;
    for index in 0..400 {
        desk.write(&format!("in/{index:03}.in"), if is_unlucky(index) { "13 2" } else { "9 2" });
    }
    let expected =
        Vec::from_iter((0..400).map(|index| if is_unlucky(index) { "RTE" } else { "AC" }));
    assert_eq!(desk.run("play guess --input in --json").exits(1).verdicts(), expected);
}

#[test]
fn solve_may_wait_for_its_judge_for_longer_than_any_limit() {
    let desk = flawed("strategy", "sound");
    let script = "(echo 2; sleep 1.5; echo 0) | \"$0\" solve guess --time-limit 0.1";
    let solved = Ran::of(desk.program("sh").args(["-c", script, crate::support::RUNNER]));
    assert_eq!(solved.exits(0).stdout, "? 1\n! 2\n");
}
