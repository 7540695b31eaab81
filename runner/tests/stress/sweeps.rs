use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::Desk;

const PLAY: &str = "play lcs --strategy insertion --seed 7 --cases 3";

#[test]
fn each_point_of_a_sweep_plays_the_cases_of_a_run_at_that_point() {
    let desk = Desk::new();
    let swept = desk.run(&format!("{PLAY} --param n=5..15:5 --param k=2,9,2 --json")).exits(0);
    let (matches, summary) = (swept.lines("match"), &swept.lines("summary")[0]);
    let names: HashSet<_> = matches.iter().map(|line| line["case"].to_string()).collect();
    assert_eq!((matches.len(), names.len()), (18, 18));

    let alone = desk.run(&format!("{PLAY} --param n=10 --param k=9 --json")).exits(0);
    let is_there = |line: &&Value| line["params"] == json!({"n": 10, "k": 9});
    let queries = |line: &Value| line["queries"].as_u64().unwrap();
    assert!(
        matches.iter().filter(is_there).map(queries).eq(alone.lines("match").iter().map(queries))
    );
    let point = summary["sweep"].as_array().unwrap().iter().find(is_there).unwrap();
    assert_eq!(point["max_queries"], alone.lines("summary")[0]["max_queries"]);
    assert_eq!(alone.lines("match")[0].get("params"), None);
}

#[test]
fn a_sweep_shows_a_table_and_a_chart_with_the_limit() {
    let ran = Desk::new().run(&format!("{PLAY} --param n=10,100 --query-limit 2000")).exits(0);
    let rows: Vec<Vec<_>> =
        ran.stdout.lines().map(|line| line.split_whitespace().collect()).collect();
    assert!(rows.iter().any(|row| row.starts_with(&["100", "2000"])), "{}", ran.stdout);
    ran.says("most queries against n").says("2000 |------").says("o insertion   - limit");
}

#[test]
fn a_sweep_that_leaves_the_range_or_is_too_long_is_refused() {
    let desk = Desk::new();
    desk.run("play lcs --param n=90..101").exits(2).says("from 1 to 100, not 101");
    desk.run("play ternary --param n=1..1000000").exits(2).says("Give the range a step");
}
