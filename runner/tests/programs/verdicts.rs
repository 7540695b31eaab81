use std::sync::atomic::{AtomicBool, Ordering};

use crate::STUNTS;
use crate::support::{Desk, Ran, fixture, installed};

/// Plays the zoo's programs with these extensions, each of which is in the folder of its verdict:
/// against the plugin, and against an interactor through both wirings.
fn zoo_gets_its_verdicts(extensions: &[&str]) {
    let folders = std::fs::read_dir(fixture("zoo")).unwrap().map(|folder| folder.unwrap().path());
    let files =
        folders.flat_map(|folder| folder.read_dir().unwrap()).map(|file| file.unwrap().path());
    let programs: Vec<_> = files
        .filter(|file| {
            extensions.iter().any(|&wanted| file.extension().unwrap_or_default() == wanted)
        })
        .collect();
    let desk = Desk::new();
    desk.write("1.in", "6 3\nbbacba\n");
    desk.write("judge.c", std::fs::read(fixture("lcs-interactor.c")).unwrap());
    let lone = "--interactor judge.c --convention plain";
    for (judge, wiring) in [("lcs", ""), (lone, "relayed"), (lone, "joined")] {
        let mut play = desk.command(&format!("play {judge} --input 1.in --json --jobs 4"));
        let ran = Ran::of(play.args(&programs).env("RUNNER_WIRING", wiring));
        let matches = ran.lines("match");
        assert!(!programs.is_empty() && matches.len() == programs.len(), "{ran:?}");
        for (program, line) in programs.iter().zip(matches) {
            let verdict = line["verdict"].as_str().unwrap();
            assert!(program.parent().unwrap().ends_with(verdict), "{wiring}: {line}");
        }
    }
}

#[test]
fn the_zoo_in_c_rust_and_shell_gets_its_verdicts() {
    zoo_gets_its_verdicts(&["c", "rs", "sh"]);
}

/// Of each program's three starts, the first is cold and the others are warm.
#[test]
fn the_zoo_in_python_gets_its_verdicts_warm_too() {
    let desk = Desk::new();
    (1..=3).for_each(|number| drop(desk.write(&format!("in/{number}.in"), "6 3\nbbacba\n")));
    let files =
        walkdir::WalkDir::new(fixture("zoo")).into_iter().map(|entry| entry.unwrap().into_path());
    let programs: Vec<_> =
        files.filter(|file| file.extension().is_some_and(|it| it == "py")).collect();
    let matches = Ran::of(
        desk.command("play lcs --input in --json --jobs 1 --time-limit 0.5").args(&programs),
    )
    .lines("match");
    assert!(programs.len() > 3 && matches.len() == 3 * programs.len());
    for (program, lines) in programs.iter().zip(matches.chunks(3)) {
        assert!(
            lines
                .iter()
                .all(|line| program.parent().unwrap().ends_with(line["verdict"].as_str().unwrap())),
            "{lines:?}"
        );
    }
}

#[test]
fn the_zoo_in_other_languages_gets_its_verdicts() {
    let languages = [("g++", "cpp"), ("python3", "py"), ("javac", "java"), ("node", "js")];
    let extensions: Vec<_> = languages
        .iter()
        .filter(|(tool, _)| installed(tool))
        .map(|(_, extension)| *extension)
        .collect();
    if !extensions.is_empty() {
        zoo_gets_its_verdicts(&extensions);
    }
}

