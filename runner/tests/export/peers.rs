//! The field's own tools accept the packages.

use super::desk_with_guess;
use super::support::{Desk, Ran, installed};

fn desk_with_submissions() -> Desk {
    let desk = desk_with_guess();
    desk.write("guess/statement.de.md", "# Rate mal\n\nFinde \\(x\\).");
    desk.write("guess/statement.md", "Find $x$.");
    desk.write("guess/submissions/wa/silent.c", "int main(void) { return 0; }");
    desk
}

#[test]
fn verifyproblem_accepts_a_scored_legacy_package() {
    if !installed("verifyproblem") {
        return;
    }
    let desk = desk_with_submissions();
    desk.run("export ./guess --format legacy --out pkg").exits(0);
    let arguments = "pkg -p config validators data submissions".split(' ');
    let ran = Ran::of(desk.program("verifyproblem").args(arguments)).exits(0);
    // `scan` asks 15 queries in the small group, and 30 * (6/15)^0.7 is 15.8.
    ran.says("AC(69.50)").says("scan.c (C) OK: AC (15)").says("0 errors, 1 warning");
}

#[test]
fn bt_runs_a_pass_fail_package() {
    if !(installed("bt") && installed("pypy3")) {
        return;
    }
    let desk = desk_with_submissions();
    desk.run("export ./guess --format 2025-09 --pass-fail --out pkg").exits(0);
    let mut bt = desk.program("bt");
    bt.args(["run", "--no-bar"]).current_dir(desk.path("pkg")).env("TMPDIR", desk.path(""));
    Ran::of(&mut bt).exits(0).says("rejected/scan.c");
}

#[test]
fn both_accept_a_problem_that_is_made_of_programs() {
    if !["verifyproblem", "bt", "pypy3", "g++"].into_iter().all(installed) {
        return;
    }
    for language in ["python", "cpp"] {
        let desk = Desk::new();
        desk.run(&format!("new guess --language {language}")).exits(0);
        desk.write("guess/submissions/wa/silent.c", "int main(void) { return 0; }");
        desk.run("export ./guess --format 2025-09 --pass-fail --out pkg").exits(0);
        let mut bt = desk.shell("cd pkg && bt run --no-bar");
        Ran::of(bt.env("TMPDIR", desk.path(""))).exits(0).says("halve.c").says("silent.c");
        if language == "python" {
            desk.run("export ./guess --format legacy --out old").exits(0);
            let ran = Ran::of(&mut desk.shell("verifyproblem old -p config data submissions"));
            assert!(!ran.exits(0).says("AC (100)").stdout.contains("does not end with"));
        }
    }
}
