//! The examples with passes, measures, raw scores, phases and subtasks, through the commands.

use serde_json::json;

use super::support::{Desk, Ran, installed, repository};

/// `@` stands for the folder of the examples.
fn run(desk: &Desk, arguments: &str) -> Ran {
    let examples = repository().join("docs/examples").display().to_string();
    let words = arguments.split(' ').map(|word| word.replace('@', &examples));
    Ran::of(desk.command("").args(words).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"))
}

#[test]
fn a_solver_is_run_twice_and_remembers_nothing_here_or_in_an_export() {
    let desk = Desk::new();
    desk.write("remember.sh", "read pass; read n; [ $pass = first ] && echo $n > memo && echo '! 0' || echo \"! $(cat memo 2>/dev/null || echo 0)\"");
    let ran = run(&desk, "play @/courier remember.sh --case sample --json --transcript");
    assert_eq!(
        ran.lines("match")[0]["transcript"],
        json!(["<first", "<4", ">! 0", "---", "<second", "<0", ">! 0"])
    );
    ran.exits(1).says("pass 2: wrong answer");
    run(&desk, "export @/courier --format legacy --out legacy")
        .exits(2)
        .says("cannot hold several passes");
    run(&desk, "export @/courier --format 2025-09 --pass-fail --out courier").exits(0);
    run(&desk, "check ./courier").exits(0).says("2 programs given the expected verdict");
    if installed("bt") {
        Ran::of(&mut desk.shell("cd courier && bt run -B -G -S")).exits(0).says("digits.c");
    }
}

#[test]
fn a_measure_is_limited_shown_and_climbed() {
    let desk = Desk::new();
    let summary =
        run(&desk, "play @/grove --case sample --out run --json").lines("summary").remove(0);
    assert_eq!(summary["measures"], json!({ "nodes": { "mean": 3.0, "max": 3, "limit": 7 } }));
    run(&desk, "report run").exits(0).says("mean 3.0, most 3 of 7");
    run(&desk, "play @/grove --param n=2..3 --seed 1").exits(0).says("most nodes");
    desk.write("greedy.sh", "while echo '? 1 3 1 2 3'; do read r; done");
    run(&desk, "play @/grove --case sample greedy.sh")
        .exits(1)
        .says("`nodes` comes to 9, but its limit is 7");
    let worst = run(
        &desk,
        "stress @/grove --strategy pairs --param n=9 --worst=nodes --tries 200 --seed 1 --json",
    );
    assert_eq!(worst.lines("stress")[0]["worst"]["cost"], 36.0);
    run(&desk, "stress @/grove --strategy pairs --worst=node")
        .exits(2)
        .says("Did you mean `nodes`?");
}

#[test]
fn a_fault_shrinks_to_the_least_tree_that_shows_it() {
    let found = run(
        &Desk::new(),
        "stress @/grove @/grove/submissions/wrong_answer/thirds.c --tries 300 --seed 1 --json",
    )
    .exits(1);
    let input = found.lines("stress")[0]["input"].as_str().unwrap().to_owned();
    assert!(input.starts_with("1\n5\n"), "{input}");
}

#[test]
fn an_objective_ranks_by_shares_of_the_best_and_noise_replays() {
    let desk = Desk::new();
    desk.write("fails.sh", "true");
    let play = || {
        run(
            &desk,
            "play @/darts --strategy glance --strategy average fails.sh --cases 30 --seed 1 --json",
        )
    };
    let scores = |ran: &Ran| {
        Vec::from_iter(ran.lines("match").iter().map(|line| line["score"].as_f64().unwrap()))
    };
    let (ran, again) = (play(), play());
    let (all, summaries) = (scores(&ran), ran.lines("summary"));
    assert_eq!(all, scores(&again));
    let pairs = || all[..30].iter().zip(&all[30..60]);
    let share = pairs().map(|(own, other)| own.min(*other) / own).sum::<f64>() / 30.0;
    assert!((summaries[0]["relative"].as_f64().unwrap() - share).abs() < 1e-9);
    assert_eq!(
        summaries[0]["comparison"]["wins"],
        pairs().filter(|(own, other)| own < other).count()
    );
    assert_eq!(json!(Vec::from_iter(summaries.iter().map(|it| &it["rank"]))), json!([2, 1, 3]));

    let whole = run(&desk, "play @/darts --strategy glance --json");
    let (all, total) = (scores(&whole), whole.lines("summary")[0]["score"].as_f64().unwrap());
    assert!(
        (total - all[1..6].iter().sum::<f64>() - all[6..].iter().sum::<f64>() / 5.0).abs() < 1e-6
    );
    run(&desk, "export @/darts --format legacy --out darts").exits(0);
    let [own, exported] = ["@/darts", "./darts"].map(|problem| {
        let played =
            run(&desk, &format!("play {problem} darts/submissions/accepted/middle.c --json"));
        played.lines("summary")[0]["score"].as_f64().unwrap()
    });
    assert!(own > 0.0 && (exported - own).abs() < 1e-3, "{own} {exported}");
    run(&desk, "export @/darts --format 2025-09 --out other")
        .exits(2)
        .says("an objective to lower");
}

#[test]
fn a_group_has_its_own_limit_and_holds_back_those_that_require_it() {
    let desk = Desk::new();
    desk.write("odd.sh", "read n; echo first; while echo $((n % 4)); read t; [ $t != 0 ]; do n=$((n - n % 4 - t)); done");
    let ran = run(&desk, "play @/duel odd.sh --json");
    assert_eq!(
        json!(Vec::from_iter(ran.lines("match").iter().map(|it| &it["query_limit"]))),
        json!([100, 3, 3, 100, 100])
    );
    assert_eq!(
        (ran.verdicts().join(" "), &ran.lines("summary")[0]["score"]),
        ("AC AC WA AC AC".into(), &json!(0.0))
    );
    run(&desk, "export @/duel --format 2025-09 --out duel").exits(0);
    assert_eq!(desk.read("duel/data/secret/few/eight.ans"), "30\nlimit 3\n");
    desk.write("duel/data/secret/few/eight.ans", "30\nlimit 2\n");
    assert_eq!(
        run(&desk, "play ./duel duel/submissions/accepted/fours.c --json")
            .exits(1)
            .lines("summary")[0]["score"],
        0.0
    );
}

#[test]
fn a_strategy_cannot_remember_between_passes_either() {
    let desk = Desk::new();
    let read = |file: &str| {
        std::fs::read_to_string(repository().join("docs/examples/courier").join(file)).unwrap()
    };
    let memo = "static MEMO: std::sync::Mutex<u32> = std::sync::Mutex::new(0);";
    let cheat = read("src/lib.rs")
        .replace("let cards:", "*MEMO.lock().unwrap() = *number; let cards:")
        .replace("letter.cards.iter().map(|bit| 1 << bit).sum()", "*MEMO.lock().unwrap()");
    desk.write("cheat/src/lib.rs", cheat + memo);
    desk.write(
        "cheat/Cargo.toml",
        read("Cargo.toml").replace("../../..", &repository().display().to_string())
            + "[workspace]\n",
    );
    desk.write("cheat/problem.toml", read("problem.toml"));
    run(&desk, "play ./cheat --case all/every").exits(1).says("pass 2: wrong answer `! 0`");
}
