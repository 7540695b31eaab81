//! What `--out` keeps, and what it judges afresh.

use std::collections::HashSet;
use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant};

use querent_runner::model::Stream;
use serde_json::Value;

use crate::support::{Desk, Ran, fixture, repository};
use crate::{SMALL, class, each, edit, journal, results};

#[test]
fn a_run_killed_at_a_hundred_moments_is_the_unbroken_run() {
    let desk = class(&["picky", "wasteful"]);
    let play = format!("play lcs picky wasteful {SMALL} --cases 250 --json");
    let began = Instant::now();
    desk.run(&format!("play lcs picky {SMALL} --cases 1 --seed 1 --out warm"));
    let start_up = began.elapsed().min(Duration::from_millis(100));

    let size = || fs::metadata(desk.path("run/records.jsonl")).map_or(0, |file| file.len());
    let (mut draws, mut shown, mut sizes) = (Stream::new(8), HashSet::new(), HashSet::new());
    for _ in 0..100 {
        let (before, stdout) = (size(), File::create(desk.path("shown")).unwrap());
        let mut command = desk.command(&format!("{play} --out run"));
        let mut runner = command.stdout(stdout).stderr(Stdio::null()).spawn().unwrap();
        // Half of the kills come while it starts, and half once it is storing.
        let is_early = draws.draw(1) == 0;
        while !is_early && size() <= before && runner.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(300));
        }
        let span = if is_early { start_up } else { Duration::from_millis(2) };
        std::thread::sleep(span * draws.draw(100) as u32 / 100);
        runner.kill().unwrap();
        runner.wait().unwrap();
        sizes.insert(size());
        let printed = desk.read("shown");
        let whole = printed.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        shown.extend(whole.map(|line| line.trim_end().to_owned()));
    }
    assert!(sizes.len() > 3, "the kills must fall all over the run");

    let resumed = desk.run(&format!("{play} --out run")).exits(1);
    let seed = serde_json::from_str::<Value>(&desk.read("run/run.json")).unwrap()["seed"].clone();
    assert_eq!(results(&resumed), results(&desk.run(&format!("{play} --seed {seed}"))));
    let lines: HashSet<_> = resumed.stdout.lines().collect();
    assert!(shown.iter().all(|line| lines.contains(line.as_str())), "a shown match was lost");
    assert_eq!(journal(&desk, "run").len(), 500);
    assert_eq!(desk.run("report run --json").exits(1).stdout, resumed.stdout);
}

/// The solver and case of each match that a command adds to `run`, which then reports the same.
#[track_caller]
fn newly_played(desk: &Desk, play: &str) -> Vec<String> {
    let before = if desk.path("run").exists() { journal(desk, "run").len() } else { 0 };
    let played = desk.run(&format!("play --out run --json {play}"));
    assert_ne!(played.code, Some(2), "{played:?}");
    assert_eq!(desk.run("report run --json").stdout, played.stdout);
    let added = &journal(desk, "run")[before..];
    let names = each(added, "solver").into_iter().zip(each(added, "case"));
    names.map(|(solver, case)| format!("{solver} {case}")).collect()
}

#[test]
fn only_what_changed_is_judged_afresh() {
    let desk = class(&["a", "b"]);
    desk.write("t/1.in", "3 3\nabc\n");
    desk.write("t/2.in", "3 3\nccc\n");
    assert_eq!(newly_played(&desk, "lcs b --input t"), ["b t/1", "b t/2"]);
    assert_eq!(newly_played(&desk, "lcs b --input t --jobs 1"), [""; 0]);
    assert_eq!(newly_played(&desk, "lcs a b --input t"), ["a t/1", "a t/2"]);

    desk.write("t/1.in", "\u{feff}3 3\r\nabc\r\n");
    desk.write("t/2.in", "3 3\ncba\n");
    assert_eq!(newly_played(&desk, "lcs a b --input t"), ["a t/2", "b t/2"]);
    desk.write("a", "#!/bin/sh\nexit 3\n");
    assert_eq!(newly_played(&desk, "lcs a b --input t"), ["a t/1", "a t/2"]);
    assert_eq!(desk.run("report run --json").verdicts(), ["RTE", "RTE", "AC", "AC"]);

    for rule in [
        "--query-limit 4",
        "--time-limit 3",
        "--memory-limit 99",
        "--output-limit 1",
        "--oracle adversary",
        "--unconfined",
    ] {
        assert_eq!(newly_played(&desk, &format!("lcs b --input t {rule}")).len(), 2, "{rule}");
    }
    assert_eq!(newly_played(&desk, "lcs a b --input t"), [""; 0]);
}

