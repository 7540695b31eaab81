//! Replays each parser's cases, whole and damaged. A case that fuzzing finds goes into `cases/`.

#[path = "../support/mod.rs"]
mod support;
mod targets;

use std::fs;
use std::path::Path;

use querent_runner::model::Stream;

const DAMAGED_COPIES: usize = 60;

fn replay(name: &str, target: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/parsers/cases").join(name);
    let cases = querent_runner::base::files::entries(&folder).unwrap();
    assert!(!cases.is_empty());
    for path in cases {
        let (case, mut draws) = (fs::read(&path).unwrap(), Stream::new(0));
        println!("{}", path.display());
        target(&case);
        for _ in 0..DAMAGED_COPIES {
            let mut place = || draws.draw(case.len() as u64 - 1) as usize;
            let (cut, from, length) = (place(), place(), place() % 8);
            let rest = case.get(cut + place() % 8..).unwrap_or_default();
            target(&[&case[..cut], &case[from..case.len().min(from + length)], rest].concat());
        }
    }
}

#[test]
fn inputs_are_tidied_or_refused() {
    replay("input", targets::input);
}

#[test]
fn a_solvers_output_is_judged_however_it_is_split() {
    replay("protocol", targets::protocol);
}

#[test]
fn manifests_are_usable_or_refused() {
    replay("manifest", targets::manifest);
}

#[test]
fn ranges_keep_their_bounds() {
    replay("range", targets::range);
}

#[test]
fn statements_become_balanced_latex() {
    replay("statement", targets::statement);
}

#[test]
fn packages_are_usable_or_refused() {
    replay("package", targets::package);
}

#[test]
fn dialogues_are_the_same_with_crlf() {
    replay("dialogue", targets::dialogue);
}

#[test]
fn names_in_a_download_are_split_or_left() {
    replay("download", targets::download);
}

/// Through the executable, because a report goes to stdout.
#[test]
fn stored_runs_are_reported_or_refused() {
    replay("stored_run", |data| {
        let folder = targets::unpack(data);
        let ran = support::Ran::of(support::Desk::new().command("report").arg(folder.path()));
        assert!(matches!(ran.code, Some(0..=2)), "{ran:?}");
    });
}
