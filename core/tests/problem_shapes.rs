//! The traits fit each kind of interactive problem: one small problem proves each.

use querent_core::host::{Operation, Request, Status};
use querent_core::prelude::*;
use querent_core::testing::{self, Script};

/// Find a number in 1..=n by asking "at most x?". Several tests, a limit that depends on n, and
/// half marks for missing by one.
struct Guess;

impl Problem for Guess {
    type Secret = (u32, u32);
    type Public = u32;
    type Query = u32;
    type Reply = bool;
    type Answer = u32;
    const MULTI_TEST: bool = true;

    fn open(&(n, hidden): &(u32, u32)) -> Result<u32, Fault> {
        ensure!((1..=n).contains(&hidden), "the number must be in 1..{n}");
        Ok(n)
    }

    fn check_tests(tests: &[(u32, u32)]) -> Result<(), Fault> {
        ensure!(tests.iter().map(|test| test.0).sum::<u32>() <= 2000, "the sum of n is over 2000");
        Ok(())
    }

    fn query_limit(n: &u32) -> Option<u64> {
        Some(n.next_power_of_two().ilog2().into())
    }
}

struct Honest(u32);

impl Oracle<Guess> for Honest {
    fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
        assert!(x != 666, "the oracle has a bug");
        Ok(Turn::Reply(self.0 <= x))
    }

    fn check(&mut self, &x: &u32) -> Result<Score, Fault> {
        ensure!(x.abs_diff(self.0) <= 1, "the number is {}", self.0);
        Ok(if x == self.0 { 1.0 } else { 0.5 })
    }
}

/// Keeps the larger half of the numbers that still fit.
struct Adversary {
    n: u32,
    low: u32,
    high: u32,
}

impl Oracle<Guess> for Adversary {
    fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
        let at_most = x >= self.low.midpoint(self.high);
        match at_most {
            true => self.high = self.high.min(x),
            false => self.low = self.low.max(x + 1),
        }
        Ok(Turn::Reply(at_most))
    }

    fn check(&mut self, &x: &u32) -> Result<Score, Fault> {
        if x == self.low && x < self.high {
            self.low += 1;
        }
        ensure!(x == self.low, "the number is {}", self.low);
        Ok(1.0)
    }

    fn secret(&self) -> Option<(u32, u32)> {
        Some((self.n, self.low))
    }
}

fn halve(&n: &u32, judge: &mut Judge<Guess>) -> Result<u32, Stop> {
    let (mut low, mut high) = (1, n);
    while low < high {
        let middle = low.midpoint(high);
        if judge.ask(middle)? { high = middle } else { low = middle + 1 }
    }
    Ok(low)
}

fn guess() -> Plugin<Guess> {
    Plugin::new()
        .oracle("honest", |(_, hidden)| Honest(hidden))
        .oracle("adversary", |(n, _)| Adversary { n, low: 1, high: n })
        .strategy("halve", halve)
        .strategy("lucky", |_: &u32, _: &mut Judge<Guess>| Ok(1))
        .strategy("deaf", |_: &u32, judge: &mut Judge<Guess>| {
            loop {
                let _ = judge.ask(1);
            }
        })
        .strategy("panics", |_: &u32, _: &mut Judge<Guess>| panic!("the strategy has a bug"))
        .strategy("unlucky", |_: &u32, judge: &mut Judge<Guess>| judge.ask(666).map(u32::from))
}

export!(guess());

/// Take 1 to 3 stones in turn; whoever takes the last wins. Moves are bare numbers.
struct Nim;

impl Problem for Nim {
    type Secret = u32;
    type Public = u32;
    type Query = u32;
    type Reply = u32;
    type Answer = NoAnswer;
    const QUERY_MARK: &'static str = "";

    fn open(&stones: &u32) -> Result<u32, Fault> {
        ensure!(stones % 4 != 0, "the solver must be able to win");
        Ok(stones)
    }

    fn score(_: &u32, moves: u64) -> Score {
        1.0 / moves as f64
    }
}

struct Rival(u32);

impl Oracle<Nim> for Rival {
    fn reply(&mut self, &taken: &u32) -> Result<Turn<u32>, Fault> {
        ensure!((1..=self.0.min(3)).contains(&taken), "that move is not allowed");
        self.0 -= taken;
        if self.0 == 0 {
            return Ok(Turn::Won(0, 1.0));
        }
        let mine = (self.0 % 4).max(1);
        self.0 -= mine;
        ensure!(self.0 > 0, "the judge takes the last stone");
        Ok(Turn::Reply(mine))
    }

    fn check(&mut self, answer: &NoAnswer) -> Result<Score, Fault> {
        match *answer {}
    }
}