#[test]
fn a_crash_right_after_a_message_always_gets_one_verdict_even_under_load() {
    let finished = AtomicBool::new(false);
    let runs = std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let racy =
            [("WA", "invalid_then_abort.c"), ("RTE", "half_query_crash.c"), ("AC", "plain_c.c")];
        let runs = racy.map(|(verdict, file)| {
            let desk = Desk::new();
            let mut play =
                desk.command("play lcs --param n=6 --param k=2 --cases 200 --seed 1 --json");
            (verdict, play.arg(fixture(&format!("zoo/{verdict}/{file}"))).output())
        });
        finished.store(true, Ordering::Relaxed);
        runs
    });
    for (verdict, output) in runs {
        let lines = String::from_utf8(output.unwrap().stdout).unwrap();
        let is_right = |line: &&str| {
            line.contains(r#""type":"match""#)
                && line.contains(&format!(r#""verdict":"{verdict}""#))
        };
        assert_eq!(lines.lines().filter(is_right).count(), 200, "{lines}");
    }
}

/// Each row is a stunt, its verdict, and part of the explanation.
fn stunts_get(limits: &str, rows: &[(&str, &str, &str)]) {
    std::thread::scope(|scope| {
        for &(stunt, verdict, explanation) in rows {
            scope.spawn(move || {
                let desk = Desk::new();
                let mut play = desk.command(&format!("play lcs --case sample --json {limits} --"));
                let ran = Ran::of(play.arg(&*STUNTS).args(stunt.split(' ')));
                assert_eq!(ran.verdicts(), [verdict], "{stunt}: {ran:?}");
                ran.exits((verdict != "AC").into()).says(explanation);
            });
        }
    });
}

#[test]
fn a_token_is_complete_when_whitespace_or_a_clean_exit_ends_it() {
    stunts_get(
        "",
        &[
            ("cut-wrong-answer", "RTE", "SIGABRT"),
            ("clean-wrong-answer", "WA", "wrong answer `! aaaaaa`"),
            ("long-token-then-wait", "WA", "far too long"),
            ("byte-by-byte", "AC", r#""queries":1,"#),
            ("surplus-then-crash", "RTE", "`more` after the end"),
            ("closed-stdin", "AC", r#""queries":2,"#),
            ("closed-stdout", "AC", ""),
        ],
    );
}

#[test]
fn waiting_for_the_judge_is_idle_without_waiting_for_a_limit() {
    // The stunts' own alarm would end them long before this limit.
    stunts_get(
        "--time-limit 1000",
        &[
            ("no-newline", "IDLE", "no newline"),
            ("idle-in-poll", "IDLE", "flush"),
            ("idle-in-select", "IDLE", "flush"),
            ("idle-in-epoll", "IDLE", "flush"),
            ("idle-in-thread", "IDLE", "flush"),
            ("idle-in-child", "IDLE", "flush"),
            ("timed-poll", "AC", ""),
            ("thinks-while-listening", "AC", ""),
        ],
    );
}

#[test]
fn time_is_summed_over_children_and_sleep_has_its_own_limit() {
    stunts_get(
        "--time-limit 0.3",
        &[
            ("idle-beside-timer", "IDLE", "flush"),
            ("stops", "TLE", "wall limit of 1.6s"),
            ("dawdles", "TLE", "wall limit"),
            ("busy-children", "TLE", "0.3 s of CPU"),
            ("unwaited-children", "TLE", "0.3 s of CPU"),
        ],
    );
}

#[test]
fn memory_is_the_peak_that_is_resident() {
    stunts_get(
        "--memory-limit 64 --time-limit 20",
        &[
            ("spike", "MLE", "64 MiB"),
            ("spike-in-child", "MLE", "64 MiB"),
            ("memory-in-three", "MLE", "64 MiB"),
            ("endless-recursion", "MLE", "64 MiB"),
            ("hides-shared-memory", "MLE", "64 MiB"),
            ("fills-sockets", "MLE", "64 MiB"),
            ("untouched-shared-memory", "AC", ""),
            ("shares-memory", "AC", ""),
            ("address-space", "AC", ""),
        ],
    );
}

#[test]
fn a_memory_figure_is_true_or_is_shown_as_a_bound() {
    let desk = Desk::new();
    let play = |options: &str, stunt: &str| {
        let mut play = desk.command(&format!("play lcs --case sample {options} --"));
        Ran::of(play.arg(&*STUNTS).args(stunt.split(' '))).exits(0)
    };
    for (stunt, mib) in [("holds 2", 40), ("holds 3", 60)] {
        let line = play("--json", stunt).lines("match").remove(0);
        assert!((mib..mib + 3).contains(&(line["memory_kib"].as_u64().unwrap() / 1024)), "{line}");
        assert!(line["memory_is_bound"].is_null(), "{line}");
    }
    assert_eq!(play("--json", "none").lines("match")[0]["memory_is_bound"], true);
    play("", "none").says("max memory  <");
}

#[test]
fn the_stack_is_the_solvers_to_raise_and_threads_keep_their_own_size() {
    // Under a hard limit of the machine's, neither can hold.
    if Ran::of(&mut Desk::new().shell("ulimit -Hs")).stdout == "unlimited\n" {
        stunts_get(
            "--memory-limit 4096",
            &[("raises-its-stack", "AC", ""), ("small-thread-stacks", "AC", "")],
        );
    }
}

#[test]
fn the_judges_memory_is_never_the_solvers() {
    let desk = Desk::new();
    desk.write("quits.c", "int main(void) { return 0; }");
    let ran = desk.run("play ternary quits.c --param n=1000000 --cases 3 --seed 1 --memory-limit 2 --jobs 1 --json");
    assert_eq!(ran.verdicts(), ["WA"; 3]);
}

#[test]
fn tasks_and_files_have_caps() {
    stunts_get(
        "--time-limit 20",
        &[
            ("forks 50", "AC", ""),
            ("threads 50", "AC", ""),
            ("forks 300", "RTE", "more than 256 processes and threads"),
            ("threads 300", "RTE", "more than 256 processes and threads"),
            ("huge-file", "RTE", "SIGXFSZ"),
            ("unlinked-files", "OLE", "64 MiB of files"),
            ("unlinked-files mapped", "OLE", "64 MiB of files"),
            ("many-files", "OLE", "64 MiB of files"),
        ],
    );
}

#[test]
fn a_solvers_text_cannot_drive_the_terminal() {
    let desk = Desk::new();
    let name = desk.path("\x1b[31m");
    std::os::unix::fs::symlink(&*STUNTS, &name).unwrap();
    for options in ["", "--transcript", "--json"] {
        let ran = Ran::of(
            desk.command(&format!("play lcs --case sample {options} --")).arg(&name).arg("escapes"),
        )
        .exits(1);
        assert!(!ran.stdout.contains(['\x1b', '\x07']), "{ran:?}");
        ran.says(r"x1b[2J");
    }
}
