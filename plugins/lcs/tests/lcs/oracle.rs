use querent_core::host::Status;
use querent_core::testing::judge;

use crate::model::{self, password_of};
use crate::{GENERATORS, generate};

#[test]
fn replies_agree_with_the_textbook_table() {
    for (seed, generator) in (0..).zip(GENERATORS.repeat(4)) {
        let k = [2, 5, 26][seed as usize % 3];
        let input = generate(generator, 100, k, seed);
        let guess = |n| format!("? {}\n", password_of(&generate("uniform", n, k, n as u64)));
        let guesses = [1, 2, 30, 63, 64, 65, 100].map(guess).concat();
        let played = judge(&lcs::plugin(), &input, format!("{guesses}! {}\n", password_of(&input)));
        assert_eq!(played.accepted().queries, 7);
        assert!(model::fits(password_of(&input), &played.transcript), "{}", played.transcript);
    }
}

#[test]
fn each_broken_rule_is_explained() {
    for (output, explanation) in [
        ("? abcabca\n", "1 to N=6 letters, not 7"),
        ("? abd\n", "letter 3 is"),
        ("! bbacb\n", "N=6 letters, not 5"),
        ("! bbacbb\n", "letter 6 differs"),
    ] {
        let outcome = judge(&lcs::plugin(), "6 3\nbbacba\n", output).outcome;
        assert_ne!(outcome.status, Status::Done);
        assert!(outcome.message.contains(explanation), "{}", outcome.message);
    }
}
