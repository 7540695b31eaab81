//! The machine's trouble is repaired, refused or `JE`, and never the solver's verdict.

use std::fs;
use std::process::Stdio;

use crate::cleanup::{eventually, is_clean, play, processes};
use crate::support::{Desk, Ran, fixture, installed};
use crate::{PLAY, RIGHT_C, STUNTS};

fn with_own_cache(desk: &Desk, script: &str) -> Ran {
    Ran::of(desk.shell(script).env("XDG_CACHE_HOME", desk.path("cache")))
}

#[test]
fn a_damaged_build_is_made_again() {
    let desk = Desk::new();
    desk.write("sol.c", RIGHT_C);
    desk.write("sol.sh", "echo ! bbacba");
    for damage in [
        ":",
        "truncate -s 0 files/sol*",
        "rm files/sol*",
        "truncate -s 9 receipt.json",
        "rm -r files",
    ] {
        let script = format!(
            "for build in cache/querent/builds/*; do (cd $build && {damage}); done; runner {PLAY} sol.c sol.sh"
        );
        assert_eq!(with_own_cache(&desk, &script).verdicts(), ["AC", "AC"], "{damage}");
    }
}

#[test]
fn a_cache_that_is_lost_during_a_run_costs_no_verdict() {
    for damage in ["rm -r cache", "truncate -s 0 cache/querent/builds/*/files/sol.sh"] {
        let desk = Desk::new();
        // It waits at its second match until the damage is done.
        desk.write("sol.sh", format!("read n k; cd {:?}; sleep 0.05; [ $n = 1 ] || until [ -e done ]; do sleep 0.01; done; echo ! $(yes a | head -$n | tr -d '\\n')", desk.path("gate")));
        desk.write("gate/open", "");
        let play = "runner play lcs sol.sh --allow gate:rw --param k=1 --param n=1..4 --cases 1 --seed 1 --jobs 1 --time-limit 30 --out run --json";
        let script = format!(
            "(until [ -s run/records.jsonl ]; do sleep 0.01; done; {damage}; touch gate/done) & {play}"
        );
        assert_eq!(with_own_cache(&desk, &script).exits(2).verdicts(), ["AC", "JE", "JE", "JE"]);
        assert_eq!(with_own_cache(&desk, play).verdicts(), ["AC"; 4]);
    }
}

#[test]
fn the_cache_needs_no_home_folder() {
    let desk = Desk::new();
    desk.write("sol.c", RIGHT_C);
    desk.write(
        "homeless.c",
        "int getpwuid_r(int u, void *a, void *b, long c, void **found) { *found = 0; return 0; }",
    );
    let script = format!(
        "cc -w -shared -fPIC homeless.c -o homeless.so; unset HOME; LD_PRELOAD=$PWD/homeless.so runner {PLAY} sol.c"
    );
    Ran::of(desk.shell(&script).env("RUSTUP_HOME", rustup_home())).exits(0);
}

fn rustup_home() -> std::ffi::OsString {
    std::env::var_os("RUSTUP_HOME")
        .unwrap_or_else(|| std::env::home_dir().unwrap().join(".rustup").into())
}

#[test]
fn a_soft_limit_is_lifted_and_a_hard_one_is_named() {
    let desk = Desk::new();
    desk.write("deep.c", "#include <stdio.h>\nint down(int n) { volatile char pad[1000] = {0}; return n ? down(n - 1) + pad[0] : 0; }\nint main(void) { puts(\"! bbacba\"); return down(50000); }");
    desk.write("crash.sh", "exit 3");
    let under = |limit: &str, solvers| {
        Ran::of(&mut desk.shell(&format!("ulimit {limit}; runner {PLAY} {solvers}")))
    };
    under("-Sv 1000000", "deep.c").exits(0);
    assert_eq!(under("-s 8192", "deep.c crash.sh").says("ulimit -Hs").verdicts(), ["JE", "RTE"]);
    for limit in ["-v 1000000", "-d 1000000", "-f 1000", "-t 1", "-n 40"] {
        let refused = under(limit, "deep.c").exits(2).says(&format!("`ulimit {}`", &limit[..2]));
        assert_eq!(refused.stdout, "");
    }
}

/// Runs a script as root of namespaces of its own, or gives `None` where the kernel forbids those.
fn in_namespace(desk: &Desk, script: &str) -> Option<Ran> {
    desk.write("inner.sh", script);
    let is_possible =
        installed("unshare") && Ran::of(&mut desk.shell("unshare -rm true")).code == Some(0);
    is_possible.then(|| Ran::of(&mut desk.shell("unshare -rm sh inner.sh")))
}

#[test]
fn a_full_temporary_folder_is_the_judges_error() {
    let desk = Desk::new();
    desk.write("writes.sh", "head -c 3000000 /dev/zero > notes && echo ! bbacba");
    desk.write("tidies.sh", "head -c 3000000 /dev/zero > notes && echo ! bbacba; rm notes");
    desk.write("wrong.sh", "echo ! a");
    let script = format!(
        "mkdir tmp; mount -t tmpfs -o size=1m none tmp; TMPDIR=$PWD/tmp runner {PLAY} --jobs 1 wrong.sh writes.sh tidies.sh"
    );
    if let Some(ran) = in_namespace(&desk, &script) {
        assert_eq!(ran.says("TMPDIR").verdicts(), ["WA", "JE", "JE"]);
    }
}

#[test]
fn a_killed_keeper_ends_its_match_and_leaves_nothing() {
    let desk = Desk::new();
    let runner = play(&desk, "daemon-then-rest").stdout(Stdio::piped()).spawn().unwrap();
    eventually(|| processes(&desk, "cmdline").len() >= 3);
    let child = |id: &str| {
        fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap().trim().to_owned()
    };
    let keeper = child(&child(&runner.id().to_string()));
    Ran::of(&mut desk.shell(&format!("kill -KILL {keeper}"))).exits(0);
    let output = String::from_utf8(runner.wait_with_output().unwrap().stdout).unwrap();
    assert!(output.contains(r#""verdict":"JE""#) && output.contains("keeper"), "{output}");
    assert!(is_clean(&desk));
}

#[test]
fn a_file_that_proc_lacks_is_done_without_or_named() {
    let desk = Desk::new();
    desk.write("1.in", "6 3\nbbacba\n");
    Ran::of(
        desk.program("cc").args(["-shared", "-fPIC", "-o", "hide.so"]).arg(fixture("hide-proc.c")),
    )
    .exits(0);
    let without = |files: &str, stunt: &str| {
        let mut play = desk.command("play --convention plain --input 1.in --json --memory-limit 64 --time-limit 0.5 --interactor");
        play.arg(fixture("lcs-interactor.c")).arg("--").arg(&*STUNTS).arg(stunt);
        Ran::of(play.env("LD_PRELOAD", desk.path("hide.so")).env("HIDDEN", files))
    };
    for (files, stunt, verdict) in [
        ("/syscall/", "cut-wrong-answer", "RTE"),
        ("/syscall/", "idle-in-child", "IDLE"),
        ("/syscall/wchan/", "cut-wrong-answer", "RTE"),
        ("/syscall/wchan/", "none", "AC"),
        ("/smaps_rollup/", "memory-in-three", "MLE"),
    ] {
        assert_eq!(without(files, stunt).verdicts(), [verdict], "{files} {stunt}");
    }
    for file in ["children", "stat", "status"] {
        without(&format!("/{file}/"), "none").exits(2).says(&format!("TID/{file},"));
    }
}
