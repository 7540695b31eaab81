use querent_core::host::{Operation, Request, Status};
use querent_core::testing::{Played, Script, record};

use crate::model::{self, all_words, password_of};
use crate::{STRATEGIES, generate, queries};

fn final_password(played: &Played) -> &str {
    password_of(played.input.as_deref().expect("an adversary gives its final input"))
}

fn judge(input: &str, output: &str) -> Played {
    let request = Request {
        oracle: "adversary",
        input: input.as_bytes(),
        transcript: true,
        final_input: true,
        ..Request::new(Operation::Judge)
    };
    Script { incoming: output.as_bytes(), ..Script::default() }.call(&lcs::plugin(), &request)
}

/// Plays a match and checks it against the model. Returns its queries.
fn replayed(strategy: &str, input: &str) -> u64 {
    let played = record(&lcs::plugin(), "adversary", strategy, input);
    let (cost, password) = (played.accepted().queries, final_password(&played));
    assert!(model::fits(password, &played.transcript), "{}", played.transcript);
    assert!(played.transcript.ends_with(&format!(">! {password}\n")));
    assert_eq!(queries(strategy, played.input.as_ref().unwrap()), cost);
    cost
}

#[test]
fn every_reply_fits_the_final_password() {
    for (seed, (n, k)) in (0..).zip([(1, 1), (1, 26), (5, 1), (2, 2), (9, 4), (24, 2), (20, 9)]) {
        for strategy in STRATEGIES {
            replayed(strategy, &generate("uniform", n, k, seed));
        }
    }
}

#[test]
fn it_costs_more_than_random_passwords_do() {
    let random = |strategy| {
        (0..1000).map(move |seed| queries(strategy, &generate("uniform", 100, 26, seed)))
    };
    let start = generate("uniform", 100, 26, 0);
    assert!(replayed("insertion", &start) > random("insertion").max().unwrap());
    assert!(replayed("merge", &start) > random("merge").sum::<u64>().div_ceil(1000));
    // A mean for this one would take minutes, so the bar is the mean that the docs give.
    assert!(replayed("entropy", &start) > 154);
}

#[test]
fn no_guess_is_lucky() {
    for answer in all_words(4, 2) {
        let played = judge("4 2\nabba\n", &format!("? aaaa\n! {answer}\n"));
        assert_ne!(played.outcome.status, Status::Done, "{answer}");
        assert_ne!(final_password(&played), answer);
        assert!(model::fits(final_password(&played), &played.transcript));
    }
}

#[test]
fn the_same_input_gives_the_same_match() {
    let input = generate("uniform", 20, 5, 3);
    let play = || record(&lcs::plugin(), "adversary", "merge", &input);
    assert_eq!(play(), play());
}
