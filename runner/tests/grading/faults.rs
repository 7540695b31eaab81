//! Torn files, full disks, wrong folders and misbehaving solvers.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{Desk, RUNNER, Ran};
use crate::{SMALL, class, each, edit, journal, results};

const PLAY: &str = "play lcs --strategy insertion --param n=5 --cases 40 --seed 1 --json";

#[test]
fn a_torn_last_line_costs_only_its_own_match() {
    let desk = Desk::new();
    let whole = desk.run(&format!("{PLAY} --out run")).exits(0);
    let stored = desk.read("run/records.jsonl");
    let last = stored.lines().last().unwrap().len();
    for (cut, left) in [(1, 40), (2, 39), (last / 2, 39), (last - 3, 39), (last + 1, 39)] {
        desk.write("run/records.jsonl", &stored[..stored.len() - cut]);
        assert_eq!(
            desk.run("report run --json").exits(i32::from(left < 40)).verdicts().len(),
            left
        );
        let resumed = desk.run(&format!("{PLAY} --out run")).says(&format!("{left} of 40"));
        assert_eq!(results(&resumed), results(&whole));
        assert_eq!(journal(&desk, "run").len(), 40);
    }
}

#[test]
fn a_damaged_line_is_named_and_played_again() {
    let desk = Desk::new();
    let whole = desk.run(&format!("{PLAY} --out run"));
    edit(&desk, "run/records.jsonl", |text| {
        let text = text.replacen("\"verdict\":\"AC\"", "\"verdict\":", 1);
        format!("\0\0\0\n{}\n{text}", "x".repeat(5 << 20))
    });
    let report =
        desk.run("report run --json").exits(1).says("3 damaged lines of run/records.jsonl");
    assert_eq!(report.verdicts().len(), 39);
    assert_eq!(results(&desk.run(&format!("{PLAY} --out run"))), results(&whole));
    assert_eq!(results(&desk.run("report run --json").exits(0)), results(&whole));
}

#[test]
fn a_full_disk_loses_no_match_that_was_shown() {
    let desk = Desk::new();
    let whole = desk.run(PLAY).exits(0);
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let limited = format!("trap '' XFSZ; ulimit -f 12; exec \"$0\" {PLAY} --out run");
    let cut_short = Ran::of(desk.program("sh").args(["-c", &limited, RUNNER]));
    let cut_short = cut_short.exits(2).says("cannot write run/records.jsonl");
    assert!((1..40).contains(&cut_short.verdicts().len()));
    let report = desk.run("report run --json").exits(1).says("unfinished runs: run");
    assert_eq!(report.lines("match"), cut_short.lines("match"));

    let resumed = desk.run(&format!("{PLAY} --out run")).exits(0);
    assert!(resumed.stdout.starts_with(&cut_short.stdout));
    assert_eq!((results(&resumed), journal(&desk, "run").len()), (results(&whole), 40));
}

