//! A package gives the verdicts and the points that its problem does.

use serde_json::Value;

use super::desk_with_guess;
use super::support::{Desk, Ran, fixture, installed};

/// For each solver, its total and its groups' points, and then each case's verdict.
fn results(ran: &Ran) -> Vec<String> {
    let last = |path: &str| path.rsplit('/').next().unwrap().trim_end_matches(".c").to_owned();
    let solver = |line: &Value| last(line["solver"].as_str().unwrap());
    let mut results = Vec::new();
    for line in ran.lines("summary") {
        let groups = line["groups"].as_object().unwrap().iter();
        for (name, points) in groups.chain([(&"all".into(), &line["score"])]) {
            results.push(format!(
                "{} {} {:.5}",
                solver(&line),
                last(name),
                points.as_f64().unwrap()
            ));
        }
    }
    for line in ran.lines("match") {
        let case = last(line["case"].as_str().unwrap()).replace([' ', '.'], "_");
        results.push(format!("{} {case} {}", solver(&line), line["verdict"]));
    }
    results.sort();
    results
}

#[test]
fn scored_packages_play_back_with_the_same_verdicts_and_points() {
    let desk = desk_with_guess();
    let expected = results(&desk.run("play ./guess --json").exits(1));
    assert!(expected.contains(&"scan all 15.00000".into()), "{expected:?}");
    for (format, others) in [("legacy", "partially_accepted"), ("2025-09", "rejected")] {
        desk.run(&format!("export ./guess --format {format} --out pkg")).exits(0);
        let play = format!("play ./pkg pkg/submissions/accepted pkg/submissions/{others} --json");
        assert_eq!(results(&desk.run(&play).exits(1)), expected, "{format}");
    }
}

/// Those whose verdict depends on how the interactor reads, writes and ends.
#[test]
fn odd_solvers_get_their_verdicts_through_a_package() {
    if !installed("python3") {
        return;
    }
    let solvers = "AC/answer_then_read_to_eof.py AC/child_holds_pipe.c AC/exactly_10000.py \
        AC/no_final_newline.py AC/pipelined_small_pipes.c IDLE/no_flush_c.c MLE/grow_to_1gib.c \
        OLE/endless_spaces.c RTE/answer_then_exit3.c RTE/half_query_crash.c TLE/answer_then_spin.c \
        WA/endless_token.c WA/invalid_then_abort.c WA/query_flood.c WA/trailing_output.py";
    let desk = Desk::new();
    desk.run("export lcs --format 2025-09 --no-strategies --no-testing-tool --out lcs").exits(0);
    let mut play = desk.command("play ./lcs --case sample/1 --json");
    let ran = Ran::of(play.args(solvers.split(' ').map(|name| fixture("zoo").join(name))));
    let folders: Vec<_> = solvers.split(' ').map(|name| name.split('/').next().unwrap()).collect();
    assert_eq!(ran.exits(1).verdicts(), folders);
}
