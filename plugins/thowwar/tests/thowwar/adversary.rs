//! The adversary's transcripts, replayed by the model against the secret that it ends on.

use querent_core::host::{Operation, Request, Status};
use querent_core::testing::{Played, Script, record};
use thowwar::plugin;

use crate::model::{self, Dice, STRATEGIES, all_crowds, crowd_of, input, mix, query};

fn face(n: usize, output: &str) -> Played {
    let text = input(&mix(n - 2, 1, 1));
    let request = Request {
        oracle: "adversary",
        input: text.as_bytes(),
        transcript: true,
        final_input: true,
        ..Request::new(Operation::Judge)
    };
    Script { incoming: output.as_bytes(), ..Script::default() }.call(&plugin(), &request)
}

/// The final secret, after checking that it is valid and gives every reply.
#[track_caller]
fn replayed(played: &Played) -> &str {
    let crowd = crowd_of(played.input.as_ref().expect("an adversary gives its secret"));
    assert!(model::is_valid(crowd), "{crowd}");
    assert!(model::fits(crowd, &played.transcript), "{crowd}\n{}", played.transcript);
    crowd
}

#[test]
fn every_strategy_wins_against_replies_that_fit_the_final_secret() {
    for n in (3..60).chain([97, 256, 385, 399]) {
        for strategy in STRATEGIES {
            let played = record(&plugin(), "adversary", strategy, &input(&mix(n - 2, 1, 1)));
            played.accepted();
            assert!(played.transcript.ends_with(&format!(">! {}\n", replayed(&played))));
        }
    }
}

#[test]
fn every_strategy_needs_at_least_408_queries_at_the_largest_size() {
    let queries = STRATEGIES.map(|strategy| {
        let played = record(&plugin(), "adversary", strategy, &input(&mix(398, 1, 1)));
        replayed(&played);
        played.accepted().queries
    });
    assert!(queries.iter().all(|&count| count >= 408));
    assert_eq!(queries, [466, 789], "the recorded counts");
}

/// Random rooms, then the answer that the adversary itself would give.
fn guess_after_random_rooms(n: usize, rooms: usize, dice: &mut Dice) -> Played {
    let queries: String = (0..rooms).map(|_| query(&dice.room(n))).collect();
    let guess = replayed(&face(n, &queries)).to_owned();
    let played = face(n, &format!("{queries}! {guess}\n"));
    assert_eq!(played.outcome.status == Status::Done, replayed(&played) == guess);
    played
}

#[test]
fn an_answer_is_accepted_exactly_when_no_other_crowd_fits() {
    let mut dice = Dice(3);
    let mut accepted = 0;
    for round in 0..3000 {
        let n = 3 + round % 4;
        let played = guess_after_random_rooms(n, dice.below(5 * n), &mut dice);
        let fitting = all_crowds(n as u32).filter(|crowd| model::fits(crowd, &played.transcript));
        let is_accepted = played.outcome.status == Status::Done;
        assert_eq!(is_accepted, fitting.count() == 1, "{}", played.transcript);
        accepted += usize::from(is_accepted);
    }
    assert!((500..2500).contains(&accepted), "both verdicts must be tried, but {accepted} passed");
}

#[test]
fn a_guess_after_812_random_rooms_is_refuted() {
    let outcome = guess_after_random_rooms(400, 812, &mut Dice(4)).outcome;
    assert_eq!(outcome.status, Status::Rejected);
    assert!(outcome.message.contains("it fits the replies, but so does"), "{}", outcome.message);
}

#[test]
fn an_answer_that_contradicts_a_reply_is_plainly_wrong() {
    for (answer, message) in [("FTM", "query: person 1 is"), ("TFMM", "query: the string of types")]
    {
        let outcome = face(3, &format!("? 2 1 2\n! {answer}\n")).outcome;
        assert!(outcome.message.contains(message), "{}", outcome.message);
    }
}

#[test]
fn the_right_answer_after_only_407_queries_is_rejected() {
    for strategy in STRATEGIES {
        let played = record(&plugin(), "adversary", strategy, &input(&mix(398, 1, 1)));
        let output = model::said(&played.transcript, '>');
        let lines: Vec<_> = output.lines().collect();
        let hasty = face(400, &[&lines[..407], &lines[lines.len() - 1..]].concat().join("\n"));
        assert_eq!(hasty.outcome.status, Status::Rejected);
        assert_ne!(replayed(&hasty), replayed(&played));
    }
}
