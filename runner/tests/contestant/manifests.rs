//! Manifests that name programs.

use super::{Desk, Ran, run};

#[test]
fn a_new_problem_in_python_or_cpp_works_with_every_command() {
    for (language, ending) in [("python", "py"), ("cpp", "cpp")] {
        let desk = Desk::new();
        run(&desk, &format!("new guess --language {language}")).exits(0);
        desk.fix_seed("guess");
        let code = ["judge", "gen", "validator"]
            .map(|name| desk.read(&format!("guess/{name}.{ending}")))
            .concat();
        assert!(code.lines().filter(|line| !line.is_empty()).count() < 40);
        desk.write("linear.sh", "read n; x=1; while echo \"? $x\"; read r; [ $r = 0 ]; do x=$((x + 1)); done; echo \"! $x\"\n");
        run(&desk, "list").exits(0).says("guess");
        run(&desk, "show guess").exits(0).says("uniform").says("Guess the Number");
        run(&desk, "play guess guess/submissions").exits(0).says("100");
        run(&desk, "gen guess --param n=1").exits(0).says("1 1\n");
        desk.run_with_stdin("judge guess --input guess/samples/1.in", "? 5\n! 6\n")
            .exits(0)
            .says("AC: 1 query");
        run(&desk, "stress guess linear.sh --seed 1 --tries 200")
            .exits(1)
            .says("\n11 11\n")
            .says("too many queries");
        run(&desk, "check guess --mutations 40").exits(0);

        run(&desk, "export guess --format 2025-09 --out package").exits(0);
        assert_eq!(
            desk.read(&format!("package/output_validator/judge.{ending}")),
            desk.read(&format!("guess/judge.{ending}"))
        );
        desk.write("wrong.sh", "read n; echo '! 0'\n");
        let verdicts = |problem: &str| {
            run(&desk, &format!("play {problem} guess/submissions/accepted/halve.c linear.sh wrong.sh --json --input big.in")).verdicts()
        };
        desk.write("big.in", "1000 11\n");
        desk.write("big.ans", "");
        assert_eq!([verdicts("guess"), verdicts("./package")], [["AC", "WA", "WA"]; 2]);
        let played = run(&desk, "play ./package package/submissions/accepted --json").exits(0);
        assert_eq!(played.lines("summary")[0]["score"], 100.0);
        Ran::of(desk.command("check ./package").env("CARGO", "/nowhere")).exits(0);
    }
}

#[test]
fn a_faulty_manifest_of_programs_is_explained() {
    let desk = Desk::new();
    run(&desk, "new guess --language python").exits(0);
    let manifest = desk.read("guess/problem.toml");
    for (old, new, words) in [
        ("judge.py", "judje.py", "judje.py"),
        ("{n}", "{m}", "`m`"),
        ("judge.py", "judge.py {inptu}", "input"),
        ("validator =", "checker =", "only a testlib interactor"),
    ] {
        desk.write("guess/problem.toml", manifest.replace(old, new));
        run(&desk, "gen ./guess").exits(2).says("problem.toml").says(words);
    }
}

#[test]
fn a_group_meets_its_own_oracle_unless_another_is_asked_for() {
    let desk = Desk::new();
    run(&desk, "new guess --language python").exits(0);
    desk.write("guess/stern.sh", "echo 8; read query; exit 1\n");
    let manifest = desk
        .read("guess/problem.toml")
        .replace("[generators]", "stern = { program = 'stern.sh' }\n[generators]");
    desk.write(
        "guess/problem.toml",
        manifest.replace("points = 100", "points = 100\noracle = 'stern'"),
    );
    let play = "play guess guess/submissions/accepted --case sample --case all/only --json";
    assert_eq!(run(&desk, play).verdicts(), ["AC", "WA"]);
    assert_eq!(run(&desk, &format!("{play} --oracle honest")).verdicts(), ["AC", "AC"]);
}