#[test]
fn more_cases_and_points_play_only_the_new_ones_with_the_kept_seed() {
    let desk = Desk::new();
    let play = "lcs --strategy insertion --param k=2";
    assert_eq!(newly_played(&desk, &format!("{play} --param n=4,5 --cases 1")).len(), 2);
    assert_eq!(newly_played(&desk, "lcs --strategy insertion --case sample").len(), 1);
    assert_eq!(
        newly_played(&desk, &format!("{play} --param n=3,5 --cases 2")),
        ["insertion n=3/uniform-1", "insertion n=3/uniform-2", "insertion n=5/uniform-2"]
    );
    assert_eq!(newly_played(&desk, &format!("{play} --param n=3,5 --cases 2 --seed 1")).len(), 4);
}

#[test]
fn a_changed_plugin_is_judged_afresh() {
    let desk = Desk::new();
    desk.run("gen lcs --seed 1").exits(0);
    let mut library = fs::read(repository().join("target/release/liblcs.so")).unwrap();
    let manifest = fs::read_to_string(repository().join("problems/lcs/problem.toml")).unwrap();
    desk.write("own/problem.toml", manifest.replace("crate = ", "# "));
    desk.write("own/liblcs.so", &library);
    let play = "./own --strategy insertion --cases 2 --seed 1";
    assert_eq!(newly_played(&desk, play).len(), 2);
    assert_eq!(newly_played(&desk, play).len(), 0);
    library.push(0);
    desk.write("own/liblcs.so", &library);
    assert_eq!(newly_played(&desk, play).len(), 2);
}

#[test]
fn a_package_resumes_until_its_test_or_its_interactor_changes() {
    let desk = class(&["right"]);
    desk.write("right", "#!/bin/sh\nread n; echo $((2 * n))\n");
    Ran::of(desk.program("cp").arg("-r").arg(fixture("grading/doubling")).arg("doubling")).exits(0);
    assert_eq!(newly_played(&desk, "./doubling right").len(), 4);
    assert_eq!(newly_played(&desk, "doubling/ right").len(), 0);
    desk.write("doubling/data/secret/small/2.ans", "4\n");
    assert_eq!(newly_played(&desk, "./doubling right"), ["right secret/small/2"]);
    desk.run("report run").exits(0).says("100/100");
    edit(&desk, "doubling/output_validator/judge.c", |text| text.replace("2 * number", "2"));
    assert_eq!(newly_played(&desk, "./doubling right").len(), 4);
    desk.run("report run").exits(1).says("1/4 accepted");

    edit(&desk, "doubling/problem.yaml", |text| text.replace("limits:\n  time_limit: 2.0\n", ""));
    desk.run("play ./doubling right --shard 1/2").exits(2).says("needs --time-limit");
}

#[test]
fn a_commands_granted_code_is_part_of_it_and_other_granted_files_are_not() {
    let desk = class(&["lib/pupil"]);
    desk.write("lib/module.py", "one");
    let play = format!("lcs {SMALL} --cases 1 --seed 1 --allow lib -- lib/pupil");
    assert_eq!(newly_played(&desk, &play).len(), 1);
    desk.write("lib/job.log", "running");
    assert_eq!(newly_played(&desk, &play).len(), 0);
    desk.write("lib/module.py", "two");
    assert_eq!(newly_played(&desk, &play).len(), 1);
}

#[test]
fn whatever_a_source_may_read_in_a_granted_folder_is_part_of_it_but_our_own_outputs() {
    let desk = Desk::new();
    desk.write(
        "class/a.sh",
        format!("cd {:?}; . lib/key.sh; echo ! $key$(cat lib/table)", desk.path("")),
    );
    desk.write("class/b.sh", "echo ! a");
    desk.write("lib/key.sh", "key=bba");
    desk.write("lib/table", "cba");
    let play = "lcs class --case sample --allow . --csv grades.csv";
    assert_eq!(newly_played(&desk, play).len(), 2);
    Ran::of(
        &mut desk.shell("runner report run --html page.html --csv more.csv --json > lines.txt"),
    );
    desk.write("class/b.sh", "echo ! b");
    assert_eq!(newly_played(&desk, play), ["class/b.sh sample/1"]);
    for (file, text, verdict) in [
        ("lib/key.sh", "key=aaa", "WA"),
        ("lib/key.sh", "key=bbac", "WA"),
        ("lib/table", "ba", "AC"),
    ] {
        desk.write(file, text);
        assert_eq!(newly_played(&desk, play).len(), 2, "{file}");
        assert_eq!(desk.run("report run --json").says("setting aside").verdicts()[0], verdict);
    }
}

