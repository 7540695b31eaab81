use super::*;

const GROUPS: [&str; 5] = ["sample/1", "secret/a/1", "secret/a/2", "secret/b/1", "secret/b/2"];
const LEGACY: &str = "type: scoring\nvalidation: custom interactive\n";

fn modern(interactor: &str, a: &str, b: &str) -> Desk {
    let desk = icpc(&MODERN.replace("interactive", "[interactive, scoring]"), interactor, &GROUPS);
    desk.write("p/data/secret/a/test_group.yaml", a);
    desk.write("p/data/secret/b/test_group.yaml", b);
    desk
}

fn legacy(interactor: &str) -> Desk {
    let desk = icpc(LEGACY, interactor, &GROUPS);
    desk.write("p/.timelimit", "1");
    desk.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
    desk.write("p/data/secret/testdata.yaml", "grader_flags: accept_if_any_accepted");
    desk.write("p/data/secret/a/testdata.yaml", "accept_score: 30\ngrader_flags: min");
    desk.write(
        "p/data/secret/b/testdata.yaml",
        "accept_score: 70\ngrader_flags: avg always_accept",
    );
    desk
}

#[test]
fn groups_are_all_or_nothing_summed_or_held_back() {
    let desk = modern(
        KATTIS,
        "max_score: 30",
        "max_score: 70\nscore_aggregation: sum\nrequire_pass: secret/a",
    );
    let whole = summary(&play(&desk, DOUBLE));
    assert_eq!(
        [&whole["score"], &whole["max_score"], &whole["groups"]["secret/b"]],
        [100.0, 100.0, 70.0]
    );
    assert_eq!(score(&desk, &doubles_below(5)), 65.0);
    assert_eq!(score(&desk, "read n; [ $n = 1 ] || echo $((2 * n))"), 100.0);
    assert_eq!(score(&desk, "read n; [ $n = 2 ] || echo $((2 * n))"), 0.0);
}

#[test]
fn an_interactor_scores_a_test_directly_or_as_a_share() {
    let (least, sum) =
        ("max_score: 40\nscore_aggregation: min", "max_score: 60\nscore_aggregation: sum");
    assert_eq!(
        score(&modern(&format!("{KATTIS}echo $n > $3score.txt"), least, sum), DOUBLE),
        2.0 + 4.0 + 5.0
    );
    assert_eq!(score(&modern("echo 0.5 > $3score_multiplier.txt", least, sum), ""), 50.0);
    let faults = [
        ("echo 41 > $3score.txt", least, "worth 40"),
        ("echo nan > $3score.txt", least, "`nan`"),
        ("echo 1 > $3score.txt; exit 43", least, "that it rejected"),
        ("echo 2 > $3score_multiplier.txt", least, "not from 0 to 1"),
        ("echo 1 | tee $3score.txt > $3score_multiplier.txt", least, "both"),
        ("echo 1 > $3score.txt", "max_score: 40", "pass-fail group"),
    ];
    for (interactor, group, words) in faults {
        assert_judged(
            &modern(interactor, group, sum).run("play p double.sh --json --case secret/a/1"),
            "JE",
            words,
        );
    }
}

#[test]
fn an_unbounded_score_survives_in_a_stored_run() {
    let desk = modern(
        &format!("{KATTIS}echo ${{n}}00 > $3score.txt"),
        "score_aggregation: sum",
        "score_aggregation: min",
    );
    desk.write("p/data/secret/test_group.yaml", "max_score: unbounded");
    desk.run("play p double.sh --out run").exits(0);
    let stored = summary(&desk.run("report run --json"));
    assert_eq!((stored["score"].as_f64(), stored["max_score"].as_f64()), (Some(900.0), None));
}

#[test]
fn the_default_grader_obeys_its_flags() {
    let desk = legacy(KATTIS);
    assert_eq!(summary(&play(&desk, DOUBLE))["max_score"], 100.0);
    assert_eq!(score(&desk, &doubles_below(5)), 30.0 + 35.0);
    assert_eq!(score(&desk, "read n; [ $n -le 2 ] || echo $((2 * n))"), 70.0);
    desk.write(
        "p/data/secret/b/testdata.yaml",
        "on_reject: break\nreject_score: 8\ngrader_flags: always_accept",
    );
    assert_eq!(score(&desk, "read n; [ $n = 4 ] || echo $((2 * n))"), 38.0);
    desk.write("p/data/secret/b/testdata.yaml", "range: 0 1");
    play(&desk, DOUBLE).exits(2).says("cannot score secret/b: 2 is outside the range");
}