#[test]
fn a_folder_in_use_refuses_a_second_run_and_can_be_reported() {
    let desk = Desk::new();
    let endless =
        format!("play lcs --strategy insertion {SMALL} --cases 4000000000 --out run --json");
    // It stalls once the pipe that nobody reads is full.
    let mut first =
        desk.command(&endless).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while fs::metadata(desk.path("run/records.jsonl")).map_or(0, |file| file.len()) < 1000 {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    let described = desk.read("run/run.json");
    let (second, report) =
        (desk.run(&format!("{PLAY} --out run")), desk.run("report run --html r.html"));
    first.kill().unwrap();
    first.wait().unwrap();
    second.exits(2).says("another run is writing to it");
    report.exits(1).says("of the run's 4000000000 matches").says("unfinished runs: run");
    assert_eq!(desk.read("run/run.json"), described);
}

#[test]
fn a_folder_that_holds_something_else_is_left_untouched() {
    let desk = Desk::new();
    desk.run("play thowwar --case sample --out other").exits(0);
    desk.run(&format!("{PLAY} --shard 1/2 --out shard")).exits(0);
    desk.write("thesis/draft.txt", "mine");
    desk.write("checkout/.git/HEAD", "mine");
    desk.write("log/records.jsonl", "{}\n");
    desk.write("config/run.json", "{\"kind\": \"marathon\", \"format\": 1}");
    desk.write("future/run.json", "{\"kind\": \"querent run\", \"format\": 2}");
    let everything = || {
        let entries =
            walkdir::WalkDir::new(desk.path("")).sort_by_file_name().into_iter().flatten();
        Vec::from_iter(entries.map(|entry| (fs::read(entry.path()).ok(), entry.into_path())))
    };
    let before = everything();
    for (folder, complaint) in [
        ("thesis", "such as draft.txt"),
        ("thesis/draft.txt", "is not a folder"),
        ("checkout", "such as .git"),
        ("log", "such as records.jsonl"),
        ("config", "does not describe a stored run"),
        ("future", "Update the runner"),
        ("other", "another problem, thowwar"),
        ("shard --shard 2/2", "holds shard 1/2"),
    ] {
        desk.run(&format!("{PLAY} --out {folder}")).exits(2).says(complaint);
    }
    desk.run("report thesis").exits(2).says("holds no stored run");
    desk.run("report future").exits(2).says("Update the runner");
    desk.run("report absent").exits(2).says("cannot read absent");
    desk.run("report other --csv other/records.jsonl").exits(2).says("part of a stored run");
    assert!(everything() == before);
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_any_match() {
    let desk = Desk::new();
    desk.write("taken/file", "");
    for option in ["--html taken", "--csv taken/file/grades.csv", "--baseline insert"] {
        assert_eq!(desk.run(&format!("{PLAY} {option}")).exits(2).stdout, "");
    }
}

#[test]
fn a_solver_that_hangs_floods_or_does_not_compile_costs_only_its_own_matches() {
    let desk = class(&["class/floods", "class/hangs", "class/right"]);
    desk.write("class/broken.c", "int main(void) { retrun 0; }\n");
    let limits = "--time-limit 0.3 --output-limit 1";
    let ran =
        desk.run(&format!("play lcs class {SMALL} --cases 2 {limits} --out run --json")).exits(1);
    assert_eq!(ran.verdicts(), ["CE", "CE", "OLE", "OLE", "TLE", "TLE", "AC", "AC"]);
    assert!(desk.read("run/records.jsonl").len() < 50_000);
}

#[test]
fn stored_transcripts_are_bounded_in_length_and_in_number() {
    let desk = Desk::new();
    let play = "play lcs --strategy insertion --cases 30 --seed 1 --query-limit 200 --transcript";
    let shown = desk.run(&format!("{play} --json --out run")).exits(1).lines("match");
    let length = |line: &serde_json::Value| line["transcript"].as_array().map_or(0, Vec::len);
    assert!(shown.iter().all(|line| length(line) > 400));
    let stored = journal(&desk, "run");
    assert_eq!(Vec::from_iter(stored.iter().map(length)), [&[111; 25][..], &[0; 5]].concat());
    assert_eq!(stored[0]["transcript"][110], shown[0]["transcript"][length(&shown[0]) - 1]);
}

#[test]
fn text_in_an_edited_run_stays_text_in_the_terminal_and_the_gradebook() {
    let desk = class(&["hostile", "right"]);
    desk.run(&format!("play lcs hostile right {SMALL} --cases 1 --out run")).exits(1);
    let raw = r"\u001b[2J\u202e\r";
    edit(&desk, "run/run.json", |text| {
        let text = text.replace("\"hostile\"", &format!("\"=cmd|x{raw}\""));
        let text = text.replace("\"right\"", r#"" @SUM(1,\"2\");-3""#);
        text.replace("Crack", raw).replace("uniform", &format!("+{raw}"))
    });
    edit(&desk, "run/records.jsonl", |text| {
        text.replace("</script>", raw)
            .replace("\"message\":\"", &format!("\"message\":\"\\t-{raw}"))
    });
    let ran = desk.run("report run --csv grades.csv --transcript").exits(1).says(r"=cmd|x\x1b[2J");
    for text in [ran.stdout, desk.read("grades.csv")] {
        assert!(!text.contains(['\x1b', '\u{202e}', '\r', '\t']), "{text}");
    }
    let rows = crate::standings::gradebook(&desk, "grades.csv");
    assert_eq!(each(&rows, "solver"), [r"'=cmd|x\x1b[2J\u{202e}\r", "' @SUM(1,\"2\");'-3"]);
    assert!(each(&rows, "first_failure")[0].starts_with("'+"));
    assert!(each(&rows, "message")[0].contains(";'=1+1"));
}
