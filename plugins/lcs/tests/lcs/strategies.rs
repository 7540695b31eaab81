use querent_core::host::Status;
use querent_core::testing::{record, solve};

use crate::model::{self, all_words};
use crate::{GENERATORS, STRATEGIES, generate, input, queries};

#[test]
fn every_strategy_finds_every_small_password() {
    for (longest, k) in [(6, 1), (8, 2), (6, 3), (4, 4), (2, 7)] {
        for password in (1..=longest).flat_map(|n| all_words(n, k)) {
            for strategy in STRATEGIES {
                let bound = k * (password.len() + 1);
                assert!(queries(strategy, &input(k, &password)) <= bound as u64, "{password}");
            }
        }
    }
}

#[test]
fn the_replies_leave_only_the_answer() {
    let words = all_words(6, 3);
    for (password, strategy) in words.iter().step_by(23).zip(STRATEGIES.iter().cycle()) {
        let transcript = record(&lcs::plugin(), "honest", strategy, &input(3, password)).transcript;
        let fitting: Vec<_> = words.iter().filter(|word| model::fits(word, &transcript)).collect();
        assert_eq!(fitting, [password], "{strategy}");
    }
}

#[test]
fn merge_and_insertion_keep_their_bounds_on_every_shape() {
    for (seed, generator) in (0..).zip(GENERATORS.repeat(20)) {
        let input = generate(generator, 100, 26, seed);
        assert!(queries("merge", &input) <= 476, "{input}");
        assert!(queries("insertion", &input) <= 26 * 101, "{input}");
    }
}

/// A change that alters these should be measured on a few hundred passwords.
#[test]
fn query_counts_are_as_recorded() {
    let recorded = [
        ("uniform", 100, 26, [161, 443, 1061]),
        ("balanced", 100, 26, [154, 458, 1143]),
        ("skewed", 100, 26, [103, 258, 380]),
        ("sorted", 100, 26, [125, 353, 123]),
        ("periodic", 100, 26, [138, 376, 718]),
        ("one-letter", 100, 26, [7, 15, 26]),
        ("runs", 100, 2, [22, 94, 95]),
        ("uniform", 50, 2, [18, 49, 50]),
        ("uniform", 30, 3, [17, 46, 51]),
    ];
    let measured = recorded.map(|(generator, n, k, _)| {
        let input = generate(generator, n, k, 1);
        (generator, n, k, STRATEGIES.map(|strategy| queries(strategy, &input)))
    });
    assert_eq!(measured, recorded);
}

/// Wrong leaves outnumber the right one here, and no annealed query rules them out.
#[test]
fn entropy_does_not_stall_on_long_runs() {
    let runs = [("a", 4), ("b", 9), ("a", 44), ("b", 24), ("a", 5), ("b", 13), ("a", 1)];
    let input = input(2, &runs.map(|(letter, count)| letter.repeat(count)).concat());
    assert!(queries("entropy", &input) < queries("merge", &input));
}

#[test]
fn a_lying_judge_causes_no_panic_and_no_endless_match() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (seed, strategy) in (0..150).zip(STRATEGIES.iter().cycle()) {
        let input = generate("uniform", rng.i64(1..=16), rng.i64(1..=8), seed);
        let honest = record(&lcs::plugin(), "honest", strategy, &input).transcript;
        let mut said: Vec<_> = honest.lines().filter_map(|line| line.strip_prefix('<')).collect();
        said.truncate(rng.usize(1..=said.len()));
        let lies = ["0", "1", "2", "3", "5", "8", "16", "256", "18446744073709551615"];
        let kinds = rng.usize(1..=lies.len());
        said.extend((0..700).map(|_| lies[rng.usize(..kinds)]));

        let played = solve(&lcs::plugin(), strategy, &said.join("\n"));
        assert!(!played.outcome.message.contains("panicked"), "{}", played.outcome.message);
        assert!(played.written.lines().count() <= 667, "{}", played.transcript);
    }
}

#[test]
fn impossible_counts_are_reported() {
    for strategy in STRATEGIES {
        let outcome = solve(&lcs::plugin(), strategy, "4 3\n9\n9\n9\n9\n").outcome;
        assert_ne!(outcome.status, Status::Done);
        assert!(outcome.message.contains("counts"), "{}", outcome.message);
    }
}
