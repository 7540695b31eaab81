//! The oracle against a naive model, and the strategy against the oracle.

use querent_core::host::{Operation, Request, Status};
use querent_core::testing::{Script, generate, judge, play, record, solve, validate};
use ternary::plugin;

const BIJECTIONS: [&str; 6] = ["012", "021", "102", "120", "201", "210"];
const GENERATORS: [&str; 6] = ["uniform", "equal", "skewed", "sorted", "periodic", "constant"];

/// Every sequence of `length` of the items.
fn sequences<'a>(items: &[&'a str], length: u32) -> Vec<Vec<&'a str>> {
    let base = items.len();
    let sequence = |code| (0..length).map(|place| items[code / base.pow(place) % base]).collect();
    (0..base.pow(length)).map(sequence).collect()
}

fn input(key: &[&str]) -> String {
    format!("1\n{}\n{}\n", key.len(), key.join(" "))
}

/// The statement's formulas, on whole numbers.
mod model {
    pub fn encrypt(key: &[&str], number: u128) -> String {
        let digit = |i: usize| &key[i][(number / 3_u128.pow(i as u32) % 3) as usize..][..1];
        (0..key.len()).rev().map(digit).collect()
    }

    pub fn add(key: &[&str], a: &str, b: &str) -> String {
        let decrypt = |number: &str| {
            let digits = number.chars().zip(key.iter().rev());
            digits.fold(0, |value, (digit, f)| 3 * value + f.find(digit).unwrap() as u128)
        };
        let sum = decrypt(a) + decrypt(b);
        format!("{}{}", sum / 3_u128.pow(key.len() as u32), encrypt(key, sum))
    }
}

fn assert_sum_agrees(key: &[&str], a: &str, b: &str) {
    let written = judge(&plugin(), &input(key), format!("? {a} {b}\n")).written;
    assert_eq!(written.lines().last().unwrap(), model::add(key, a, b), "{key:?}: {a} + {b}");
}

#[test]
fn the_oracle_agrees_with_the_model_on_every_sum_of_up_to_two_digits() {
    for n in 1..=2 {
        let numbers = sequences(&["0", "1", "2"], n);
        for key in sequences(&BIJECTIONS, n) {
            for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
                assert_sum_agrees(&key, &a.concat(), &b.concat());
            }
        }
    }
}

#[test]
fn the_oracle_agrees_with_the_model_on_random_sums() {
    for seed in 0..1000 {
        let text = generate(&plugin(), "uniform", &[("t", 1), ("n", 1 + seed % 70)], seed as u64);
        let key: Vec<_> = text.split_whitespace().skip(2).collect();
        let number = |salt: u128| model::encrypt(&key, (seed as u128 + salt).wrapping_pow(41));
        assert_sum_agrees(&key, &number(7), &number(1009));
    }
}

#[test]
fn the_worked_examples_of_the_statement_hold() {
    let key = ["021", "120", "210"];
    let zero = model::encrypt(&key, 0);
    for (plain, cipher) in [("120", "100"), ("201", "012")] {
        assert_eq!(model::encrypt(&key, u128::from_str_radix(plain, 3).unwrap()), cipher);
        assert_sum_agrees(&key, cipher, &zero);
    }
}

#[test]
fn the_strategy_finds_every_key_of_up_to_six_digits() {
    for key in (1..=6).flat_map(|n| sequences(&BIJECTIONS, n)) {
        assert_eq!(play(&plugin(), "carries", &input(&key)).accepted().queries, 2, "{key:?}");
    }
}

#[test]
fn the_strategy_wins_on_every_shape_and_at_the_largest_sizes() {
    let sizes = [(1, 1), (50, 200), (10_000, 1), (10_000, 1_000_000), (1, 1_000_000)];
    for generator in GENERATORS {
        for (seed, (t, n)) in (0..).zip(sizes) {
            let text = generate(&plugin(), generator, &[("t", t), ("n", n)], seed);
            assert_eq!(play(&plugin(), "carries", &text).accepted().queries, 2);
        }
    }
}

