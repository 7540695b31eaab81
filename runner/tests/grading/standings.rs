//! Stopping, ranking and comparing solvers, in each format.

use serde_json::{Value, json};

use crate::support::{Desk, Ran};
use crate::{SMALL, class, each, journal, results};

/// Each row, by the titles of its columns.
pub fn gradebook(desk: &Desk, file: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_path(desk.path(file)).unwrap();
    let titles = reader.headers().unwrap().clone();
    reader.records().map(|row| titles.iter().zip(&row.unwrap()).collect()).collect()
}

#[test]
fn a_solver_stops_at_its_first_failure_whatever_the_jobs_shards_and_resumes() {
    let desk = class(&["picky", "right", "hostile"]);
    let play = format!("play lcs picky right hostile {SMALL} --cases 60 --seed 3 --json");
    let mut stopped = Vec::new();
    let mut expected = results(&desk.run(&format!("{play} --out all")));
    expected.retain(|line| {
        let is_played = line["type"] == "match" && !stopped.contains(&line["solver"]);
        stopped.extend((line["verdict"] != "AC").then(|| line["solver"].clone()));
        is_played
    });
    assert!((63..115).contains(&expected.len()), "picky must fail in the middle");

    let play = format!("{play} --stop-at-failure");
    let alone = results(&desk.run(&format!("{play} --jobs 1 --out one")).exits(1));
    assert_eq!(alone[..alone.len() - 3], expected);
    assert_eq!(each(&alone[expected.len()..], "final"), ["true"; 3]);
    for k in 1..=3 {
        desk.run(&format!("{play} --shard {k}/3 --out run/{k}"));
    }
    let others =
        ["--jobs 2", "--jobs 7", "--out one", "--out all"].map(|more| format!("{play} {more}"));
    for other in others.iter().map(String::as_str).chain(["report run --json", "report all --json"])
    {
        assert_eq!(results(&desk.run(other)), alone, "{other}");
    }
    assert_eq!(journal(&desk, "one").len(), expected.len());
}

#[test]
fn a_stopped_solvers_waiting_matches_are_not_played() {
    let desk = class(&["right"]);
    desk.write("log/starts", "");
    let slow = format!("echo >> {}; sleep 0.1; exit 1", desk.path("log/starts").display());
    // After a quick solver, the slow one's matches are dealt in a large batch.
    let play =
        format!("play lcs --strategy insertion {SMALL} --cases 500 --jobs 1 --stop-at-failure");
    let ran =
        Ran::of(desk.command(&play).args(["--allow", "log:rw", "--json", "--", "sh", "-c", &slow]));
    assert_eq!(ran.exits(1).verdicts().len(), 501);
    assert_eq!(desk.read("log/starts"), "\n");
}

#[test]
fn solvers_are_ranked_and_compared_on_the_cases_that_both_passed() {
    let desk = class(&["picky-wasteful", "right", "wasteful"]);
    let play =
        format!("play lcs picky-wasteful wasteful right {SMALL} --cases 30 --seed 3 --out run");
    let ran = desk.run(&format!("{play} --json --csv grades.csv")).exits(1);
    let (matches, summaries) = (ran.lines("match"), ran.lines("summary"));
    assert_eq!(each(&summaries, "rank"), ["3", "2", "1"]);
    assert_eq!(summaries[2]["comparison"], Value::Null);

    let pairs = matches[..30].iter().zip(&matches[60..]).filter(|(own, _)| own["verdict"] == "AC");
    let queries = |line: &Value| line["queries"].as_f64().unwrap();
    let differences: Vec<_> = pairs.map(|(own, best)| queries(own) - queries(best)).collect();
    let (cases, ties) = (differences.len(), differences.iter().filter(|&&it| it == 0.0).count());
    let mean = differences.iter().sum::<f64>() / cases as f64;
    let mut compared = summaries[0]["comparison"].clone();
    let interval = compared["interval"].take();
    assert!(cases < 30 && interval[0].as_f64() < Some(mean) && Some(mean) < interval[1].as_f64());
    let expected = json!({"baseline": "right", "cases": cases, "mean_difference": mean,
        "interval": null, "wins": 0, "ties": ties, "losses": cases - ties});
    assert_eq!(compared, expected);

    let rows = gradebook(&desk, "grades.csv");
    assert_eq!(each(&rows, "verdict"), ["WA", "AC", "AC"]);
    for column in ["solver", "rank", "accepted", "max_queries"] {
        assert_eq!(each(&rows, column), each(&summaries, column));
    }
    assert_eq!(rows[0]["ties"], ties.to_string());

    let turned = desk.run("report run --json --baseline picky-wasteful").lines("summary");
    assert_eq!(turned[2]["comparison"]["mean_difference"], -mean);
    assert_eq!(turned[2]["comparison"]["wins"], cases - ties);
    assert_eq!(desk.run(&play).says(&format!("{mean:+.1}")).stdout, desk.run("report run").stdout);
}

