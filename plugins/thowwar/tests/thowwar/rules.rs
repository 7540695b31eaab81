//! The honest oracle, the input format and the generators.

use std::collections::HashSet;

use querent_core::host::Status;
use querent_core::testing::{generate, judge, record, validate};
use querent_core::{Judge, Stop};
use thowwar::{Room, Thowwar, plugin};

use crate::model::{self, Dice, all_crowds, crowd_of, input, query};

#[test]
fn the_oracle_agrees_with_the_model_on_random_rooms() {
    let mut dice = Dice(1);
    for (seed, n) in (0..300).zip([3, 4, 5, 9, 64, 400].into_iter().cycle()) {
        let text = generate(&plugin(), "skewed", &[("n", n as i64)], seed);
        let crowd = crowd_of(&text);
        let queries: String = (0..30).map(|_| query(&dice.room(n))).collect();
        let played = judge(&plugin(), &text, format!("{queries}! {crowd}\n"));
        assert_eq!(played.accepted().queries, 30);
        assert!(model::fits(crowd, &played.transcript), "{}", played.transcript);
    }
}

#[test]
fn the_sample_of_the_statement_replays() {
    let output = "? 5 1 2 3 4 5\n? 3 1 2 5\n? 2 1 5\n? 2 3 5\n! FMTMF\n";
    let played = judge(&plugin(), "5\nFMTMF\n", output);
    assert_eq!(played.accepted().queries, 4);
    assert_eq!(played.written, "5\n3\n0\n0\n1\n");
    assert_eq!(all_crowds(5).filter(|crowd| model::fits(crowd, &played.transcript)).count(), 5);
}

#[test]
fn uniform_gives_exactly_the_valid_inputs() {
    for n in 3..=5 {
        let text = |seed| generate(&plugin(), "uniform", &[("n", n.into())], seed);
        let generated: HashSet<_> = (0..4000).map(text).collect();
        assert_eq!(generated, all_crowds(n).map(|crowd| input(&crowd)).collect());
    }
}

#[test]
fn invalid_inputs_are_refused_with_their_place_and_rule() {
    for (text, message) in [
        ("2\nTF", "line 1, column 1: n must be from 3 to 400"),
        ("401\nTFM", "n must be from 3 to 400"),
        ("400", "ends too early, after line 1: the string of types is missing"),
        ("4\nTFM", "line 2, column 1: the string of types must have n=4 letters, not 3"),
        ("3\nTfM", "line 2, column 1: letter 2 is `f`, not T, F or M"),
        ("3\nTFF", "there is no M"),
        ("3\nTMM", "there is no F"),
        ("3\nFFM", "there is no T"),
        ("3\nTFM T", "`T` is left over"),
    ] {
        let refusal = validate(&plugin(), text).unwrap_err();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn invalid_queries_and_wrong_answers_are_rejected_with_the_reason() {
    for (output, message) in [
        (&b"? 1 1"[..], "k must be from 2 to 4"),
        (b"? 5 1 2 3 4 4", "k must be from 2 to 4"),
        (b"? 2 0 1", "an index must be from 1 to 4"),
        (b"? 2 1 5", "an index must be from 1 to 4"),
        (b"? 2 1 -1", "an index must be from 1 to 4"),
        (b"? 2 1 18446744073709551618", "an index must be from 1 to 4"),
        (b"? 2 1 \xff", "an index must be an integer, not `\\xff`"),
        (b"? 3 2 1 2", "index 2 is repeated"),
        (b"! TFM", "must have n=4 letters, not 3"),
        (b"! TFMX", "letter 4 is `X`"),
        (b"! TFMM", "person 4 is T, not M"),
    ] {
        let outcome = judge(&plugin(), &input("TFMT"), output).outcome;
        assert_eq!(outcome.status, Status::Rejected, "{}", outcome.message);
        assert!(outcome.message.contains(message), "{}", outcome.message);
    }
}

#[test]
fn a_built_in_strategy_is_held_to_the_rules_of_a_room() {
    for (room, message) in [
        (&[0][..], "k must be from 2 to 3, not 1"),
        (&[0, 3], "an index must be from 1 to 3, not 4"),
        (&[1, 1], "index 2 is repeated"),
    ] {
        let plugin = plugin().strategy("invalid", |_: &usize, judge: &mut Judge<Thowwar>| {
            judge.ask(Room(room.to_vec()))?;
            Err(Stop::give_up("the room was let in"))
        });
        for oracle in ["honest", "adversary"] {
            let outcome = record(&plugin, oracle, "invalid", &input("TFM")).outcome;
            assert!(outcome.message.contains(message), "{}", outcome.message);
        }
    }
}
