use std::io::Write;

use super::*;

/// It passes the solver's reply on to the checker.
const INTERACTOR: &str = r#"read n < "$1"; echo "$n"
read got || { echo "wrong output format Unexpected end of file" >&2; exit 2; }
echo "$got" > "$2""#;
const CHECKER: &str = r#"cmp -s "$2" "$3" || { echo "wrong answer it differs" >&2; exit 1; }"#;
const GENERATED: &str = r#"<test method="manual"/><test method="generated" cmd="add 1 '0 + 1'"/>"#;

pub fn xml(judging: &str, tests: &str, groups: &str) -> String {
    let source = |name: &str| format!(r#"<source path="{name}.sh" type="shell"/>"#);
    let [add, checker, interactor, main] =
        ["files/add", "files/check", "files/interactor", "solutions/main"].map(source);
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?>
<problem short-name="twice"><names><name language="english" value="Twice"/></names>
<judging input-file="" output-file="" {judging}><testset name="tests">
  <time-limit>1500</time-limit><memory-limit>268435456</memory-limit>
  <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
  <tests>{tests}</tests><groups>{groups}</groups>
</testset></judging>
<files><executables><executable>{add}</executable></executables></files>
<assets><checker type="testlib">{checker}</checker><interactor>{interactor}</interactor>
<solutions><solution tag="main">{main}</solution></solutions></assets></problem>"#
    )
}

fn files(xml: &str) -> [(&str, &str); 6] {
    [
        ("problem.xml", xml),
        ("files/add.sh", "echo $(($1 + $2)); echo $1 > first; echo $2 > second"),
        ("files/check.sh", CHECKER),
        ("files/interactor.sh", INTERACTOR),
        ("solutions/main.sh", DOUBLE),
        ("tests/01", "1\r\n"),
    ]
}

pub fn polygon(xml: &str) -> Desk {
    let desk = Desk::new();
    files(xml).iter().for_each(|(name, text)| drop(desk.write(&format!("p/{name}"), text)));
    desk
}

/// A text that starts with `->` is a link's target.
pub fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for (name, text) in files {
        match text.strip_prefix("->") {
            Some(target) => zip.add_symlink(*name, target, options).unwrap(),
            None => zip
                .start_file(*name, options)
                .map(|()| zip.write_all(text.as_bytes()).unwrap())
                .unwrap(),
        }
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn missing_tests_and_answers_are_made_and_the_checker_has_the_last_word() {
    let desk = polygon(&xml("", GENERATED, ""));
    assert_eq!(play(&desk, DOUBLE).verdicts(), ["AC", "AC"]);
    play(&desk, "echo 2").exits(1).says("wrong answer it differs");
    assert_judged(&play(&desk, ""), "WA", "Unexpected end");
    assert_judged(&play(&desk, "echo 0; exit 1"), "RTE", "code 1");
    assert_eq!(std::fs::read_dir(desk.path("p/tests")).unwrap().count(), 1);
    desk.run("check p").exits(0).says("1 program given the expected verdict");
    desk.write("p/files/add.sh", "echo broken >&2; exit 1");
    play(&desk, DOUBLE).exits(2).says("for tests/02").says("broken");
}

#[test]
fn one_generator_may_write_several_tests() {
    let test = |file| format!(r#"<test method="generated" cmd="add 5 6" from-file="{file}"/>"#);
    let desk = polygon(&xml(
        "",
        &format!(r#"<test method="manual"/>{}{}"#, test("first"), test("second")),
        "",
    ));
    assert_eq!(play(&desk, &doubles_below(6)).verdicts(), ["AC", "AC", "WA"]);
    assert_eq!(desk.run("gen p --case tests/03").stdout, "6\n");
}

#[test]
fn a_zip_plays_like_its_folder_and_stays_hidden() {
    let desk = Desk::new();
    desk.write("twice-1$linux.zip", zip(&files(&xml("", GENERATED, ""))));
    desk.run("show twice-1$linux.zip").exits(0).says("# Twice").says("1.5 s, 256 MiB");
    let cache = env!("CARGO_TARGET_TMPDIR");
    desk.write("spy.sh", format!("ls {cache}/cache/querent/builds >&2 && exit 1; {DOUBLE}"));
    Ran::of(desk.command("play twice-1$linux.zip spy.sh --allow").arg(cache)).exits(0);
}

#[test]
fn groups_follow_their_policies_and_dependencies() {
    let test = |n, group| {
        format!(r#"<test method="generated" cmd="add 0 {n}" group="{group}" points="10.0"/>"#)
    };
    let tests = [test(1, "a"), test(2, "a"), test(3, "b"), test(4, "b"), test(5, "c")].concat();
    let groups = r#"<group name="a" points-policy="complete-group"/><group name="b" points-policy="each-test"/>
        <group name="c" points-policy="each-test"><dependencies><dependency group="a"/></dependencies></group>"#;
    let desk = polygon(&xml("", &tests, groups));
    assert_eq!(score(&desk, DOUBLE), 50.0);
    assert_eq!(score(&desk, "read n; [ $n = 3 ] || echo $((2 * n))"), 40.0);
    assert_eq!(score(&desk, "read n; [ $n = 2 ] || echo $((2 * n))"), 20.0);
    desk.write("p/files/check.sh", "echo points 5 half >&2; exit 7");
    assert_eq!(score(&desk, DOUBLE), 10.0 + 10.0);
    desk.write(
        "p/problem.xml",
        xml(r#"treat-points-from-checker-as-percent="true""#, &tests, groups),
    );
    assert_eq!(score(&desk, DOUBLE), 1.0 + 1.0);
}

#[test]
fn a_checker_that_fails_is_the_judges_error() {
    let desk = polygon(&xml("", GENERATED, ""));
    for (checker, words) in
        [("echo FAIL no >&2; exit 3", "FAIL no"), ("echo 'partially correct (0)' >&2", "_pc()")]
    {
        desk.write("p/files/check.sh", checker);
        assert_judged(&play(&desk, DOUBLE), "JE the checker", words);
    }
}

#[test]
fn a_second_run_starts_from_the_interactors_output() {
    let once = xml(r#"run-count="2""#, GENERATED, "");
    let twice = once.replace("</interactor>", "<runs><run>1</run><run>2</run></runs></interactor>");
    for (xml, silence) in [(once, "wrong answer"), (twice, "Unexpected end")] {
        let desk = polygon(&xml);
        desk.write(
            "p/files/check.sh",
            r#"[ "$(cat $2)" = $((4 * $(cat $1))) ] || { echo wrong answer >&2; exit 1; }"#,
        );
        assert_eq!(play(&desk, DOUBLE).verdicts(), ["AC", "AC"]);
        assert_judged(&play(&desk, "read n; [ $n = 2 ] || echo 2"), "WA pass 2", silence);
        assert_judged(&play(&desk, "read n; echo $((2 * n)); [ $n = 1 ]"), "RTE pass 2", "code 1");
    }
}
