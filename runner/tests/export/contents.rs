//! What a package holds.

use std::fs;

use super::support::{Desk, RUNNER, Ran};
use super::{HALVE_IN_C, desk_with_guess, edit, names};

#[test]
fn a_manifest_and_a_library_are_enough() {
    let desk = desk_with_guess();
    desk.run("export ./guess --format 2025-09 --out pkg").exits(0).says("no statement.md");
    let data = "sample/1.ans sample/1.ans.download sample/1.in sample/1.in.download \
        sample/1.interaction secret/edge/least.ans secret/edge/least.in \
        secret/edge/test_group.yaml secret/large/a.ans secret/large/a.in secret/large/b.ans \
        secret/large/b.in secret/large/test_group.yaml secret/small/last.ans secret/small/last.in \
        secret/small/odd_name_1.ans secret/small/odd_name_1.in secret/small/test_group.yaml \
        secret/test_group.yaml";
    assert_eq!(names(&desk.path("pkg/data")).join(" "), data);
    assert_eq!(desk.read("pkg/data/secret/small/odd_name_1.in"), "9 4\n");
    assert_eq!(desk.read("pkg/data/sample/1.interaction"), "<4\n>? 2\n<0\n>? 3\n<1\n>! 3\n");
    assert!(desk.read("pkg/data/secret/large/test_group.yaml").contains("max_score: 70\n"));
    let yaml = desk.read("pkg/problem.yaml");
    for line in [r#"name: "Guess: 100% \"fair\"""#, "time_limit: 1.5", "time_resolution: 1.5"] {
        assert!(yaml.contains(line), "{yaml}");
    }
}

#[test]
fn an_installed_runner_exports_its_bundled_problems_with_no_toolchain() {
    let desk = Desk::new();
    // Another thread's child could inherit a file that we write ourselves, and keep it from being run.
    Ran::of(desk.program("cp").args([RUNNER, "runner"])).exits(0);
    let mut runner = desk.program(desk.path("runner"));
    runner.env_remove("RUNNER_PROBLEMS").env_remove("CARGO").env("PATH", "");
    Ran::of(runner.args("export thowwar --format legacy --out pkg".split(' '))).exits(0);
    assert!(desk.read("pkg/problem_statement/problem.en.tex").contains(r"3 $\le$ n $\le$ 400"));
    assert_eq!(desk.read("pkg/data/secret/edge/tfm.in"), "3\nTFM\n");
    super::programs::compile(&desk, "pkg/input_validators/validator/validator.c", "-O0");
    let input = fs::File::open(desk.path("pkg/data/secret/large/rare-last.in")).unwrap();
    Ran::of(desk.program("./validator").stdin(input)).exits(42);
}

#[test]
fn each_submission_goes_where_its_format_expects_it() {
    let desk = desk_with_guess();
    let own = |path: &str, text: &str| desk.write(&format!("guess/submissions/{path}"), text);
    own("AC/my sol.c", "\u{feff}#include \"halve.h\"\r\n");
    own("AC/halve.h", HALVE_IN_C);
    own("WA/one.c", "#include <stdio.h>\nint main(void) { puts(\"! 1\"); }");
    own("RTE/abort.c", "int main(void) { return 3; }");
    own("CE/broken.c", "int main(");
    let exported = |options: &str| {
        let ran = desk.run(&format!("export ./guess --out pkg --format {options}")).exits(0);
        ran.says("submissions/CE/broken.c is left out: it does not compile");
        names(&desk.path("pkg/submissions")).join(" ")
    };
    let mine = "accepted/my_sol/halve.h accepted/my_sol/my_sol.c";
    assert_eq!(
        exported("legacy"),
        format!("{mine} partially_accepted/one.c run_time_error/abort.c")
    );
    assert_eq!(desk.read("pkg/submissions/accepted/my_sol/my_sol.c"), "#include \"halve.h\"\n");
    assert_eq!(
        exported("legacy --pass-fail"),
        format!("{mine} run_time_error/abort.c wrong_answer/one.c")
    );
    assert!(!desk.read("pkg/problem.yaml").contains("code:"));

    // With no accepted program of its own, it needs the strategies however large they are.
    fs::remove_dir_all(desk.path("guess/submissions/AC")).unwrap();
    assert_eq!(
        exported("legacy"),
        "accepted/halve.c partially_accepted/one.c partially_accepted/random.c partially_accepted/scan.c run_time_error/abort.c"
    );
    assert_eq!(
        exported("2025-09"),
        "accepted/halve.c accepted/random.c rejected/scan.c run_time_error/abort.c submissions.yaml wrong_answer/one.c"
    );
    assert!(desk.read("pkg/problem.yaml").contains("code:"));
    assert_eq!(exported("2025-09 --no-strategies"), "run_time_error/abort.c wrong_answer/one.c");
}

#[test]
fn the_statement_takes_its_images_and_promises_no_score_without_scores() {
    let desk = desk_with_guess();
    desk.write("guess/statement.md", "# Guess\r\n\r\n![](<art/a b.PNG>)\r\n\r\n## Scoring\r\n");
    desk.write("guess/art/a b.PNG", b"\x89PNG\r\n");
    desk.run("export ./guess --format legacy --pass-fail --out pkg").exits(0);
    assert_eq!(
        desk.read("pkg/problem_statement/problem.en.tex"),
        "\\problemname{Guess: 100\\% \"fair\"}\n%% plainproblemname: Guess: 100% \"fair\"\n\n\
         \\includegraphics[width=0.6\\textwidth]{a_b.png}\n"
    );
    assert_eq!(fs::read(desk.path("pkg/problem_statement/a_b.png")).unwrap(), b"\x89PNG\r\n");

    desk.write("private.png", "mine");
    edit(&desk, "guess/statement.md", "art/a b.PNG", "../private.png");
    desk.run("export ./guess --format legacy --out pkg").exits(2).says("cannot show the image");
}

#[test]
fn a_problem_with_no_secret_case_is_refused() {
    let desk = desk_with_guess();
    let manifest = desk.read("guess/problem.toml");
    desk.write("guess/problem.toml", manifest.split("[[group]]").next().unwrap());
    desk.run("export ./guess --format legacy --out pkg").exits(2).says("Add a [[group]]");
}
