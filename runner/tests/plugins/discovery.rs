//! Finding problems, and reading their manifests.

use std::fs;

use crate::support::{Desk, RUNNER, Ran};
use crate::{HALVE, MANIFEST, guess, run_without_rust};

fn titled(title: &str) -> String {
    MANIFEST.replace("\"Guess\"", &format!("{title:?}"))
}

#[test]
fn the_first_place_wins_and_list_shows_what_it_hides() {
    let desk = Desk::new();
    let places = ["given/a", "env/b", ".data/querent/problems/e", "bin/problems/f", "problems/c"];
    for place in &places {
        desk.write(&format!("{place}/problem.toml"), titled(place));
    }
    // Copied by another process: a file that we had open for writing might not be executable yet.
    Ran::of(desk.program("cp").args([RUNNER, "bin/runner"])).exits(0);
    let run = |arguments: &[&str]| {
        let mut command = desk.program(desk.path("bin/runner"));
        Ran::of(command.args(arguments).args(["--problems", "given"]).env("RUNNER_PROBLEMS", "env"))
    };
    let mut listed = run(&["list", "--json"]).exits(0).lines("problem");
    listed.retain(|line| line["id"] == "guess");
    assert_eq!(Vec::from_iter(listed.iter().map(|line| line["title"].as_str().unwrap())), places);
    assert!(listed[0]["hidden_by"].is_null());
    assert!(listed[1..].iter().all(|line| line["hidden_by"] == "given/a"));
    run(&["show", "guess"]).exits(0).says("# given/a").says("write ./problems/c");
    for place in places {
        assert!(run(&["show", "guess"]).exits(0).stdout.starts_with(&format!("# {place}\n")));
        fs::remove_dir_all(desk.path(place)).unwrap();
    }
}

#[test]
fn a_folder_here_hides_no_other_problem() {
    for folder in ["lcs", "problems", "problems/mine", "plugins/mine", "."] {
        let desk = Desk::new();
        desk.write(
            &format!("{folder}/problem.toml"),
            titled("Bob's").replace("\"guess\"", "\"lcs\""),
        );
        let shown = Ran::of(desk.command("show lcs").env_remove("RUNNER_PROBLEMS"));
        shown.exits(0).says("Crack the Password").says("for the folder here");
        desk.run(&format!("show ./{folder}")).says("# Bob's");
    }
}

#[test]
fn an_id_never_leads_into_the_solvers_nor_to_one_of_two_folders() {
    let desk = guess(&[]);
    desk.write("ada.c", HALVE);
    desk.write("alice/problem.toml", titled("Alice's"));
    desk.run("show guess").exits(0).says("# Guess");
    for command in ["play", "stress"] {
        desk.run(&format!("{command} guess .")).exits(2).says("write ./guess");
    }
    desk.write("problems/problem.toml", titled("Bob's"));
    desk.run("play guess ada.c").exits(2).says("./problems or ./guess");
    desk.run("play guess ada.c problems --json").says("problems was not played").says("\"AC\"");
    let lines = desk.run("play ./guess . --json").lines("summary");
    assert!(lines.iter().all(|line| line["solver"] != "./guess"), "{lines:?}");
}

#[test]
fn a_manifest_and_a_library_play_with_no_toolchain_and_a_second_manifest_reuses_it() {
    let desk = guess(&[]);
    let hard = MANIFEST
        .replace("\"guess\"", "\"hard\"")
        .replace("[plugin]", "[plugin]\nlibrary = '../../guess/libfaulty.so'")
        .replace("queries = 12", "queries = 3")
        .replace("n = 12", "n = 8")
        .replace("n = 13", "n = 32")
        .replace("n = 14", "n = 64");
    desk.write("problems/hard/problem.toml", hard);
    assert_eq!(run_without_rust(&desk, "play guess --json").exits(0).verdicts(), ["AC"; 3]);
    assert_eq!(run_without_rust(&desk, "play hard --json").verdicts(), ["AC", "WA", "WA"]);
    Ran::of(desk.command("play guess").current_dir(desk.path("guess"))).exits(0);
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let desk = guess(&[]);
    let seen = || [desk.run("show guess").exits(0).stdout, desk.run("list --json").stdout];
    let clean = seen();
    let windows = format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let loose = MANIFEST.replace(" = ", "\t=\t").replace('\n', " \n\n");
    for bytes in [windows.as_bytes(), &utf16, loose.trim_end().as_bytes()] {
        desk.write("guess/problem.toml", bytes);
        assert_eq!(seen(), clean);
    }
}

