use super::*;

fn desk(interactor: &str) -> Desk {
    icpc(MODERN, interactor, &["secret/1"])
}

#[test]
fn a_rejection_that_only_a_death_would_cause_hides_nothing() {
    let desk = desk(KATTIS);
    assert_judged(&play(&desk, "exit 0"), "WA", "no reply");
    assert_judged(&play(&desk, "exit 3"), "RTE", "code 3");
    assert_judged(&play(&desk, "printf 7; kill -SEGV $$"), "RTE", "SIGSEGV");
    assert_judged(&play(&desk, "echo 2; exit 3"), "RTE", "code 3");
    assert_judged(&play(&desk, "read a; read b"), "IDLE", "wait for each other");
    desk.write("spin.sh", "exec >&-; while :; do :; done");
    assert_judged(&desk.run("play p spin.sh --json --time-limit 0.1"), "TLE", "CPU");
    desk.write("flood.sh", "echo 2; yes");
    assert_judged(&desk.run("play p flood.sh --json --output-limit 1"), "OLE", "1 MiB");
}

#[test]
fn a_race_between_a_rejection_and_a_crash_has_one_result() {
    let names: Vec<_> = (0..40).map(|number| format!("secret/{number}")).collect();
    let desk = icpc(MODERN, KATTIS, &names.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(play(&desk, "echo 0; kill -KILL $$").verdicts(), ["WA"; 40]);
    assert_eq!(play(&desk, "printf 0; kill -KILL $$").verdicts(), ["RTE"; 40]);
}

#[test]
fn a_slow_interactor_still_has_its_say_and_costs_the_solver_nothing() {
    let desk = desk(&format!("sleep 1.3\n{KATTIS}"));
    desk.write("crash.sh", "echo 0; exit 1");
    assert_eq!(
        desk.run("play p double.sh crash.sh --json --time-limit 0.1").verdicts(),
        ["AC", "WA"]
    );
}

#[test]
fn endless_queries_to_a_slow_interactor_are_the_solvers_fault() {
    let slow = "while read query; do sleep 0.05; echo no; done; exit 43";
    let desk = icpc(&MODERN.replace("1}", "0.5, validation_time: 1}"), slow, &["secret/1"]);
    assert_judged(
        &play(&desk, "while echo ask; do read reply; done"),
        "TLE",
        "kept the interactor",
    );
    assert_judged(&play(&desk, "yes | head -c 1000000"), "TLE", "kept the interactor");
    assert_judged(&play(&desk, "yes | head -c 1000000; exit 3"), "RTE", "code 3");
}

#[test]
fn a_flood_is_the_solvers_fault_however_the_interactor_reads() {
    // It takes much of its input at once, and then answers for a long time.
    let buffered =
        "while some=$(head -n 2000); do for query in $some; do sleep 0.02; echo no; done; done";
    let busy = "while read query; do for i in $(seq 3000); do :; done; echo no; done";
    let yaml = MODERN.replace("1}", "0.5, validation_time: 2}");
    let desk = icpc(&yaml, buffered, &["secret/1"]);
    assert_judged(&play(&desk, "yes"), "TLE", "kept the interactor");
    assert_judged(&play(&desk, "yes | head -n 2000; exec sleep 100"), "TLE", "kept the interactor");
    let desk = icpc(&yaml, busy, &["secret/1"]);
    assert_judged(
        &play(&desk, "while echo ask; do read reply; done"),
        "TLE",
        "kept the interactor",
    );
}

#[test]
fn an_interactor_that_chatters_or_dawdles_by_itself_never_makes_a_solver_fail() {
    let yaml = MODERN.replace("1}", "0.1, validation_time: 1}");
    let chatty = icpc(&yaml, "while sleep 0.02; do echo tick; done", &["secret/1"]);
    assert_judged(&play(&chatty, "echo ask; cat > /dev/null"), "JE", "hung");
    let slow =
        icpc(&yaml, "for i in 1 2 3 4; do read query; sleep 0.6; echo no; done", &["secret/1"]);
    assert_judged(&play(&slow, "for i in 1 2 3 4; do echo ask; read reply; done"), "AC", "");
}

#[test]
fn neither_side_blocks_on_a_write() {
    let desk = desk("yes | head -c 300000; [ $(wc -c) = 300000 ] || exit 43");
    assert_judged(&play(&desk, "yes | head -c 300000; head -c 300000 > /dev/null"), "AC", "");
}

#[test]
fn a_solver_sees_the_end_of_the_interactors_output() {
    let desk = desk("echo 1; exec >&-; cat > /dev/null");
    assert_judged(&play(&desk, "cat"), "AC", "");
}

#[test]
fn an_interactor_that_fails_is_the_judges_error() {
    let failures = [
        ("echo oops >&2; exit 0", "exited with code 0, which is no verdict\noops"),
        ("kill -ABRT $$", "SIGABRT"),
        ("sleep 100", "hung"),
        ("while :; do :; done", "of CPU time"),
        ("echo x > $3nextpass.in", "asked for pass 2"),
    ];
    for (interactor, words) in failures {
        let desk = icpc(&MODERN.replace('}', ", validation_time: 0.2}"), interactor, &["secret/1"]);
        assert_judged(&play(&desk, DOUBLE).exits(2), "JE the interactor", words);
    }
}

#[test]
fn a_transcript_has_both_sides_and_queries_are_not_counted() {
    let line =
        desk(KATTIS).run("play p double.sh --json --transcript").exits(0).lines("match").remove(0);
    assert_eq!(line["transcript"], serde_json::json!(["<1", ">2"]));
    assert!(line["queries"].is_null());
}

#[test]
fn judge_puts_the_interactor_on_stdin_and_stdout() {
    let desk = icpc(MODERN, KATTIS, &["sample/1", "secret/1"]);
    assert_eq!(desk.run_with_stdin("judge p", "2\n").exits(0).says("AC").stdout, "1\n");
    desk.run_with_stdin("judge p --case secret/1", "2\n").exits(1).says("2 is not twice 2");
    desk.run_with_stdin("judge p", "").exits(1).says("no reply");
}

#[test]
fn a_solver_reads_no_part_of_the_package_or_the_feedback() {
    let desk =
        desk(r#"echo secret > "$3note"; echo "$1 $3note"; read got; [ "$got" = none ] || exit 43"#);
    let spy = format!(
        "read paths; for path in $paths {}; do cat $path && exit; done; echo none",
        desk.path("p/data/secret/1.in").display()
    );
    desk.write("spy.sh", spy);
    let temporary = std::env::temp_dir();
    Ran::of(desk.command("play p spy.sh --allow").arg(&temporary)).exits(0);
    desk.run("play p spy.sh --unconfined").exits(1);

    desk.write("p/submissions/accepted/jury.h", "int main(void) { return 0; }");
    desk.write("thief.c", "#include \"p/submissions/accepted/jury.h\"\n");
    assert_eq!(desk.run("play p thief.c --json").verdicts(), ["CE"]);
}

#[test]
fn a_packages_programs_are_confined_and_leave_nothing() {
    let desk = desk(KATTIS);
    let (mark, private) = (desk.path("p/mark"), desk.write("private", "x"));
    let pry = format!("echo > {0}; cat {1} && exit 9", mark.display(), private.display());
    desk.write("p/output_validator/run", format!("{pry}\n{KATTIS}exit 42"));
    desk.write("p/output_validator/build", format!("{pry}\nexit 0"));
    std::fs::create_dir(desk.path("tmp")).unwrap();
    Ran::of(desk.command("play p double.sh").env("TMPDIR", desk.path("tmp"))).exits(0);
    assert!(!mark.exists());
    assert_eq!(std::fs::read_dir(desk.path("tmp")).unwrap().count(), 0);
    desk.run("play p double.sh --unconfined").exits(2).says("`build` exited with code 9");
}
