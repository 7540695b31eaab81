use super::*;

const LEGACY: &str = "validation: custom interactive\n";

#[test]
fn an_interactor_may_be_a_source_or_have_a_build_script() {
    let source = r#"#include <stdio.h>
#include "factor.h"
int main(int argc, char **argv) {
    int n, got;
    if (fscanf(fopen(argv[1], "r"), "%d", &n) != 1) return 1;
    printf("%d\n", n), fflush(stdout);
    return scanf("%d", &got) == 1 && got == FACTOR * n ? 42 : 43;
}"#;
    let desk = icpc(&format!("{MODERN}constants: {{k: {{value: 2}}}}"), "", &["secret/1"]);
    std::fs::remove_file(desk.path("p/output_validator/run")).unwrap();
    desk.write("p/output_validator/judge.c", source);
    desk.write("p/output_validator/factor.h", "#define FACTOR {{k}}\n");
    desk.run("play p double.sh").exits(0);
    let build = "cc -DFACTOR=3 -o judge judge.c\r\necho \"exec $PWD/judge \\\"\\$@\\\"\" > run\r\nchmod +x run\r\n";
    desk.write("p/output_validator/factor.h", "");
    desk.write("p/output_validator/build", build);
    assert_eq!(play(&desk, "read n; echo $((3 * n))").verdicts(), ["AC"]);
}

#[test]
fn files_as_windows_saves_them_play_the_same() {
    let desk = icpc(&format!("\u{feff}{}", MODERN.replace('\n', "\r\n")), KATTIS, &["secret/1"]);
    desk.write("p/data/secret/1.in", "\u{feff}21\r\n");
    desk.run("play p/problem.yaml double.sh").exits(0);
}

#[test]
fn flags_are_inherited_and_overridden() {
    let tell = r#"folder=$3; shift 3; echo "$*" > "${folder}judgemessage.txt""#;
    let messages = |desk: &Desk| -> Vec<_> {
        play(desk, "").lines("match").iter().map(|line| line["message"].clone()).collect()
    };
    let desk = icpc(&format!("{LEGACY}validator_flags: a b"), tell, &["sample/1", "secret/g/1"]);
    desk.write("p/.timelimit", "1\n");
    desk.write("p/data/secret/testdata.yaml", "output_validator_flags: c");
    assert_eq!(messages(&desk), ["a b", "a b c"]);

    let desk = icpc(MODERN, tell, &["secret/1", "secret/2"]);
    desk.write("p/data/secret/test_group.yaml", "output_validator_args: [x, 1]");
    desk.write("p/data/secret/2.yaml", "output_validator_args: [y]");
    assert_eq!(messages(&desk), ["x 1", "y"]);
}

#[test]
fn a_solver_gets_its_arguments_files_and_included_code() {
    let desk = icpc(MODERN, KATTIS, &["secret/1"]);
    desk.write("p/data/secret/1.yaml", "args: [given]");
    desk.write("p/data/secret/1.files/given", "2\n");
    assert_eq!(play(&desk, "cat $1").verdicts(), ["AC"]);

    desk.write(
        "p/include/c/driver.c",
        "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(1)); }",
    );
    desk.write("p/include/default/library.sh", "factor=2");
    desk.write("twice.c", "int twice(int n) { return 2 * n; }");
    desk.run("play p twice.c").exits(0);
    assert_eq!(play(&desk, ". ./library.sh; echo $factor").verdicts(), ["AC"]);
}

#[test]
fn the_languages_and_the_code_size_can_be_limited() {
    let desk = icpc(&format!("{MODERN}languages: [c]"), KATTIS, &["secret/1"]);
    assert_judged(&play(&desk, DOUBLE), "CE", "may not be solved in shell");
    desk.write("p/problem.yaml", MODERN.replace('}', ", code: 1}"));
    assert_judged(&play(&desk, &"#".repeat(1025)), "CE", "1 KiB");
}

