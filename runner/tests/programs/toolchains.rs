//! Compilers as people have them, and builds that are never stale.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::{Desk, Ran, installed};
use crate::{PLAY, RIGHT_C};

const RIGHT_JAVA: &str =
    "class A { public static void main(String[] a) { System.out.println(\"! bbacba\"); } }";

fn real(tool: &str) -> String {
    Ran::of(&mut Desk::new().shell(&format!("readlink -f $(command -v {tool})")))
        .stdout
        .trim()
        .into()
}

#[test]
fn a_compiler_with_no_static_libraries_links_dynamically() {
    let desk = Desk::new();
    let refusal = "case \" $* \" in *' -static '*) echo 'cannot find -lc' >&2; exit 1;; esac";
    desk.write_executable("bin/gcc", &format!("#!/bin/sh\n{refusal}\nexec {} \"$@\"", real("cc")));
    desk.write("typo.c", "int main(void) { return oops; }");
    for solver in ["first.c", "second.c"] {
        desk.write(solver, RIGHT_C);
        let ran =
            Ran::of(&mut desk.shell(&format!("PATH=$PWD/bin:$PATH runner {PLAY} {solver} typo.c")));
        assert_eq!(ran.says("oops").verdicts(), ["AC", "CE"]);
    }
}

#[test]
fn java_is_found_behind_a_shim() {
    if !installed("javac") {
        return;
    }
    let desk = Desk::new();
    // A shim works only with the user's environment and files.
    for tool in ["java", "javac"] {
        desk.write(&format!(".manager/{tool}"), real(tool));
        desk.write_executable(
            &format!("shims/{tool}"),
            &format!("#!/bin/sh\nexec $(cat $MANAGER/{tool}) \"$@\""),
        );
    }
    desk.write("a.java", RIGHT_JAVA);
    Ran::of(
        &mut desk
            .shell(&format!("MANAGER=$PWD/.manager PATH=$PWD/shims:$PATH runner {PLAY} a.java")),
    )
    .exits(0);
}

#[test]
fn java_starts_in_the_class_that_has_a_main_of_any_kind() {
    if !installed("javac") {
        return;
    }
    let desk = Desk::new();
    desk.write(
        "1 a.java",
        format!("class Main {{ int main; void f(String[] a) {{ }} }} {RIGHT_JAVA}"),
    );
    desk.write("latin.java", [b"// caf\xe9\n", RIGHT_JAVA.as_bytes()].concat());
    let mut play = desk.command(PLAY);
    play.args(["1 a.java", "latin.java"]);
    let version = Ran::of(&mut desk.shell("javac -version 2>&1")).stdout;
    if version.split([' ', '.', '\n', '-']).nth(1).unwrap().parse::<u32>().unwrap() >= 25 {
        let main = "void main() { IO.println(\"! bbacba\"); }";
        desk.write("final.java", format!("public class Aid {{ }} {main}"));
        desk.write("my-sol.java", format!("class Aid {{ }} class Sol {{ {main} }}"));
        play.args(["final.java", "my-sol.java"]);
    }
    Ran::of(&mut play).exits(0);
}

#[test]
fn the_cache_may_be_anywhere() {
    let desk = Desk::new();
    let mut solvers = vec!["sol.c"];
    desk.write("sol.c", RIGHT_C);
    desk.write("package.json", r#"{"type": "module"}"#);
    desk.write("go.work", "junk");
    desk.write("go.mod", "junk");
    for (tool, name, text) in [
        ("javac", "a.java", RIGHT_JAVA),
        ("node", "js/sol.js", "require('fs').writeSync(1, '! bbacba')"),
        (
            "go",
            "go/sol.go",
            "package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"! bbacba\") }",
        ),
    ] {
        desk.write(name, text);
        solvers.extend(installed(tool).then_some(name));
    }
    for cache in ["Åsa och bo".as_bytes(), b"a:b\\c'\xff{main}"] {
        let cache = desk.path("").join(OsStr::from_bytes(cache));
        Ran::of(desk.command(PLAY).args(&solvers).env("XDG_CACHE_HOME", cache)).exits(0);
    }
}

#[test]
fn a_build_is_stale_when_any_file_that_the_compiler_read_has_changed() {
    for options in ["--allow lib", "--unconfined"] {
        let desk = Desk::new();
        let lib = desk.path("lib").display().to_string();
        desk.write("c.toml", format!("[c]\ncompile = ['{{tool}}', '-I{lib}/a', '-I{lib}/b', '-o', 'solver', '{{sources}}']"));
        desk.write(
            "src/sol.c",
            "#include <stdio.h>\n#include <key.h>\nint main(void) { puts(KEY); }",
        );
        desk.write(
            "src/sol.rs",
            format!("fn main() {{ println!(\"! {{}}\", include_str!(\"{lib}/key\")); }}"),
        );
        desk.write("lib/a/other.h", "");
        let play = |folder: &str, key: &str| {
            desk.write(&format!("lib/{folder}/key.h"), format!("#define KEY \"! {key}\""));
            desk.write("lib/key", key);
            desk.run(&format!("{PLAY} src/sol.c src/sol.rs --languages c.toml {options}"))
                .verdicts()
        };
        assert_eq!(play("b", "bbacba"), ["AC"; 2]);
        assert_eq!(play("b", "aaaaaa"), ["WA"; 2]);
        // A header that is found sooner hides the one that was read.
        assert_eq!(play("a", "bbacba"), ["AC"; 2]);
    }
}

#[test]
fn a_build_that_read_a_file_is_not_used_once_that_is_a_secret() {
    let desk = Desk::new();
    let rival = desk.write("class/ada.c", RIGHT_C);
    desk.write("own/copycat.c", format!("#include {rival:?}\n"));
    assert_eq!(desk.run(&format!("{PLAY} own/copycat.c --allow class")).verdicts(), ["AC"]);
    assert_eq!(
        desk.run(&format!("{PLAY} own/copycat.c class/ada.c --allow class")).verdicts(),
        ["CE", "AC"]
    );
}
