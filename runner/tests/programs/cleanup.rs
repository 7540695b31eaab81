//! However a match or a run ends, nothing of it is left.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::STUNTS;
use crate::support::{Desk, Ran};

/// The ids of the processes whose `part` in /proc mentions the desk.
pub fn processes(desk: &Desk, part: &str) -> Vec<String> {
    let tag = desk.path("tmp").display().to_string();
    let mentions = |id: &String| {
        fs::read(format!("/proc/{id}/{part}"))
            .is_ok_and(|text| String::from_utf8_lossy(&text).contains(&tag))
    };
    fs::read_dir("/proc")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(mentions)
        .collect()
}

/// Every process of this run has the desk's `tmp` in its environment.
pub fn play(desk: &Desk, stunt: &str) -> Command {
    fs::create_dir(desk.path("tmp")).unwrap();
    let mut play = desk.command("play lcs --case sample --time-limit 100 --json --");
    play.arg(&*STUNTS).arg(stunt).arg(desk.path("tmp/tag")).env("TMPDIR", desk.path("tmp"));
    play
}

pub fn is_clean(desk: &Desk) -> bool {
    processes(desk, "environ").is_empty()
        && fs::read_dir(desk.path("tmp")).unwrap().next().is_none()
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    // Shorter than the stunts rest for.
    let deadline = Instant::now() + Duration::from_secs(25);
    while !holds() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_daemon_dies_with_its_match() {
    for (stunt, verdict) in [("daemon", "AC"), ("daemon-then-wrong", "WA"), ("leaves-a-file", "AC")]
    {
        let desk = Desk::new();
        assert_eq!(Ran::of(&mut play(&desk, stunt)).verdicts(), [verdict]);
        assert!(is_clean(&desk), "{stunt}");
    }
}

#[test]
fn a_run_that_is_killed_leaves_nothing() {
    Desk::new().run("gen lcs --seed 1").exits(0);
    for (signal, victim) in [
        ("INT", "group"),
        ("KILL", "group"),
        ("TERM", "runner"),
        ("KILL", "runner"),
        ("KILL", "worker"),
    ] {
        let desk = Desk::new();
        let runner = play(&desk, "daemon-then-rest")
            .process_group(0)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        // The runner, the solver and its daemon.
        eventually(|| processes(&desk, "cmdline").len() >= 3);
        let id = runner.id();
        let target = match victim {
            "group" => format!("-{id}"),
            "runner" => id.to_string(),
            _ => fs::read_to_string(format!("/proc/{id}/task/{id}/children")).unwrap(),
        };
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {signal} -- {target}")])
                .status()
                .unwrap()
                .success()
        );
        let output = runner.wait_with_output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout).contains(r#""verdict":"JE""#),
            victim == "worker"
        );
        eventually(|| is_clean(&desk));
    }
}