#[test]
fn report_prints_what_play_printed() {
    let desk = class(&["picky", "hostile"]);
    for (run, inputs) in
        [("suite", "--case group2 --case edge"), ("sweep", "--param n=2..6 --cases 9")]
    {
        let played = desk.run(&format!("play lcs picky hostile {inputs} --out {run}")).exits(1);
        assert_eq!(desk.run(&format!("report {run}")).exits(1).stdout, played.stdout);
    }
    let failure = desk.run("report sweep --json").lines("match").pop().unwrap();
    let replayed = Ran::of(desk.program("sh").args(["-c", failure["replay"].as_str().unwrap()]));
    replayed.exits(1).says(failure["message"].as_str().unwrap());
}

#[test]
fn points_for_part_of_a_group_are_marked_as_provisional() {
    let desk = Desk::new();
    let play = "play lcs --strategy insertion --case group1";
    for part in ["--case group2/uniform-1", "--case group2 --shard 1/2"] {
        desk.run(&format!("{play} {part} --csv g.csv"))
            .exits(0)
            .says("30/30*")
            .says("* Provisional");
        assert_eq!(each(&gradebook(&desk, "g.csv"), "final"), ["no"]);
    }
    let partly = desk.run(&format!("{play} --case group2/uniform-1 --json")).lines("summary");
    assert_eq!(partly[0]["provisional_groups"], json!(["group2"]));
    assert!(!desk.run(play).says("15/15").stdout.contains('*'));
    let stopped = desk.run(&format!("{play} --case group3 --query-limit 3 --stop-at-failure"));
    assert!(!stopped.says("0/85").stdout.contains('*'));
}

#[test]
fn a_crowd_gets_one_ranked_table_that_fits_the_terminal() {
    let name = |number: usize| {
        format!("autumn-term/assignment-three/{number:02}-{}", ["right", "hostile"][number % 2])
    };
    let names: Vec<_> = (0..24).map(name).collect();
    let desk = class(&Vec::from_iter(names.iter().map(String::as_str)));
    desk.run(
        "play lcs autumn-term/assignment-three --case group2/uniform-1 --case edge/least --out run",
    );
    for width in [60, 80, 100] {
        let ran = Ran::of(desk.command("report run").env("COLUMNS", width.to_string())).exits(1);
        assert_eq!(ran.stdout.matches("replay:").count(), 1);
        let table: Vec<_> = ran.stdout.lines().skip_while(|line| !line.starts_with(" #")).collect();
        assert!(table[1..13].iter().all(|row| row.starts_with(" 1 ") && row.contains("-right")));
        assert!(table[13..25].iter().all(|row| row.starts_with("13 ") && row.contains("2 WA")));
        assert!(
            table.len() < 35 && table.iter().all(|row| row.chars().count() <= width),
            "{ran:?}"
        );
    }
}
