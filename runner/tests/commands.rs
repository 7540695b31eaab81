//! The commands with built-in strategies, on the three problems.

mod support;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use support::{Desk, Ran};

/// Each problem with a quick strategy, and parameters for a small input.
const PROBLEMS: [(&str, &str, &str); 3] = [
    ("lcs", "insertion", "--param n=12 --param k=4"),
    ("thowwar", "weighing", "--param n=40"),
    ("ternary", "carries", "--param t=3 --param n=5"),
];

/// A run's matches, less what the clock decides.
fn results(ran: &Ran) -> Vec<Value> {
    let keys = ["solver", "case", "verdict", "queries", "score", "transcript"];
    ran.lines("match").iter().map(|line| keys.map(|key| line[key].clone()).into()).collect()
}

#[test]
fn list_finds_the_three_problems_and_show_describes_one() {
    let desk = Desk::new();
    let listed = desk.run("list --json").exits(0).lines("problem");
    let ids: Vec<_> = listed.iter().map(|line| json!([line["id"], line["query_limit"]])).collect();
    assert_eq!(ids, [json!(["lcs", 10000]), json!(["ternary", 2]), json!(["thowwar", 812])]);
    desk.run("show lcs")
        .exits(0)
        .says("Crack the Password")
        .says("> ? bacb")
        .says("insertion")
        .says("1..26");
}

#[test]
fn each_problem_plays_its_suite() {
    for (problem, strategy, _) in PROBLEMS {
        let ran = Desk::new().run(&format!("play {problem} --strategy {strategy} --json")).exits(0);
        let summary = &ran.lines("summary")[0];
        let queries = ran.lines("match").iter().map(|line| line["queries"].as_u64()).max();
        assert_eq!(summary["accepted"], ran.verdicts().len());
        assert_eq!(summary["max_queries"].as_u64(), queries.unwrap());
    }
}

