//! Dividing a run, and merging its parts.

use std::io::Write;
use std::path::Path;

use crate::support::{Desk, RUNNER, Ran, installed, repository};
use crate::{SMALL, class, edit, results};

#[test]
fn shards_merge_into_the_unbroken_run_and_a_repeated_match_counts_once() {
    let desk = class(&["picky", "wasteful"]);
    let play = format!("play lcs picky wasteful {SMALL} --cases 20 --seed 3 --json");
    let sizes = [1, 2, 3]
        .map(|k| desk.run(&format!("{play} --shard {k}/3 --out run/{k}")).verdicts().len());
    assert_eq!(sizes, [14, 13, 13]);
    let whole = desk.run(&format!("{play} --out whole")).exits(1);
    for folders in ["run", "run/3 run/1 run/2", "run/2 whole run ./whole"] {
        let merged = desk.run(&format!("report {folders} --json")).exits(1);
        assert_eq!((results(&merged), merged.stderr.as_str()), (results(&whole), ""));
    }
    let partial = desk.run("report run/2").says("missing shards: 1/3, 3/3");
    partial.says("no result here for 27 of the run's 40 matches");

    edit(&desk, "whole/records.jsonl", |text| text.replacen("\"AC\"", "\"TLE\"", 1));
    let disputed = desk.run("report whole run --json").says("disagree on 1 of the matches");
    assert!(disputed.verdicts().contains(&"TLE".into()));
}

#[test]
fn runs_of_other_solvers_and_cases_merge() {
    let desk = class(&["right"]);
    desk.run("play lcs right --case group1 --out a").exits(0);
    desk.run("play lcs right --strategy insertion --case group2 --out b").exits(0);
    desk.run("report a b").exits(1).says("15/30*").says("no result here for 8 of the run's 32");
    desk.run("play lcs --strategy insertion --case group1 --out c").exits(0);
    let merged = desk.run("report a b c --json").exits(0).lines("summary");
    assert!(merged.iter().all(|line| line["score"] == 30.0 && line["final"] == true));
}

#[test]
fn runs_that_do_not_belong_together_are_named() {
    let desk = class(&["right"]);
    let play = format!("play lcs right {SMALL} --cases 2");
    desk.run(&format!("{play} --seed 1 --out base"));
    desk.run(&format!("{play} --seed 2 --out seed"));
    desk.run(&format!("{play} --seed 1 --query-limit 99 --out limit"));

    desk.write("right", "#!/bin/sh\n");
    desk.run(&format!("{play} --seed 1 --out solver"));
    let refused = desk.run("report base seed limit solver").exits(2);
    assert_eq!(refused.stdout, "");
    refused
        .says("seed has another input, seed or parameters for uniform-1 than base")
        .says("limit has another set of limits (99 queries")
        .says("solver has another version of the solver right than base");
}

#[test]
fn a_shard_must_be_one_of_its_count_and_generated_cases_need_a_seed() {
    let desk = Desk::new();
    for (shard, complaint) in
        [("0/3", "from 1 to 3"), ("4/3", "from 1 to 3"), ("1/0", "at least 1"), ("2", "K/N")]
    {
        desk.run(&format!("play lcs --shard {shard}")).exits(2).says(complaint);
    }
    desk.run("play lcs --cases 9 --shard 1/3 --out run").exits(2).says("needs --seed");
    assert!(!desk.path("run").exists());
    desk.run("play lcs --strategy insertion --case sample --shard 2/2 --out empty").exits(0);
    desk.run("report empty --html r.html --csv r.csv").exits(1).says("missing shards: 1/2");
}

/// The block of the manual that holds this text.
fn recipe(text: &str) -> String {
    let manual = std::fs::read_to_string(repository().join("docs/grading.md")).unwrap();
    let mut blocks = manual.split("```").skip(1).step_by(2);
    blocks.find(|block| block.contains(text)).unwrap().split_once('\n').unwrap().1.into()
}

fn merges_into_the_unbroken_run(script: &str) {
    let desk = class(&["submissions/picky", "submissions/right"]);
    desk.write("grade.sh", recipe("#SBATCH"));
    let folder = Path::new(RUNNER).parent().unwrap().display();
    let path = format!("{folder}:{}", std::env::var("PATH").unwrap());
    let mut shell = desk.program("sh");
    let ran =
        Ran::of(shell.args(["-c", script]).env("PATH", path).env("PARALLEL_HOME", desk.path("")));
    assert!(desk.path("report.html").exists() && desk.path("run/3").exists(), "{ran:?}");
    let whole = desk.run("play lcs submissions --json");
    assert_eq!(results(&desk.run("report run --json")), results(&whole));
}

#[test]
fn the_recipe_for_gnu_parallel_works() {
    if installed("parallel") {
        merges_into_the_unbroken_run(&recipe("parallel "));
    }
}

/// It submits jobs only to a cluster that it is told it may use. Otherwise it runs the tasks itself.
#[test]
fn the_recipe_for_slurm_works() {
    let mut script = recipe("sbatch ");
    if std::env::var_os("QUERENT_TEST_SLURM").is_none() {
        let _ =
            writeln!(std::io::stderr(), "skipped: a real Slurm; set QUERENT_TEST_SLURM to use one");
        let task = "SLURM_CPUS_PER_TASK=1 SLURM_ARRAY_TASK_ID=$task sh grade.sh || exit";
        script = format!("sbatch() {{ for task in 1 2 3; do {task}; done; }}\n{script}");
    }
    merges_into_the_unbroken_run(&script);
}
