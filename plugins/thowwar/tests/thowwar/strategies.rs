//! Both strategies: always right, within their bounds, and safe from a judge that lies.

use querent_core::host::{Operation, Request, Status};
use querent_core::testing::{Script, generate, judge, record, solve};
use thowwar::plugin;

use crate::model::{Dice, STRATEGIES, all_crowds, input, mix, said};

/// The queries of an accepted match. The seed decides the order in which `weighing` takes people.
fn queries(strategy: &str, input: &str, seed: u64) -> u64 {
    let request = Request { strategy, input: input.as_bytes(), ..Request::new(Operation::Play) };
    Script { seed, ..Script::default() }.call(&plugin(), &request).accepted().queries
}

fn assert_both_win_within_bounds(input: &str, n: u64, seed: u64) {
    assert!(queries("textbook", input, seed) <= 2 * n + 7, "{input}");
    assert!(queries("weighing", input, seed) <= n + 25, "{input}");
}

#[test]
fn both_win_on_every_crowd_of_up_to_ten() {
    for n in 3..=10 {
        all_crowds(n).for_each(|crowd| assert_both_win_within_bounds(&input(&crowd), n.into(), 0));
    }
}

#[test]
fn both_win_on_every_shape_at_every_size() {
    for generator in "uniform skewed sorted periodic mostly-t mostly-f mostly-m".split(' ') {
        for n in 3..=400 {
            let text = generate(&plugin(), generator, &[("n", n as i64)], n);
            assert_both_win_within_bounds(&text, n, !n);
        }
    }
}

#[test]
fn the_queries_on_a_thousand_uniform_crowds_are_as_recorded() {
    let total = |strategy| -> u64 {
        let text = |seed| generate(&plugin(), "uniform", &[("n", 400)], seed);
        (0..1000).map(|seed| queries(strategy, &text(seed), !seed)).sum()
    };
    assert_eq!(STRATEGIES.map(total), [328_994, 666_555]);
}

#[test]
fn weighing_meets_the_floor_of_408_among_398_ts() {
    let text = input(&mix(398, 1, 1));
    assert_eq!((0..2000).map(|seed| queries("weighing", &text, seed)).max(), Some(408));
}

#[test]
#[ignore = "takes several seconds"]
fn weighing_meets_the_floor_wherever_the_f_and_the_m_stand() {
    for (f, m) in (0..400).flat_map(|f| (0..399).map(move |m| (f, m))) {
        let mut crowd = "T".repeat(398);
        crowd.insert(m, 'M');
        crowd.insert(f, 'F');
        assert!(queries("weighing", &input(&crowd), 0) <= 408, "{crowd}");
    }
}

#[test]
fn weighing_stays_within_425_over_a_grid_of_mixes() {
    let counts = || [1, 2, 5, 10].into_iter().chain((20..400).step_by(20));
    let cells = counts().flat_map(|t| counts().map(move |f| (t, f)));
    for (seed, (t, f)) in (0..).zip(cells.filter(|(t, f)| t + f < 400)) {
        for crowd in [mix(t, f, 400 - t - f), mix(t, 400 - t - f, f), mix(400 - t - f, t, f)] {
            assert!(queries("weighing", &input(&crowd), seed) <= 425, "{crowd}");
        }
    }
}

#[test]
fn the_dialogue_is_the_same_with_typed_values_and_with_text() {
    let text = generate(&plugin(), "uniform", &[("n", 400)], 1);
    for strategy in STRATEGIES {
        let transcript = record(&plugin(), "honest", strategy, &text).transcript;
        assert_eq!(judge(&plugin(), &text, said(&transcript, '>')).transcript, transcript);
        assert_eq!(solve(&plugin(), strategy, &said(&transcript, '<')).transcript, transcript);
    }
}

#[test]
fn both_answer_or_give_up_whatever_the_judge_replies() {
    let mut dice = Dice(2);
    for round in 0..3000 {
        let n = [0, 2, 3, 4, 5, 8, 13, 60, 400, 401, usize::MAX][round % 11];
        let (least, choices) = (dice.below(3), 1 + dice.below(3));
        let replies: Vec<_> = (0..812).map(|_| (least + dice.below(choices)).to_string()).collect();
        for strategy in STRATEGIES {
            let outcome = solve(&plugin(), strategy, &format!("{n} {}", replies.join(" "))).outcome;
            let ended_well = matches!(outcome.status, Status::Done | Status::Rejected);
            assert!(ended_well, "{strategy}, round {round}: {}", outcome.message);
        }
    }
}
