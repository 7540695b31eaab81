//! Generators and validators that are programs.

use super::{Ran, assert_ends, desk, only_match, run};

#[test]
fn a_seed_gives_what_it_gives_by_hand() {
    let desk = desk();
    let by_hand = Ran::of(desk.program("python3").args(["gen.py", "5"])).exits(0);
    assert_eq!(run(&desk, "gen --generator gen.py --seed 5").exits(0).stdout, by_hand.stdout);
    desk.write("gen.py", "import random\nprint(random.random())\n");
    let [one, again, other] = [1, 1, 2]
        .map(|seed| run(&desk, &format!("gen --generator gen.py --seed {seed}")).exits(0).stdout);
    assert!(one == again && one != other);
}

#[test]
fn placeholders_fill_arguments_with_no_shell_and_sweeps_work() {
    let desk = desk();
    desk.write("echo.py", "import sys\nprint(sys.argv[1:])\n");
    let ran =
        run(&desk, r#"gen --generator 'echo.py --n={n} "$(id); {seed}" *' --param n=4 --seed 9"#);
    assert_eq!(ran.stdout, "['--n=4', '$(id); 9', '*']\n");
    desk.write("n.sh", "echo $1\n");
    let ran = run(
        &desk,
        "play --interactor judge.py --generator 'n.sh {n}' --param n=699..700 --cases 1 small.sh --json",
    );
    assert_eq!(ran.verdicts(), ["AC", "WA"]);
    assert_eq!(desk.replayed(&ran.lines("match")[1]), ["WA"]);
    run(&desk, "gen --generator 'n.sh {n}'").exits(2).says("--param n=1..100");
}

#[test]
fn a_broken_generator_is_named_and_is_never_the_solvers_fault() {
    let desk = desk();
    for (script, words) in [
        ("echo oops >&2; exit 1", "oops"),
        ("true", "printed nothing"),
        ("od -N8 /dev/urandom", "two different inputs"),
    ] {
        desk.write("bad.sh", script);
        run(&desk, "play --interactor judge.py --generator bad.sh right.sh")
            .exits(2)
            .says("the generator `bad.sh`")
            .says(words);
    }
    desk.write("bad.sh", "echo oops >&2; exit 1");
    run(&desk, "stress --interactor judge.py --generator bad.sh right.sh")
        .exits(2)
        .says("the generator `bad.sh`")
        .says("oops");
}

#[test]
fn a_validator_refuses_files_and_generated_inputs() {
    let desk = desk();
    desk.write("valid.py", "assert int(input()) < 0, 'too large'\n");
    run(&desk, "play --interactor judge.py --validator valid.py --input 1.in right.sh")
        .exits(2)
        .says("too large");
    let ran = run(
        &desk,
        "play --interactor judge.py --validator valid.py --generator gen.py --cases 1 right.sh --json",
    );
    assert_ends(&only_match(&ran), "JE", "made an invalid input");
}

#[test]
fn a_plugin_takes_a_program_as_its_generator() {
    let desk = desk();
    desk.write("lcs.in", run(&desk, "gen lcs --param n=4 --seed 1").stdout);
    desk.write("lcs.py", format!("print({:?})\n", desk.read("lcs.in")));
    assert_eq!(
        run(&desk, "play lcs --strategy insertion --generator lcs.py --cases 2 --json").verdicts(),
        ["AC", "AC"]
    );
}

#[test]
fn a_solver_cannot_read_the_generator() {
    let desk = desk();
    desk.write("sol.sh", format!("cat {} >/dev/null || exit 9\n", desk.path("gen.py").display()));
    assert_ends(
        &only_match(&run(
            &desk,
            "play --interactor judge.py --generator gen.py --cases 1 sol.sh --json",
        )),
        "RTE",
        "code 9",
    );
}