#[test]
fn each_flaw_in_a_manifest_has_its_line_and_column() {
    let desk = Desk::new();
    let first_case = "{ generator = \"sound\", params = { n = 12 } }";
    for (old, new, error) in [
        ("format = 1", "format = 2", "1:10: this runner reads format 1"),
        ("\"Guess\"", "Guess", "3:9: "),
        ("memory", "memroy", "11:1: unknown key `memroy`\n  Did you mean `memory`?"),
        ("queries = 12", "queries = -1", "9:11: a number of queries"),
        ("\"guess\"", "\"../up\"", "2:1: the name `../up`"),
        ("\"faulty\"", "\"\"", "6:1: the name ``"),
        ("time = 0.2", "time = 0", "10:1: the time limit"),
        ("memory = 32", "memory = 0", "11:1: the memory"),
        ("memory = 32", "memory = 32\noutput = 0", "12:1: the memory and output"),
        ("min = 1,", "min = 101,", "14:1: parameter `n` needs"),
        ("sound = \"oracle\"", "", "16:2: [oracles] must name"),
        ("sound = \"strategy\"", "\"\" = ''", "20:1: a name must not be empty"),
        ("\"generator\"", "{ about = '', params = ['n', 'm'] }", "23:38: unknown parameter `m`"),
        ("\"all\"", "\"All\"", "26:1: the name `All`"),
        ("\"all\"", "\"all\"\npoints = -1", "27:1: group `all` needs points"),
        ("\"all\"", "\"all\"\nparams = { n = 0 }", "27:12: parameter n must be from 1 to 100"),
        ("\"all\"", "\"all\"\nparams.m = 1", "27:8: unknown parameter `m`"),
        ("[[group]]", "[[group]]\nname = 'none'\ncases = []\n[[group]]", "27:1: a group needs"),
        ("},\n]\n", "},\n]\n[[group]]\nname = 'all'\ncases = []", "33:1: two groups are named"),
        ("n = 13", "n = 101", "29:39: parameter n must be from 1 to 100, not 101"),
        (first_case, "{ generator = 'sond' }", "28:7: unknown generator `sond`"),
        (first_case, "{ generator = 'sound', count = 0 }", "28:28: `count` must be"),
        (first_case, "{ name = 'a' }", "28:5: a case has either"),
        (first_case, "{ name = 'a/b', text = '' }", "28:7: a case's name"),
        (first_case, "{ name = 'a', text = '' }, { name = 'a', text = '' }", "28:34: two cases"),
    ] {
        assert!(MANIFEST.contains(old), "{old}");
        desk.write("guess/problem.toml", MANIFEST.replace(old, new));
        desk.run("show guess").exits(2).says(&format!("guess/problem.toml:{error}"));
    }
}

#[test]
fn a_broken_manifest_hides_no_other_problem_and_is_not_passed_over() {
    let desk = guess(&[]);
    desk.write("problems/draft/problem.toml", "format = 1\nid = 'lcs'\ntitle = ");
    desk.run("list").exits(0).says("problems/draft/problem.toml:3:").says("Guess").says("ternary");
    desk.run("play guess").exits(0);
    let shown = Ran::of(&mut desk.command("show lcs --problems problems"));
    shown.exits(2).says("problems/draft/problem.toml:3:");
}