#[test]
fn uniform_gives_every_input_with_two_tests_and_a_longest_of_two_digits() {
    let text = |seed| generate(&plugin(), "uniform", &[("t", 2), ("n", 2)], seed);
    let inputs: std::collections::HashSet<_> = (0..40_000).map(text).collect();
    assert_eq!(inputs.len(), 36 * 36 + 2 * 36 * 6);
}

#[test]
fn the_dialogue_is_the_same_with_typed_values_and_with_text() {
    let text = generate(&plugin(), "uniform", &[("t", 20), ("n", 30)], 1);
    let transcript = record(&plugin(), "honest", "carries", &text).transcript;
    let said = |mark| -> String {
        transcript.split_inclusive('\n').filter_map(|line| line.strip_prefix(mark)).collect()
    };
    assert_eq!(judge(&plugin(), &text, said('>')).transcript, transcript);
    assert_eq!(solve(&plugin(), "carries", &said('<')).transcript, transcript);
}

#[test]
fn an_answer_reads_the_same_however_it_is_spaced_and_split() {
    let key = BIJECTIONS.repeat(5);
    let text = input(&key);
    let request = Request { input: text.as_bytes(), ..Request::new(Operation::Judge) };
    for gap in [" ", "  ", "\t", "\r\n"] {
        for (split, chunk) in (1..key.len()).zip((0..12).cycle()) {
            let answer = format!("! {}{gap}{}", key[..split].join(" "), key[split..].join(" "));
            let status = |output: String| {
                let script = Script { incoming: output.as_bytes(), chunk, ..Script::default() };
                script.call(&plugin(), &request).outcome.status
            };
            assert_eq!(status(format!("{answer}{gap}")), Status::Done);
            assert_eq!(status(format!("{answer} 012 012 ")), Status::Surplus);
            assert_eq!(status(format!("{answer}0 ")), Status::Rejected);
        }
    }
}

#[test]
fn invalid_inputs_are_refused_with_their_place_and_rule() {
    let too_many_tests = format!("10001\n{}", "1 012\n".repeat(10_001));
    let too_many_digits = format!("2\n1 012\n1000000\n{}", "012 ".repeat(1_000_000));
    for (text, message) in [
        ("0", "the number of tests must be from 1"),
        ("1\n0", "line 2, column 1: n must be from 1 to 1000000"),
        ("1\n2\n012 011", "line 3, column 5: a bijection must be 012, 021"),
        ("1\n5\n012 021 102 122 201", "line 3, column 13: a bijection must be"),
        ("1\n1\n013", "not `013`"),
        ("1\n1\n0120", "not `0120`"),
        ("1\n1000000\n012", "ends too early, after line 3: a bijection is missing"),
        ("2000000000\n1\n012", "ends too early"),
        ("1\n1\n012 021", "`021` is left over"),
        (&too_many_tests, "T must be at most 10000, not 10001"),
        (&too_many_digits, "the sum of n must be at most 1000000, not 1000001"),
    ] {
        let refusal = validate(&plugin(), text).unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn invalid_queries_and_wrong_answers_are_rejected_with_the_reason() {
    for (output, message) in [
        (&b"? 0 00"[..], "the first number must have length 2, not 1"),
        (b"? 00 000", "the second number must have length 2, not 3"),
        (b"? 00 03", "character 2 of the second number is `3`"),
        (b"? \xff0 00", "character 1 of the first number is `\\xff`"),
        (b"! 012 220", "not `220`"),
        (b"! 012 210", "f_1 is 120, not 210"),
        (b"! 120 012", "f_0 is 012, not 120"),
    ] {
        let outcome = judge(&plugin(), &input(&["012", "120"]), output).outcome;
        assert_eq!(outcome.status, Status::Rejected, "{}", outcome.message);
        assert!(outcome.message.contains(message), "{}", outcome.message);
    }
}

#[test]
fn the_strategy_gives_up_on_a_judge_that_breaks_the_protocol() {
    for replies in ["1 0", "1 99999999999", "1 2 00", "1 2 0000", "1 2 0x0", "1 1 00 -1", "1 1 20"]
    {
        let outcome = solve(&plugin(), "carries", replies).outcome;
        assert_eq!(outcome.status, Status::Rejected, "{replies}: {}", outcome.message);
    }
}
