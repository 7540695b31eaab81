//! `runner check` passes sound problems, and each of its checks fails a faulty one.

use crate::support::{Desk, Ran, installed, repository};
use crate::{HALVE, flawed, guess};

fn failed_checks(ran: &Ran) -> Vec<String> {
    let failed = ran.lines("check").into_iter().filter(|line| line["findings"] != 0);
    failed.map(|line| line["check"].as_str().unwrap().into()).collect()
}

/// Asserts that exactly these checks fail, and that a finding has this text.
#[track_caller]
fn fails(desk: &Desk, checks: &[&str], text: &str) -> Ran {
    let ran = desk.run("check guess --json --mutations 300 --time-limit 5").exits(1);
    assert_eq!(failed_checks(&ran), checks, "{}", ran.stdout);
    let says = |line: &serde_json::Value| format!("{} {}", line["subject"], line["message"]);
    assert!(ran.lines("finding").iter().any(|line| says(line).contains(text)), "{}", ran.stdout);
    ran
}

/// `.ci/run` checks lcs too, whose best strategy makes that slow.
#[test]
fn the_quick_bundled_problems_pass() {
    for problem in ["thowwar", "ternary"] {
        Desk::new().run(&format!("check {problem} --cases 1 --mutations 300")).exits(0);
    }
}

