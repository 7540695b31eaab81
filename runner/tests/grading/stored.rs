//! Runs that earlier releases stored. Never write these fixtures again: add one for a new format.

use serde_json::{Value, json};

use crate::support::{Desk, Ran, fixture};
use crate::{each, edit};

fn report(desk: &Desk, run: &str, options: &str) -> Ran {
    Ran::of(desk.command(&format!("report {options}")).arg(fixture("stored/format-1").join(run)))
}

fn figures(line: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| line[key].clone()).collect()
}

#[test]
fn the_shards_of_a_suite_in_format_1_open() {
    let desk = Desk::new();
    let ran = report(&desk, "suite", "--json --html r.html --csv r.csv").exits(1);
    let keys = ["solver", "verdicts", "score", "max_score", "max_queries", "final"];
    let summaries: Vec<_> = ran.lines("summary").iter().map(|line| figures(line, &keys)).collect();
    assert_eq!(
        json!(summaries),
        json!([
            ["insertion", {"AC": 9}, 15.0, 15.0, 52, true],
            ["picky.c", {"AC": 3, "WA": 6}, 0.0, 15.0, 64, true],
            ["typo.c", {"CE": 9}, 0.0, 15.0, null, true],
        ])
    );
    report(&desk, "suite", "")
        .says("retrun")
        .says("replay: runner play lcs picky.c --case group2/");
    report(&desk, "suite/2", "").exits(1).says("missing shards: 1/2");
}

#[test]
fn a_sweep_in_format_1_opens_without_its_outdated_and_torn_records() {
    let matches =
        report(&Desk::new(), "sweep", "--json").exits(1).says("unfinished").lines("match");
    assert_eq!(each(&matches, "case"), ["n=4/uniform-1", "n=4/uniform-2", "n=8/uniform-1"]);
    assert_eq!(
        figures(&matches[2], &["params", "queries", "query_limit"]),
        json!([{"n": 8}, 12, 10000])
    );
}

#[test]
fn a_package_in_format_1_opens_and_is_scored_without_the_package() {
    let ran = report(&Desk::new(), "package", "--json --html r.html").exits(1);
    assert_eq!(each(&ran.lines("summary"), "score"), ["100.0", "30.0"]);
    assert_eq!(each(&ran.lines("match"), "queries"), ["null"; 8]);
}

#[test]
fn a_run_reads_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let played =
        desk.run("play lcs --strategy insertion --case edge --query-limit 5 --json --out run");
    edit(&desk, "run/run.json", |text| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    edit(&desk, "run/records.jsonl", |text| {
        let with_sorted_keys = |line| serde_json::from_str::<Value>(line).unwrap().to_string();
        let lines: Vec<_> = text.lines().rev().map(with_sorted_keys).collect();
        format!("\u{feff}{}", lines.join("\r\n\r\n\t"))
    });
    let report = desk.run("report run --json");
    assert_eq!((report.stdout, report.stderr.as_str()), (played.stdout, ""));
}
