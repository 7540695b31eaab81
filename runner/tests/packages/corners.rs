//! The rules of the ICPC format that few packages meet.

use super::{DOUBLE, Desk, KATTIS, MODERN, assert_judged, doubles_below, icpc, play, score};

const LEGACY_SCORED: &str = "type: scoring\nvalidation: custom interactive score\n";

fn with_limit(desk: Desk) -> Desk {
    desk.write("p/.timelimit", "1");
    desk
}

#[test]
fn a_file_with_a_forbidden_name_is_ignored_only_where_the_format_says_so() {
    let tests = ["secret/1", "secret/1 (copy)", "secret/new folder/2"];
    let desk = icpc(MODERN, KATTIS, &tests);
    desk.write("p/submissions/accepted/old try.sh", "exit 1");
    desk.write("p/submissions/accepted/whole/a copy.sh", "exit 1");
    desk.write("p/submissions/accepted/whole/b.sh", DOUBLE);
    assert_eq!(play(&desk, DOUBLE).verdicts(), ["AC"]);
    desk.run("check p").exits(0).says("1 (copy).in is no part of the package").says("2 programs");
    let desk = with_limit(icpc("validation: custom interactive", KATTIS, &tests));
    for clutter in ["desktop.ini", "Thumbs.db", "judge.py~", "judge.cpp.bak", "__MACOSX/v"] {
        desk.write(&format!("p/output_validators/{clutter}"), "x");
    }
    assert_eq!(play(&desk, DOUBLE).verdicts(), ["AC"; 3]);
}

#[test]
fn an_expected_message_may_be_anywhere_in_a_long_one() {
    let judge = "{ seq 5000; printf 'too\\tlow\\n'; seq 5000; } >$3judgemessage.txt";
    let desk = icpc(MODERN, &format!("{judge}\necho 1; read got"), &["secret/1"]);
    for (message, status) in [("too\\tlow", 0), ("too high", 1)] {
        desk.write(
            "p/submissions/submissions.yaml",
            format!("accepted: {{message: \"{message}\"}}"),
        );
        desk.run("check p").exits(status);
    }
}

#[test]
fn an_included_file_may_be_binary() {
    let desk = icpc(MODERN, KATTIS, &["secret/1"]);
    desk.write("p/include/default/table.bin", b"\xff\0\r\n");
    assert_judged(
        &play(&desk, &format!("[ $(wc -c <table.bin) = 4 ] && {{ {DOUBLE} }}")),
        "AC",
        "",
    );
}

#[test]
fn a_flood_may_be_filed_as_too_slow() {
    let desk =
        icpc(&MODERN.replace("1}", "5, output: 1}"), "echo 1; cat >/dev/null", &["secret/1"]);
    desk.write("p/submissions/time_limit_exceeded/flood.sh", "yes");
    desk.run("check p").exits(0).says("flood.sh: OLE");
}

#[test]
fn a_rejected_subgroup_passes_its_score_up_as_in_problemtools() {
    let desk = with_limit(icpc(
        LEGACY_SCORED,
        KATTIS,
        &["secret/a/1", "secret/b/1", "secret/b/2", "secret/b/3"],
    ));
    assert_eq!(score(&desk, &doubles_below(4)), 0.0);
    desk.write("p/data/secret/testdata.yaml", "on_reject: continue\ngrader_flags: always_accept");
    desk.write("p/data/secret/b/testdata.yaml", "grader_flags: sum");
    assert_eq!(score(&desk, &doubles_below(4)), 3.0);
}

#[test]
fn the_table_shows_what_a_subtask_earned_and_not_the_figures_inside_it() {
    let judge = format!("{KATTIS}echo 50 >$3score.txt");
    let desk = with_limit(icpc(
        LEGACY_SCORED,
        &judge,
        &["secret/g/raw/1", "secret/h/x/1", "secret/h/y/1", "secret/i/z/1"],
    ));
    desk.write("p/data/secret/g/testdata.yaml", "grading: custom\nrange: 0 100");
    desk.write("p/data/secret/g/raw/testdata.yaml", "grading: default\nrange: 0 2000");
    desk.write("p/data/secret/h/testdata.yaml", "grader_flags: min\nrange: 0 60");
    desk.write("p/graders/grader.sh", "echo AC 100");
    desk.run("play p double.sh").exits(0).says("secret/g 100/100, secret/h 50/60, secret/i/z 50)");
}