#[test]
fn the_examples_pass() {
    for example in ["beacon", "courier", "darts", "duel", "extremes", "grove", "nim", "relay"] {
        if example == "relay" && !installed("python3") {
            continue;
        }
        let desk = Desk::new();
        let mut command = desk.command("check --json");
        command.arg(repository().join("docs/examples").join(example));
        let ran = Ran::of(command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")).exits(0);
        assert_eq!(ran.lines("note"), [] as [serde_json::Value; 0]);
        assert!(ran.lines("check").iter().any(|line| line["check"] == "submissions"));
    }
}

#[test]
fn a_sound_problem_passes_and_shows_how_near_it_comes_to_each_limit() {
    let desk = guess(&[]);
    desk.write("guess/submissions/accepted/halve.c", HALVE);
    desk.run("check guess --time-limit 5").exits(0).says("7 of 12 (58%)").says("All checks pass");
    let margins = desk.run("check guess --time-limit 5 --json").exits(0).lines("margin");
    assert_eq!(margins[1]["solver"], "./guess/submissions/accepted/halve.c");
    assert_eq!(margins[1]["query_limit"], 12);
    assert!(margins[1]["memory_kib"].as_u64() > Some(0) && margins[1]["cpu_ms"].is_f64());
}

#[test]
fn a_manifest_that_disagrees_with_its_library_fails() {
    for part in ["oracle", "strategy"] {
        fails(&flawed(part, "soud"), &["manifest"], "Did you mean `sound`?");
    }
    fails(&flawed("generator", "soud"), &["manifest", "inputs"], "Did you mean `sound`?");
    fails(&flawed("strategy", "twin"), &["manifest"], "registers it twice");
    fails(&guess(&[("queries = 12", "queries = \"log n\"")]), &["manifest"], "gives no limit");
    guess(&[]).run("check guess").says("the library's strategy `greedy` is not in the manifest");
}

#[test]
fn an_invalid_input_fails() {
    fails(&flawed("generator", "invalid"), &["inputs"], "made an invalid input");
    fails(&flawed("generator", "invalid-at-1"), &["inputs"], "--param n=1 ");
    fails(&flawed("generator", "unasked"), &["inputs"], "no parameter `m`");
    fails(&flawed("generator", "aborts"), &["inputs"], "SIGABRT");
    let with_case = |case: &str| guess(&[("cases = [", &format!("cases = [{case},"))]);
    fails(&with_case("{ name = 'high', text = '5 6' }"), &["inputs"], "all/high");
    fails(&with_case("{ input = 'gone.in' }"), &["inputs"], "gone.in");
}

#[test]
fn a_sample_must_replay_however_it_was_saved() {
    let desk = guess(&[]);
    desk.write("guess/samples/1.in", "4 3");
    let sample = |text: &str| drop(desk.write("guess/samples/1.interaction", text));
    sample("\u{feff}< 4\r\n\r\n>?\t2 \r\n<0\r\n>!\r\n>3");
    desk.run("check guess --time-limit 5").exits(0).says("1 dialogue replayed");
    for (text, finding) in [
        ("<4\n>? 2\n<1\n>! 3", "line 3 has `<1`, but the oracle's dialogue has `<0`"),
        ("<4\n>? 2\n>! 3\n<0", "line 3 has `>! 3`"),
        ("<4\n>! 3\n<0", "line 3 has `<0`"),
        ("<4\n>! 2", "it gets WA"),
        ("<4\n? 2", "line 2 must start with"),
    ] {
        sample(text);
        fails(&desk, &["samples"], finding);
    }
}

#[test]
fn a_strategy_that_is_not_accepted_fails() {
    fails(&flawed("strategy", "wrong"), &["strategies"], "wrong answer");
    fails(&flawed("strategy", "greedy"), &["strategies"], "too many queries");
    fails(&flawed("strategy", "panics"), &["strategies"], "--case all/sound-2");
    flawed("strategy", "loops").run("check guess").exits(1).says("TLE");
}

#[test]
fn a_message_that_changes_on_its_way_through_text_fails() {
    fails(&flawed("strategy", "garbled"), &["messages"], "when the oracle reads");
    fails(&flawed("oracle", "wordy"), &["messages"], "when the strategy reads");
    fails(&flawed("generator", "drifting"), &["messages"], "is read back as `1000 666`");
}

#[test]
fn what_does_not_repeat_with_its_seed_fails() {
    fails(&flawed("strategy", "moody"), &["seeds"], "with the same seed");
    fails(&flawed("generator", "moody"), &["seeds"], "the same seed gave another input");
}

#[test]
fn an_adversary_whose_replies_do_not_fit_its_final_input_fails() {
    let desk = guess(&[("[strategies]", "lying = ''\n[strategies]")]);
    fails(&desk, &["adversaries"], "against `sound` on the input it ends on");
}

#[test]
fn junk_that_does_not_get_wa_fails() {
    fails(&flawed("oracle", "gullible"), &["junk"], "on huge numbers");
    fails(&flawed("oracle", "needy"), &["junk", "mutations"], "on empty output")
        .says("binary junk");
}

#[test]
fn an_oracle_that_a_mutated_dialogue_breaks_fails() {
    fails(&flawed("oracle", "indexes"), &["junk", "mutations"], "index out of bounds");
    fails(&flawed("oracle", "brittle"), &["mutations"], "SIGABRT");
}

#[test]
fn a_submission_with_another_verdict_than_its_folders_fails() {
    let desk = guess(&[]);
    let (wrong, crashes) = ("int main() {}", "int main() { return 3; }");
    let submit =
        |path: &str, source: &str| desk.write(&format!("guess/submissions/{path}"), source);
    submit("AC/halve.c", HALVE);
    submit("wrong_answer/silent.c", wrong);
    submit("rte/crashes.c", crashes);
    submit("rejected/crashes.c", crashes);
    submit("ce/typo.c", "int main(");
    submit("tle/.gitkeep", "");
    desk.run("check guess --time-limit 5").exits(0).says("5 programs");

    submit("accepted/silent.c", wrong);
    submit("wrong_answer/halve.c", HALVE);
    submit("wrong_answer/crashes.c", crashes);
    submit("partially_accepted/halve.c", HALVE);
    submit("acepted/halve.c", HALVE);
    submit("loose.c", HALVE);
    let ran = fails(&desk, &["submissions"], "accepted/silent.c\" \"it gets WA on all/sound-1");
    assert_eq!(ran.lines("finding").len(), 6);
    ran.says("no case gives it WA").says("it gets RTE").says("full score").says("mean `accepted`");
}

#[test]
fn all_findings_come_at_once() {
    let desk = guess(&[
        ("[strategies]", "gullible = ''\n[strategies]\nwrong = ''\nmoody = ''\nabsent = ''"),
        ("[generators]", "[generators]\ninvalid = ''"),
    ]);
    fails(&desk, &["manifest", "inputs", "strategies", "seeds", "junk"], "absent");
}

#[test]
fn a_garbled_strategy_is_not_exported() {
    let desk = flawed("strategy", "garbled");
    desk.run("export guess --format legacy --out out")
        .exits(2)
        .says("does not survive the text protocol");
    assert!(!desk.path("out").exists());
}

#[test]
fn a_test_that_repeats_another_is_noted() {
    let desk = guess(&[]);
    desk.write("guess/samples/1.in", "100 7\n");
    desk.write("guess/samples/again.in", "100\t7\r\n");
    desk.run("check guess --mutations 1 --time-limit 5")
        .exits(0)
        .says("sample/again is the same test as sample/1");
}