#[test]
fn matches_during_which_files_change_are_not_kept() {
    for (solver, file, other) in [
        ("sol", "sol", "#!/bin/sh\necho ! b\n"),
        ("sol.sh", "lib/key.sh", "key=b"),
        ("sol.sh", "t/2.in", "1 2\nb\n"),
    ] {
        let desk = Desk::new();
        // Its first match waits until the file has changed.
        let text = format!(
            "#!/bin/sh\ncd {:?}; . lib/key.sh; : > gate/started; until [ -e gate/open ]; do sleep 0.01; done; echo ! $key\n",
            desk.path("")
        );
        desk.write_executable(solver, &text);
        desk.write("lib/key.sh", "key=a");
        desk.write("gate/shut", "");
        desk.write("t/1.in", "1 2\na\n");
        desk.write("t/2.in", "1 2\na\n");
        desk.write("other", other);
        let play = format!(
            "runner play lcs {solver} --input t --allow lib --allow gate:rw --time-limit 30 --jobs 1 --out run --json"
        );
        let change = format!(
            "cp -p {file} other.tmp; cat other > other.tmp; mv {file} kept; mv other.tmp {file}"
        );
        let script = format!(
            "(until [ -e gate/started ]; do sleep 0.01; done; {change}; : > gate/open) & {play}"
        );
        assert_eq!(Ran::of(&mut desk.shell(&script)).says("during the run").verdicts()[1], "JE");
        assert_eq!(
            Ran::of(&mut desk.shell(&format!("mv kept {file}; {play}"))).verdicts(),
            ["AC"; 2]
        );
    }
}

#[test]
fn an_unconfined_run_resumes_only_while_it_is_unfinished_and_its_shards_merge() {
    let desk = class(&["pupil"]);
    let play = format!("lcs {SMALL} --cases 2 --seed 1 --unconfined pupil");
    assert_eq!(newly_played(&desk, &play).len(), 2);
    assert_eq!(newly_played(&desk, &play).len(), 2);
    edit(&desk, "run/run.json", |text| text.replace("\"finished\": true", "\"finished\": false"));
    assert_eq!(newly_played(&desk, &play).len(), 0);
    for shard in [1, 2] {
        desk.run(&format!("play {play} --shard {shard}/2 --out shards/{shard}")).exits(0);
    }
    assert_eq!(desk.run("report shards --json").exits(0).verdicts(), ["AC"; 2]);
}

#[test]
fn a_program_that_does_not_compile_is_known_by_its_source() {
    let desk = Desk::new();
    let play = "lcs broken.c --case sample";
    // The linker's complaint names a temporary file, which is another each time.
    desk.write("broken.c", "int absent(void); int main(void) { return absent(); }\n");
    assert_eq!(newly_played(&desk, play).len(), 1);
    assert_eq!(newly_played(&desk, play).len(), 0);
    desk.write("broken.c", "int lacking(void); int main(void) { return lacking(); }\n");
    assert_eq!(newly_played(&desk, play).len(), 1);
    desk.run("report run").exits(1).says("CE broken.c").says("lacking");
}

#[test]
fn a_judges_failure_is_judged_afresh() {
    let desk = Desk::new();
    let play = "lcs --strategy insertion --case group1";
    newly_played(&desk, play);
    edit(&desk, "run/records.jsonl", |text| text.replacen("\"AC\"", "\"JE\"", 1));
    desk.run("report run").exits(2).says("1 JE").says("/15*");
    assert_eq!(newly_played(&desk, play), ["insertion group1/uniform-1"]);
    desk.run("report run").exits(0).says("8/8 accepted");
}

#[test]
fn no_solver_reads_the_run_or_its_other_shards() {
    let desk = Desk::new();
    desk.write("open.txt", "harmless");
    desk.run("play lcs --strategy insertion --cases 2 --seed 424242 --shard 1/2 --out run/1");
    let folder = desk.path("").display().to_string();
    let spy = format!("cd {folder}; cat open.txt run/1/* run/2/* \"$0\" >&2; exit 1");
    let mut command =
        desk.command("play lcs --cases 2 --seed 424242 --shard 2/2 --out run/2 --json");
    command.args(["--allow", ".", "--", "sh", "-c", &spy, "run/1/run.json"]);
    let stderr = each(&Ran::of(&mut command).exits(1).lines("match"), "stderr").concat();
    assert!(stderr.contains("harmless") && !stderr.contains("key"), "{stderr}");
}