#[test]
fn check_holds_the_time_limit_to_its_margins() {
    let spin = |seconds| {
        format!("import time\nwhile time.process_time() < {seconds}: pass\nprint(2 * int(input()))")
    };
    let desk = icpc(
        &MODERN.replace("1}", "0.5, time_multipliers: {time_limit_to_tle: 2}}"),
        KATTIS,
        &["secret/1"],
    );
    desk.write("p/submissions/time_limit_exceeded/far.py", spin(5.0));
    desk.run("check p").exits(0);
    desk.write("p/submissions/accepted/near.py", spin(0.3));
    desk.write("p/submissions/time_limit_exceeded/near.py", spin(0.65));
    desk.run("check p")
        .exits(1)
        .says("must be at least 2 times that")
        .says("it ends within 1 s")
        .says("2 findings");
    let rules =
        "accepted: {use_for_time_limit: false}\ntime_limit_exceeded: {use_for_time_limit: false}\n";
    desk.write("p/submissions/submissions.yaml", rules);
    desk.run("check p").exits(0);
    desk.write("p/submissions/submissions.yaml", format!("{rules}accepted/near.py: {{use_for_time_limit: lower}}\n'*/double.sh': {{use_for_time_limit: upper}}"));
    desk.run("check p")
        .exits(1)
        .says("accepted/near.py: it takes")
        .says("double.sh: no case gives it TLE");
}

#[test]
fn check_finds_a_missing_answer_file() {
    let desk = icpc(MODERN, KATTIS, &["secret/1"]);
    std::fs::remove_file(desk.path("p/data/secret/1.ans")).unwrap();
    assert_judged(&play(&desk, DOUBLE), "AC", "");
    desk.run("check p").exits(1).says("secret/1: it has no .ans file");
}

#[test]
fn a_solver_may_write_files_only_if_the_package_says_so() {
    let writer = format!("echo >notes || exit 1; {DOUBLE}");
    let silent = MODERN.replace("allow_file_writing: true", "");
    let desk = icpc(&silent, KATTIS, &["secret/1"]);
    assert_judged(&play(&desk, &writer), "RTE", "does not let a solver write files");
    desk.run("play p -- sh solver.sh").exits(0);
    for yaml in [MODERN.into(), silent.replace("2025-09", "draft")] {
        desk.write("p/problem.yaml", yaml);
        assert_judged(&play(&desk, &writer), "AC", "");
    }
}

#[test]
fn the_limits_on_compiling_hold_for_solvers_alone() {
    let desk = icpc(MODERN, KATTIS, &["secret/1"]);
    desk.write("table.toml", "[shell]\ncompile = ['{tool}', '{main}', 'compiling']");
    for (limit, work, words) in [
        ("compilation_time: 0.2", "while :; do :; done", "took too long"),
        (
            "compilation_memory: 32",
            "held=$(head -c 60000000 /dev/zero | tr '\\0' x); sleep 0.1",
            "used over 32 MiB",
        ),
    ] {
        desk.write("p/problem.yaml", MODERN.replace("1}", &format!("1, {limit}}}")));
        desk.write("slow.sh", format!("[ -n \"$1\" ] && {{ {work}; exit; }}; {DOUBLE}"));
        assert_judged(&desk.run("play p slow.sh --languages table.toml --json"), "CE", words);
    }
    desk.write("p/problem.yaml", MODERN);
    assert_judged(&desk.run("play p slow.sh --languages table.toml --json"), "AC", "");
}

#[test]
fn a_java_entry_point_is_a_class() {
    if !super::support::installed("javac") {
        return;
    }
    let desk = icpc(&MODERN.replace("1}", "5}"), KATTIS, &["secret/1"]);
    for (name, reply) in [("Attempt", 0), ("Right", 2)] {
        let source = format!(
            "public class {name} {{ public static void main(String[] a) {{ System.out.println({reply}); }} }}"
        );
        desk.write(&format!("p/submissions/accepted/two/{name}.java"), source);
    }
    desk.write("p/submissions/submissions.yaml", "accepted/two: {entrypoint: Right}");
    desk.run("check p").exits(0);
}