#[test]
fn a_custom_grader_scores_merged_shards_without_its_package() {
    let desk = legacy(KATTIS);
    desk.write("p/data/secret/b/testdata.yaml", "grading: custom\ngrader_flags: 7");
    desk.write("p/graders/count.sh", "echo AC $(($1 * $(grep -c AC)))");
    desk.run("play p double.sh --out one --shard 1/2");
    desk.run("play p double.sh --out two --shard 2/2");
    desk.write("p/graders/count.sh", "echo fine");
    play(&desk, DOUBLE).exits(2).says("the grader printed `fine`");
    std::fs::remove_dir_all(desk.path("p")).unwrap();
    assert_eq!(summary(&desk.run("report one two --json").exits(0))["score"], 44.0);
}

#[test]
fn a_draft_may_score_in_either_way() {
    let desk = legacy(KATTIS);
    desk.write(
        "p/problem.yaml",
        "problem_format_version: 2023-07-draft\ntype: [scoring, interactive]",
    );
    assert_eq!(score(&desk, &doubles_below(4)), 30.0);
    for (folder, text) in [
        ("", ""),
        ("secret", ""),
        ("secret/a", "scoring: {score: 45}"),
        ("secret/b", "scoring: {score: 55}"),
    ] {
        desk.write(&format!("p/data/{folder}/testdata.yaml"), text);
    }
    assert_eq!(score(&desk, &doubles_below(4)), 45.0);
}

#[test]
fn the_lowest_accepted_score_wins_where_the_package_says_so() {
    let desk = icpc(
        &format!("{LEGACY}grading: {{objective: min}}"),
        "read got || exit 43; echo $got > $3score.txt",
        &["secret/1"],
    );
    for (name, text) in [("high.sh", "echo 9"), ("low.sh", "echo 5"), ("mute.sh", "")] {
        desk.write(name, text);
    }
    let lines = desk.run("play p mute.sh high.sh low.sh --json --time-limit 1").lines("summary");
    let rank = |name| &lines.iter().find(|line| line["solver"] == name).unwrap()["rank"];
    assert_eq!([rank("low.sh"), rank("high.sh"), rank("mute.sh")], [1, 2, 3]);
}

#[test]
fn a_stored_run_is_played_again_when_its_judge_or_its_answer_changes() {
    let desk = icpc(MODERN, "read code < $2; exit $code", &["secret/1"]);
    desk.write("p/data/secret/1.ans", "42\n");
    desk.run("play p double.sh --out run").exits(0);
    desk.write("p/data/secret/1.ans", "43\n");
    desk.run("play p double.sh --out run").exits(1);
    desk.write("p/output_validator/run", "exit 42");
    assert_ne!(desk.run("play p double.sh --out run").code, Some(1));
}

/// The interactor hands on the solver's line as the test's share of the score.
fn shares(solvers: &[&str], options: &str) -> Ran {
    let yaml = MODERN.replace("interactive", "[interactive, scoring]");
    let desk = icpc(
        &yaml,
        "cat $1; read share; echo $share > $3score_multiplier.txt",
        &["secret/1", "secret/2", "secret/3"],
    );
    for (index, shares) in solvers.iter().enumerate() {
        desk.write(
            &format!("class/{index}.sh"),
            format!("read n; echo {shares} | cut -d ' ' -f $n"),
        );
    }
    desk.run(&format!("play p class {options}"))
}

#[test]
fn sums_are_rounded_once_and_a_near_miss_is_not_shown_as_whole() {
    let ran = shares(&["0.1 0.2 0.3", "0.2 0.2 0.2", "0.3 0.2 0.1", "1 1 1"], "--json");
    let figures: Vec<_> =
        ran.lines("summary").iter().map(|it| format!("{} {}", it["rank"], it["score"])).collect();
    assert_eq!(figures, ["2 20.0", "2 20.0", "2 20.0", "1 100.0"]);
    shares(&["1 1 0.999991"], "").says("99.9997/100");
    shares(&["1 1 0.9999991"], "--csv /dev/stdout").says(",99.99997,100,");
}

#[test]
fn stopping_passes_over_a_sample_that_does_not_count() {
    let legacy = "type: scoring\nvalidation: custom interactive";
    let modern = MODERN.replace("interactive", "[interactive, scoring]");
    for (yaml, score) in [(legacy, 1.0), (&modern, 100.0)] {
        let desk = icpc(yaml, KATTIS, &["secret/1", "sample/1"]);
        if yaml == legacy {
            desk.write("p/data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample");
        }
        desk.write("one.sh", doubles_below(2));
        for command in ["play p one.sh --time-limit 1 --stop-at-failure --out run", "report run"] {
            let line = summary(&desk.run(&format!("{command} --json")));
            assert_eq!((&line["score"], &line["final"]), (&score.into(), &true.into()), "{line}");
        }
    }
}
