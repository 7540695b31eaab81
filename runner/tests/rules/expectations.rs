use querent_runner::model::Verdict::{self, *};
use querent_runner::model::{Expectation, Next, Performance, Played, ScoreTree, Submission};

fn submission(folder: &str) -> Submission {
    Submission {
        expectations: vec![Expectation::of_folder(folder).unwrap()],
        ..Submission::default()
    }
}

fn is_met(submission: &Submission, verdicts: &[Verdict]) -> bool {
    let played =
        |&verdict| ("case", Played { score: f64::from(verdict == Ac), ..Played::new(verdict, "") });
    let (scoring, matches) = (&ScoreTree::default(), verdicts.iter().map(played).collect());
    submission.unmet(&Performance { scoring, matches, grades: Default::default() }).is_none()
}

fn all_triples() -> impl Iterator<Item = [Verdict; 3]> {
    (0..9 * 9 * 9)
        .map(|number| [number % 9, number / 9 % 9, number / 81].map(|at| Verdict::ALL[at]))
}

#[test]
fn a_folder_wants_some_of_its_own_failures_and_no_other() {
    let folders: [(&str, &[Verdict]); 6] = [
        ("accepted", &[]),
        ("wrong_answer", &[Wa, Ole]),
        ("time_limit_exceeded", &[Tle, Idle, Ole]),
        ("run_time_error", &[Rte, Mle, Ole]),
        ("rejected", &[Wa, Tle, Mle, Ole, Rte, Idle]),
        ("CE", &[Ce]),
    ];
    for (folder, own) in folders {
        for verdicts in all_triples() {
            let failures: Vec<_> = verdicts.iter().filter(|&&verdict| verdict != Ac).collect();
            let naive =
                failures.iter().all(|it| own.contains(it)) && failures.is_empty() == own.is_empty();
            assert_eq!(is_met(&submission(folder), &verdicts), naive, "{folder} {verdicts:?}");
        }
    }
}

#[test]
fn stopping_early_never_passes_what_playing_on_would_fail() {
    for submission in ["accepted", "wrong_answer", "rejected", "partially_accepted"].map(submission)
    {
        for verdicts in all_triples() {
            let ends = |&verdict: &Verdict| {
                submission.after(&ScoreTree::default(), "case", verdict) == Next::Nothing
            };
            let played = &verdicts[..verdicts.iter().position(ends).map_or(3, |at| at + 1)];
            assert_eq!(is_met(&submission, played), is_met(&submission, &verdicts), "{verdicts:?}");
        }
    }
}

#[test]
fn the_folder_that_a_failure_is_exported_to_expects_it() {
    for verdict in Verdict::ALL {
        let folder = Expectation::folder_for(&[verdict]);
        assert_eq!(folder.is_some(), [Wa, Tle, Idle, Rte].contains(&verdict), "{verdict}");
        assert!(folder.is_none_or(|folder| is_met(&submission(folder), &[Ac, verdict])));
    }
}