fn nim() -> Plugin<Nim> {
    let perfect = |&stones: &u32, judge: &mut Judge<Nim>| {
        let mut theirs = judge.ask(stones % 4)?;
        while theirs > 0 {
            theirs = judge.ask(4 - theirs)?;
        }
        Err(Stop::WON)
    };
    Plugin::new()
        .oracle("rival", Rival)
        .strategy("perfect", perfect)
        .strategy("boasts", |_: &u32, _: &mut Judge<Nim>| Err(Stop::WON))
}

#[test]
fn several_tests_report_the_most_queries_beside_that_tests_limit() {
    let played = testing::record(&guess(), "honest", "halve", "3\n2 2\n4 1\n1 1\n");
    assert_eq!((played.accepted().queries, played.accepted().query_limit), (2, 2));
    assert_eq!(
        played.transcript,
        "<3\n<2\n>? 1\n<0\n>! 2\n<4\n>? 2\n<1\n>? 1\n<1\n>! 1\n<1\n>! 1\n"
    );
}

#[test]
fn the_limit_depends_on_the_test_unless_it_is_forced() {
    let judge = |query_limit, force_limit| {
        let request =
            Request { input: b"1 4 3", query_limit, force_limit, ..Request::new(Operation::Judge) };
        let incoming = b"? 1 ? 2 ? 3 ! 3";
        Script { incoming, ..Script::default() }.call(&guess(), &request).outcome.message
    };
    assert_eq!(judge(9, false), "test 1: query 3 `? 3`: too many queries: the limit is 2");
    assert_eq!(judge(1, false), "test 1: query 2 `? 2`: too many queries: the limit is 1");
    assert_eq!(judge(3, true), "");
}

#[test]
fn an_input_scores_as_its_worst_test() {
    assert_eq!(testing::play(&guess(), "lucky", "3  5 1  5 2  5 1").accepted().score, 0.5);
    assert_eq!(testing::play(&guess(), "lucky", "2  5 1  5 3").outcome.score, 0.0);
}

#[test]
fn an_adversary_refuses_luck_and_names_an_input_that_shows_it() {
    let played = testing::record(&guess(), "adversary", "lucky", "2  8 1  9 9");
    assert_eq!(played.outcome.status, Status::Rejected);
    assert_eq!(played.input.as_deref(), Some("2\n8 2\n9 9\n"));

    let adapted = testing::record(&guess(), "adversary", "halve", "1 1000 500");
    assert_eq!(adapted.accepted().queries, 10);
    let replayed = testing::record(&guess(), "honest", "halve", adapted.input.as_ref().unwrap());
    assert_eq!((replayed.transcript, replayed.input), (adapted.transcript, None));
}

#[test]
fn a_game_ends_without_an_answer_and_may_score_its_length() {
    let played = testing::record(&nim(), "", "perfect", "6");
    assert_eq!(
        (played.transcript.as_str(), played.accepted().score),
        ("<6\n>2\n<1\n>3\n<0\n", 0.5)
    );
    assert_eq!(testing::judge(&nim(), "6", "2 3").transcript, played.transcript);
    assert_eq!(testing::solve(&nim(), "perfect", "6 1 0").written, "2\n3\n");

    assert_eq!(testing::judge(&nim(), "6", "2 3 1").outcome.status, Status::Surplus);
    assert_eq!(testing::judge(&nim(), "6", "1 1").outcome.status, Status::Rejected);
    assert_eq!(testing::judge(&nim(), "6", "!").outcome.status, Status::Rejected);
    assert_eq!(testing::play(&nim(), "boasts", "6").outcome.status, Status::Rejected);
}

#[test]
fn typed_and_text_matches_agree_however_the_bytes_are_split() {
    for hidden in 1..=40 {
        let input = format!("2\n40 {hidden}\n{hidden} 1\n");
        let typed = testing::record(&guess(), "", "halve", &input);
        let side = |mark| {
            let lines = typed.transcript.lines().filter_map(move |line| line.strip_prefix(mark));
            lines.map(|line| format!("{line}\n")).collect::<String>()
        };
        let (output, replies) = (side('>'), side('<'));
        assert_eq!(testing::solve(&guess(), "halve", &replies).written, output);
        for chunk in 1..8 {
            let request = Request {
                input: input.as_bytes(),
                transcript: true,
                ..Request::new(Operation::Judge)
            };
            let script = Script { incoming: output.as_bytes(), chunk, ..Script::default() };
            let text = script.call(&guess(), &request);
            assert_eq!((&text.outcome, &text.transcript), (&typed.outcome, &typed.transcript));
            assert_eq!(text.written, replies);
        }
    }
}

