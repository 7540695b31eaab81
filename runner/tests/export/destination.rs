//! Nothing of the user's is lost.

use std::fs;

use super::{desk_with_guess, edit, files};

const EXPORT: &str = "export ./guess --format legacy --out deep/pkg";

#[test]
fn exporting_again_or_elsewhere_gives_the_same_files() {
    let (desk, other) = (desk_with_guess(), desk_with_guess());
    desk.run(EXPORT).exits(0);
    let first = files(&desk.path("deep/pkg"));
    desk.run(EXPORT).exits(0);
    other.run("export ./guess --format legacy --out pkg --jobs 1").exits(0);
    assert!(first == files(&desk.path("deep/pkg")) && first == files(&other.path("pkg")));
}

#[test]
fn a_folder_that_export_did_not_write_is_refused() {
    let desk = desk_with_guess();
    desk.write("deep/pkg/.notes", "mine");
    desk.run(EXPORT).exits(2).says("did not write");
    assert_eq!(files(&desk.path("deep/pkg")).len(), 1);
    desk.write("file", "mine");
    desk.run("export ./guess --format legacy --out file").exits(2);
    assert_eq!(desk.read("file"), "mine");
}

#[test]
fn another_problems_package_is_refused() {
    let desk = desk_with_guess();
    desk.run(EXPORT).exits(0);
    edit(&desk, "guess/problem.toml", "id = \"guess\"", "id = \"other\"");
    desk.run(EXPORT).exits(2).says("is the package of `guess`");
}

#[test]
fn an_update_removes_what_is_stale_and_restores_what_is_missing() {
    let desk = desk_with_guess();
    desk.run(EXPORT).exits(0);
    fs::remove_file(desk.path("deep/pkg/data/sample/1.in")).unwrap();
    edit(&desk, "guess/problem.toml", "\"edge\"", "\"tiny\"");
    for out in ["deep/pkg", "fresh"] {
        desk.run(&format!("export ./guess --format 2025-09 --out {out}")).exits(0);
    }
    assert!(files(&desk.path("deep/pkg")) == files(&desk.path("fresh")));
    assert!(!desk.path("deep/pkg/data/secret/edge").exists());
}

#[test]
fn edits_and_additions_stay_until_they_clash_and_then_nothing_is_written() {
    let desk = desk_with_guess();
    desk.run(EXPORT).exits(0);
    edit(&desk, "deep/pkg/problem.yaml", "limits:", "license: cc0\nlimits:");
    desk.write("deep/pkg/submissions/accepted/mine.py", "mine");
    edit(&desk, "guess/problem.toml", "60 41", "60 42");
    desk.run(EXPORT).exits(0).says("your edits stay in problem.yaml");
    assert!(desk.read("deep/pkg/problem.yaml").contains("cc0"));
    assert_eq!(desk.read("deep/pkg/submissions/accepted/mine.py"), "mine");
    assert_eq!(desk.read("deep/pkg/data/secret/large/b.in"), "60 42\n");

    desk.write("deep/pkg/data/secret/large/c.in", "5 5\n");
    desk.write("deep/pkg/data/secret/large/b.in", "7 7\n");
    let before = files(&desk.path("deep/pkg"));
    edit(&desk, "guess/problem.toml", "name = \"b\"", "name = \"c\"");
    let ran = desk.run(&format!("{EXPORT} --memory-limit 100")).exits(2);
    ran.says("data/secret/large/b.in, data/secret/large/c.in, problem.yaml");
    assert!(before == files(&desk.path("deep/pkg")));
}

#[test]
fn nothing_is_written_through_a_link_or_removed_outside() {
    let desk = desk_with_guess();
    desk.run(EXPORT).exits(0);
    fs::rename(desk.path("deep/pkg/data"), desk.path("moved")).unwrap();
    std::os::unix::fs::symlink(desk.path("moved"), desk.path("deep/pkg/data")).unwrap();
    edit(&desk, "deep/pkg/querent-export.json", "data/sample/1.in\"", "../../moved/sample/1.in\"");
    let before = files(&desk.path("moved"));
    edit(&desk, "guess/problem.toml", "60 41", "60 42");
    desk.run(EXPORT).exits(2).says("would lose your changes");
    assert!(before == files(&desk.path("moved")));
}

#[test]
fn a_failed_export_leaves_no_folder() {
    let desk = desk_with_guess();
    edit(&desk, "guess/problem.toml", "60 41", "60 61");
    desk.run(EXPORT).exits(2).says("large/b").says("the number must be in 1..60");
    assert!(!desk.path("deep").exists());
}