#[test]
fn each_problem_plays_from_its_shared_library() {
    for (problem, _, params) in PROBLEMS {
        let desk = Desk::new();
        let mut command = desk.command(&format!("judge {problem} {params} --seed 1"));
        let mut judge = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        BufReader::new(judge.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let worker =
            std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", judge.id())).unwrap();
        let maps = |id: &str| std::fs::read_to_string(format!("/proc/{}/maps", id.trim())).unwrap();
        let library = format!("/lib{problem}.so");
        assert!(maps(&worker).contains(&library), "{problem}");
        assert!(!maps(&judge.id().to_string()).contains(&library));
        judge.wait().unwrap();
    }
}

#[test]
fn solve_piped_to_judge_gives_the_transcript_of_play() {
    for (problem, strategy, params) in PROBLEMS {
        let desk = Desk::new();
        let (replies, queries) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let solve = format!("solve {problem} --strategy {strategy}");
        let mut solver = desk.command(&solve).stdin(replies.0).stdout(queries.1).spawn().unwrap();
        let input = format!("{problem} {params} --seed 5 --cases 1 --transcript");
        let judged =
            Ran::of(desk.command(&format!("judge {input}")).stdin(queries.0).stdout(replies.1))
                .exits(0);
        assert!(solver.wait().unwrap().success());

        let played = desk.run(&format!("play {input} --strategy {strategy}")).exits(0);
        let dialogue = |text: &str| {
            Vec::from_iter(
                text.lines().filter(|line| line.starts_with(['<', '>'])).map(String::from),
            )
        };
        assert!(dialogue(&played.stdout).len() > 10);
        assert_eq!(dialogue(&judged.stderr), dialogue(&played.stdout));
    }
}

#[test]
fn judge_writes_only_the_protocol_and_explains_on_stderr() {
    let desk = Desk::new();
    let judge = |typed: &[u8]| desk.run_with_stdin("judge lcs --case sample", typed);
    assert_eq!(
        judge(b"? ab\r\n?\tbacb\n! bbacba").exits(0).says("AC: 2 queries").stdout,
        "6 3\n2\n4\n"
    );
    assert_eq!(
        judge(b"? ab\n? abd\n").exits(1).says("WA: query 2 `? abd`: letter 3").stdout,
        "6 3\n2\n"
    );
    judge(b"! bbacba\nbye").exits(1).says("`bye` after the end");
    judge(b"").exits(1).says("no answer");
    judge(b"? \xff\x1b[2J\n").exits(1).says(r"\xff\x1b[2J");
}

#[test]
fn a_seed_gives_the_same_inputs_everywhere_and_for_any_jobs() {
    let desk = Desk::new();
    assert_eq!(desk.run("gen lcs --param n=12 --seed 1").exits(0).stdout, "12 26\nwdmsjoktekbc\n");
    assert_eq!(
        desk.run("gen lcs --case group2/uniform-1").stdout,
        "30 3\ncbcaaaabaababcabbcccaabbccbaaa\n"
    );
    let play = |jobs| {
        results(&desk.run(&format!("play thowwar --param n=20 --cases 300 --seed 9 --transcript --json --jobs {jobs}")).exits(0))
    };
    let alone = play(1);
    assert!(alone[0][5] != alone[1][5]);
    assert_eq!(alone, play(2));
    assert_eq!(alone, play(7));
}

#[test]
fn a_random_seed_is_printed_and_a_failure_can_be_replayed() {
    let desk = Desk::new();
    let run = "play lcs --strategy insertion --param n=30 --cases 20 --query-limit 210 --json";
    let first = desk.run(run);
    let seed = first.stderr.split_whitespace().skip_while(|&word| word != "--seed").nth(1).unwrap();
    assert_eq!(results(&first), results(&desk.run(&format!("{run} --seed {seed}"))));

    let failure = desk
        .run(&format!("{run} --seed 2"))
        .exits(1)
        .lines("match")
        .into_iter()
        .rfind(|line| line["verdict"] == "WA")
        .unwrap();
    let replay = failure["replay"].as_str().unwrap();
    Ran::of(desk.program("sh").args(["-c", replay]))
        .exits(1)
        .says(failure["message"].as_str().unwrap())
        .says("the limit is 210");
}

#[test]
fn groups_score_by_their_costliest_case() {
    let desk = Desk::new();
    desk.write(
        "data/group3/hard.in",
        format!("100 26\n{}bcdefghijklmnopqrstuvwxyz\n", "a".repeat(75)),
    );
    desk.write("data/group3/easy.in", format!("100 1\n{}\n", "a".repeat(100)));
    desk.write("data/group2/any.in", "3 3\nabc\n");
    let ran = desk.run("play lcs --strategy insertion --input data --json").exits(0);
    let summary = &ran.lines("summary")[0];
    let expected = 70 * 666 / summary["max_queries"].as_u64().unwrap();
    assert!(expected < 70);
    assert_eq!(summary["groups"], json!({"group2": 15.0, "group3": expected as f64}));
    assert_eq!(summary["costliest_case"], "group3/hard");
    let limited = desk.run("play lcs --strategy insertion --input data --query-limit 100").exits(1);
    limited.says("15/85").says("0/70").says("too many queries").says("replay:");
}

#[test]
fn an_input_plays_the_same_however_it_was_saved() {
    let desk = Desk::new();
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    desk.write("in put/å.in", "6 3\nbbacba\n");
    desk.write("in put/bom.in", "\u{feff}6 3\r\nbbacba\r\n");
    desk.write("in put/loose.in", "\n\n 6\t3 \n\n\tbbacba");
    desk.write("in put/powershell.in", utf16("\u{feff}6 3\r\nbbacba\r\n", u16::to_le_bytes));
    desk.write("in put/big-endian.in", utf16("\u{feff}6 3\nbbacba", u16::to_be_bytes));
    let ran = Ran::of(
        desk.command("play lcs --strategy insertion --transcript --json --input").arg("in put"),
    )
    .exits(0);
    let matches = ran.lines("match");
    assert_eq!(matches.len(), 5);
    assert!(
        matches
            .iter()
            .all(|line| line["transcript"].as_array().unwrap().last().unwrap() == ">! bbacba")
    );
}

#[test]
fn an_invalid_input_is_refused_before_any_match() {
    for (problem, text, complaint) in [
        ("lcs", "", "the input is empty"),
        ("lcs", "6 3\n", "ends too early, after line 1: the password is missing"),
        ("lcs", "6 3\nbbacb\n", "line 2, column 1: the password must have N=6 letters"),
        ("lcs", "6 3\nbbadba\n", "line 2, column 1: letter 4 is `d`"),
        ("lcs", "101 3\n", "line 1, column 1: N must be from 1 to 100"),
        ("lcs", "1 1\na\nb\n", "line 3, column 1: `b` is left over"),
        ("thowwar", "3\nTFF\n", "line"),
        ("ternary", "1\n2\n012 011\n", "line 3, column 5"),
        ("ternary", "1\n1000000\n", "the input ends too early"),
        ("ternary", "99999999999999999999\n", "line 1, column 1: the number of tests"),
    ] {
        let desk = Desk::new();
        desk.write("bad.in", text);
        let ran = desk
            .run(&format!("play {problem} --input bad.in"))
            .exits(2)
            .says("bad.in: ")
            .says(complaint);
        assert_eq!(ran.stdout, "");
    }
    Desk::new().run("play lcs --input /dev/zero").exits(2).says("over the limit of 256 MiB");
}

#[test]
fn an_unknown_name_gets_the_nearest_known_ones() {
    let desk = Desk::new();
    desk.write("typo/problem.toml", "format = 1\nid = \"typo\"\ntitel = \"T\"\n");
    for (arguments, nearest) in [
        ("play thowar", "thowwar"),
        ("play lcs --strategy insert", "insertion"),
        ("play lcs --oracle honset", "honest"),
        ("gen lcs --generator unifrom", "uniform"),
        ("gen lcs --param N=5", "n"),
        ("gen lcs --case group2/unifrom-1", "group2/uniform-1"),
        ("show ./typo", "title"),
    ] {
        desk.run(arguments).exits(2).says(&format!("Did you mean `{nearest}`?"));
    }
    desk.run("show ./typo").says("typo/problem.toml:3:1");
    desk.run("gen lcs --param n=101").exits(2).says("from 1 to 100");
}

#[test]
fn colour_follows_the_terminal_and_no_color() {
    let desk = Desk::new();
    let coloured = |env: &[(&str, &str)]| {
        Ran::of(desk.command("list").env_remove("NO_COLOR").envs(env.to_vec()))
            .stdout
            .contains('\x1b')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let desk = Desk::new();
    desk.run("gen lcs --seed 1").exits(0);
    for format in ["--json", "--transcript"] {
        let mut command = desk
            .command(&format!("play lcs --strategy insertion --cases 100000000 --seed 1 {format}"));
        let mut runner = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(runner.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = runner.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()),
            (Some(141), "")
        );
    }
}

#[test]
fn short_help_fits_a_screen() {
    for command in
        "play stress report list show new check export rebuild gen judge solve completions "
            .split(' ')
    {
        let help = Desk::new().run(&format!("{command} -h")).exits(0).stdout;
        assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 100), "{help}");
    }
    let help = |flag| Desk::new().run(&format!("play {flag}")).stdout;
    assert!(help("-h").contains("--interactor FILE") && !help("-h").contains("--shard"));
    assert!(help("--help").contains("--shard"));
}

#[test]
fn inputs_may_come_from_a_shells_pattern() {
    let desk = Desk::new();
    for name in ["t/1.in", "t/1.ans", "t/2.in", "u/3.in", "0.txt", "1.txt"] {
        desk.write(name, "1 1\na\n");
    }
    desk.write_executable("a.out", "#!/bin/sh\necho ! a");
    for (line, matches) in [
        ("play lcs --input t/* a.out", 2),
        ("play --input */*.in lcs a.out", 3),
        ("play lcs --input *.txt a.out", 2),
        ("play lcs a.out --input t/1.in --input u/*", 2),
    ] {
        let ran = support::Ran::of(&mut desk.shell(&format!("runner {line} --json"))).exits(0);
        assert_eq!(ran.verdicts(), vec!["AC"; matches], "{line}");
    }
}