#[test]
fn only_a_clean_exit_completes_the_last_token() {
    let status = |incoming: &[u8], crashes| {
        let request = Request { input: b"1 9 7", ..Request::new(Operation::Judge) };
        Script { incoming, crashes, ..Script::default() }.call(&guess(), &request).outcome.status
    };
    assert_eq!(status(b"! 7", false), Status::Done);
    assert_eq!(status(b"! 7", true), Status::Unfinished);
    assert_eq!(status(b"! 1", true), Status::Unfinished);
    assert_eq!(status(b"! 1\x0b", true), Status::Rejected);
    assert_eq!(status(&[b"! ".as_slice(), &[b'1'; 500]].concat(), true), Status::Rejected);
    assert_eq!(status(b"! 7\nx", true), Status::Surplus);
}

#[test]
fn an_invalid_message_is_shown_harmlessly_with_its_place_and_rule() {
    let message = |output: &[u8]| testing::judge(&guess(), "1 9 7", output).outcome.message;
    assert_eq!(
        message(b"? 1\n? 4294967296\n"),
        "test 1: query 2 `? 4294967296`: a number must be from 0 to 4294967295, not `4294967296`"
    );
    assert_eq!(
        message(b"? \x1b[0\xff\n"),
        "test 1: query 1 `? \\x1b[0\\xff`: a number must be an integer, not `\\x1b[0\\xff`"
    );
    assert!(message(b"? 36893488147419103233\n").contains("must be from 0 to"));
    assert!(message(b"?1\n").contains("must start with the token `?` or `!`"));
    assert_eq!(message(b"? 1 "), "test 1: no answer after 1 query");
}

#[test]
fn the_first_verdict_stands_and_a_panic_is_its_authors() {
    let outcome = |strategy| testing::play(&guess(), strategy, "1 1000 7").outcome;
    assert_eq!((outcome("deaf").status, outcome("deaf").queries), (Status::Rejected, 11));
    assert_eq!(outcome("panics").status, Status::Crashed);
    assert!(outcome("panics").message.ends_with("the strategy has a bug"));
    assert_eq!(outcome("unlucky").status, Status::Failed);
    assert_eq!(testing::judge(&guess(), "1 1000 7", "? 666\n").outcome.status, Status::Failed);
}

#[test]
fn an_invalid_input_is_refused_with_its_place_and_rule() {
    for (input, message) in [
        (" \n", "the input is empty"),
        ("1\n5 x", "line 2, column 3: a number must be an integer, not `x`"),
        ("2\n5 5\n\n5\n6", "lines 4 to 5: the number must be in 1..5"),
        ("1\n5 5\n 7", "line 3, column 2: `7` is left over after the last test"),
        ("2000000000\n", "the input ends too early, after line 1: a number is missing"),
        ("2 1500 1 1500 1", "over all its tests: the sum of n is over 2000"),
    ] {
        assert_eq!(testing::validate(&guess(), input), Err(message.into()));
    }
    assert_eq!(testing::validate(&guess(), "\r\n1\t5\r\n\r\n5").unwrap(), "1\n5 5\n");
}

#[test]
#[allow(unsafe_code)]
fn a_call_through_the_abi_equals_a_direct_one() {
    // SAFETY: `export!` made this table.
    let library = unsafe { querent_core::abi::Library::new(&PLUGIN) }.unwrap();
    for operation in (0..).map_while(Operation::from_number) {
        let request = Request {
            input: b"1 100 7",
            oracle: "adversary",
            strategy: "halve",
            query_limit: 5,
            transcript: true,
            final_input: true,
            ..Request::new(operation)
        };
        let script = Script { incoming: b"1 4 0 1", crashes: true, ..Script::default() };
        let direct = script.clone().call(&guess(), &request);
        assert_eq!(script.run(|host, baton| library.call(&request, host, baton)), direct);
    }
}

/// A query is a number at first, and two numbers to add once the solver has asked about 0.
#[test]
fn the_form_of_a_query_may_depend_on_earlier_ones() {
    struct Adding(bool);

    impl Oracle<Guess> for Adding {
        fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
            self.0 |= x == 0;
            Ok(Turn::Reply(x == 5))
        }

        fn check(&mut self, _: &u32) -> Result<Score, Fault> {
            Ok(1.0)
        }

        fn read_query(&self, input: &mut Reader, _: &u32) -> Result<u32, Fault> {
            Ok(input.read::<u32>()? + if self.0 { input.read()? } else { 0 })
        }
    }

    let plugin = Plugin::<Guess>::new().oracle("adding", |_| Adding(false));
    let played = testing::judge(&plugin, "1 100 5", "? 5 ? 0 ? 2 3 ! 5");
    assert_eq!((played.accepted().queries, &*played.written), (3, "1\n100\n1\n0\n1\n"));
}