#[test]
fn each_pass_has_a_new_input_the_old_feedback_and_a_solver_that_remembers_nothing() {
    let interactor = format!(
        "{KATTIS}printf \"$n \" >> $3judgemessage.txt; [ $n = 4 ] || echo $got > $3nextpass.in"
    );
    let yaml = MODERN.replace("interactive", "[interactive, multi-pass]");
    let desk = icpc(&yaml.replace('}', ", validation_passes: 3}"), &interactor, &["secret/1"]);
    assert_judged(
        &play(&desk, &format!("[ -e seen ] && exit 1; : > seen; {DOUBLE}")),
        "AC",
        "1 2 4",
    );
    assert_judged(&play(&desk, &doubles_below(2)), "WA", "pass 2: 0 is not twice 2");
    assert_judged(&play(&desk, "echo 2; exit 1"), "RTE", "code 1");
    desk.run("play p double.sh --transcript").says("---\n< 2\n");
    desk.write("p/problem.yaml", yaml);
    assert_judged(&play(&desk, DOUBLE), "JE", "asked for pass 3");
}

#[test]
fn a_time_limit_is_given_or_derived_once() {
    let desk = icpc(&MODERN.replace("time_limit: 1", "time_resolution: 7"), KATTIS, &["secret/1"]);
    desk.run("play p double.sh").exits(0).says("the time limit is 7 s").says(", 7 s,");
    assert_eq!(desk.run("play p double.sh").says(", 7 s,").stderr, "");
    desk.write("p/submissions/accepted/double.sh", "echo 0");
    desk.run("play p double.sh").exits(2).says("got WA").says("--time-limit");
    desk.run("play p double.sh --time-limit 3").exits(0).says(", 3 s,");
    desk.write("p/domjudge-problem.ini", "name='x'\ntimelimit='2.5'\n");
    desk.run("play p double.sh").exits(0).says(", 2.5 s,");
}

#[test]
fn a_users_own_input_and_a_built_in_strategy_can_face_a_package() {
    let desk = icpc(MODERN, KATTIS, &["secret/1"]);
    desk.write("mine/big.in", "500\n");
    desk.run("play p double.sh --input mine --transcript").exits(0).says("> 1000");

    let lcs = r#"echo 2 1; while read mark guess; do
        [ "$mark" = ! ] && { [ "$guess" = aa ] && exit 42; exit 43; }; echo ${#guess}; done; exit 43"#;
    let desk = icpc(&MODERN.replace(": 1", ": 20"), lcs, &["secret/1"]);
    Ran::of(desk.command("play p --").args([support::RUNNER, "solve", "lcs"])).exits(0);
}

#[test]
fn show_gives_the_statement_and_no_secret() {
    let desk = icpc(&format!("{LEGACY}name: Twice"), KATTIS, &["sample/1", "secret/1"]);
    desk.write("p/problem_statement/problem.de.tex", "Verdopple");
    desk.write("p/problem_statement/problem.en.tex", "Double \x1b[2J it");
    desk.write("p/data/sample/1.interaction", "<1\n>2\n");
    let ran = desk
        .run("show p")
        .exits(0)
        .says("# Twice")
        .says("Double")
        .says("> 2")
        .says("5 times the jury's");
    assert!(!ran.stdout.contains('\x1b'));
}

#[test]
fn a_multi_pass_package_need_not_be_interactive() {
    let yaml = super::MODERN.replace("interactive", "multi-pass");
    let validator = "read n < $1; read got; [ \"$got\" = $((2 * n)) ] || exit 43; [ $n -lt 10 ] && echo $((n + 10)) > $3nextpass.in; exit 42; ";
    let desk = super::icpc(&yaml, validator, &["secret/1"]);
    for (bound, code, words) in [(100, 0, "1/1 accepted"), (10, 1, "pass 2: rejected")] {
        desk.write("sol.sh", super::doubles_below(bound));
        desk.run("play p sol.sh").exits(code).says(words);
    }
}
