//! What a problem is, and the oracle that holds its rules.

use std::fmt;

use crate::{Reader, Wire, Writer};

/// The messages of an interactive problem, and the rules that hold whichever oracle plays.
///
/// The judge sends [`Public`](Self::Public). The solver then sends `? QUERY` and reads a reply, as
/// often as the limit allows, and ends with `! ANSWER`.
///
/// ```
/// use querent_core::prelude::*;
///
/// /// Sort a hidden list by comparing positions, in at most n² queries.
/// struct Sort;
///
/// impl Problem for Sort {
///     type Secret = Vec<i64>;
///     type Public = usize;
///     type Query = (usize, usize);
///     type Reply = bool;
///     type Answer = Vec<usize>;
///
///     fn open(list: &Vec<i64>) -> Result<usize, Fault> {
///         ensure!(!list.is_empty(), "the list must not be empty");
///         Ok(list.len())
///     }
///
///     fn query_limit(&n: &usize) -> Option<u64> {
///         Some((n * n) as u64)
///     }
/// }
///
/// assert_eq!(Sort::open(&vec![5, 3, 8]), Ok(3));
/// ```
pub trait Problem: Sized + 'static {
    /// One test, as an input file holds it. A strategy never sees it.
    type Secret: Wire;
    /// What the solver is told at the start of a test.
    type Public: Wire;
    /// What follows [`QUERY_MARK`](Self::QUERY_MARK).
    type Query: Wire<Self::Public>;
    /// The oracle's response to a query.
    type Reply: Wire<Self::Public>;
    /// What follows [`ANSWER_MARK`](Self::ANSWER_MARK); [`NoAnswer`](crate::NoAnswer) for a game
    /// that only ends by [`Turn::Won`].
    type Answer: Wire<Self::Public>;

    /// Whether an input, and the dialogue, start with the number of tests.
    const MULTI_TEST: bool = false;
    /// The token that starts a query. When it is empty, whatever is not an answer is a query.
    const QUERY_MARK: &'static str = "?";
    /// The token that starts the answer.
    const ANSWER_MARK: &'static str = "!";

    /// Whether marks and keywords may be in any letter case.
    const ANY_CASE: bool = false;
    /// Whether a [`Score`] is an objective with no bounds, which the manifest says to raise or to lower.
    /// An input with several tests then gets their sum.
    const RAW_SCORE: bool = false;
    /// What queries cost, beside their number.
    const MEASURES: &'static [Measure<Self>] = &[];
    /// For one of [several passes](crate::Plugin::then): the word that the judge starts with.
    const PASS: &'static str = "";

    /// Validates one test, and gives the part of it that the solver is told.
    fn open(secret: &Self::Secret) -> Result<Self::Public, Fault>;

    /// Validates what concerns all the tests of an input together, such as the sum of their sizes.
    fn check_tests(_tests: &[Self::Secret]) -> Result<(), Fault> {
        Ok(())
    }

    /// A query limit that depends on the test. The manifest's limit applies as well.
    fn query_limit(_public: &Self::Public) -> Option<u64> {
        None
    }

    /// The share of the oracle's score that a solver keeps after this many queries.
    fn score(_public: &Self::Public, _queries: u64) -> Score {
        1.0
    }

    /// The length of the longest valid [`Word`](crate::Word) or `String` from the solver. A token
    /// far longer than this is rejected without waiting for its end.
    fn longest_word(_public: &Self::Public) -> usize {
        crate::wire::DEFAULT_LONGEST_WORD
    }
}

/// A cost that adds up over the queries of one test, such as their sizes.
pub struct Measure<P: Problem> {
    /// One word, for tables and for `--worst`.
    pub name: &'static str,
    /// What one query adds.
    pub cost: fn(&P::Query) -> u64,
    /// The most for a test; `u64::MAX` for no limit.
    pub limit: fn(&P::Public) -> u64,
}

/// The keeper of one test's secret. It may change the secret as it goes, as an adversary does.
///
/// Every rule about queries and answers belongs here and not in a [`Wire`] parser, because a
/// built-in strategy's messages are never parsed. A [`Fault`] is the solver's, and gives `WA`; a
/// panic is the oracle's own, and gives `JE`.
///
/// ```
/// # use querent_core::prelude::*;
/// # struct Guess;
/// # impl Problem for Guess {
/// #     type Secret = u32; type Public = (); type Query = u32; type Reply = bool; type Answer = u32;
/// #     fn open(_: &u32) -> Result<(), Fault> { Ok(()) }
/// # }
/// struct Honest(u32);
///
/// impl Oracle<Guess> for Honest {
///     fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
///         ensure!(x <= 100, "a guess must be at most 100");
///         Ok(Turn::Reply(self.0 <= x))
///     }
///
///     fn check(&mut self, &x: &u32) -> Result<Score, Fault> {
///         ensure!(x == self.0, "the number is {}", self.0);
///         Ok(1.0)
///     }
/// }
///
/// assert_eq!(Honest(7).reply(&50), Ok(Turn::Reply(true)));
/// assert!(Honest(7).check(&8).is_err());
/// ```
pub trait Oracle<P: Problem> {
    /// Replies to a query, or says which rule it breaks.
    fn reply(&mut self, query: &P::Query) -> Result<Turn<P::Reply>, Fault>;

    /// Scores the answer, or says what is wrong with it. Only a game whose answer is
    /// [`NoAnswer`](crate::NoAnswer) may leave this out; for any other problem that gives `JE`.
    fn check(&mut self, _answer: &P::Answer) -> Result<Score, Fault> {
        panic!("`Oracle::check` is not implemented, but the problem takes an answer")
    }

    /// Is offered each query first. One that it takes, by giving true, gets no reply and is not counted.
    /// A strategy sends such a message with [`tell`](crate::Judge::tell).
    fn hear(&mut self, _message: &P::Query) -> Result<bool, Fault> {
        Ok(false)
    }

    /// Reads a query, for a game in which its form depends on what was said before.
    fn read_query(&self, input: &mut Reader, public: &P::Public) -> Result<P::Query, Fault> {
        P::Query::read(input, public)
    }

    /// Once its test is won, writes that test's secret for the [next pass](crate::Plugin::then).
    fn hand_over(&self, _secret: &mut Writer) {
        panic!("`Oracle::hand_over` is not implemented, but another pass follows")
    }

    /// For an adversary: a valid secret that fits every reply so far. After a rejected answer, it
    /// must be one for which that answer is wrong.
    fn secret(&self) -> Option<P::Secret> {
        None
    }
}

/// What a valid query leads to.
#[derive(Debug, Clone, PartialEq)]
pub enum Turn<Reply> {
    /// The test goes on.
    Reply(Reply),
    /// The solver has won with this score. The reply is still sent, and no answer may follow.
    Won(Reply, Score),
}

/// The share of full marks, from 0 to 1. An input with several tests gets their lowest. But see
/// [`Problem::RAW_SCORE`].
pub type Score = f64;

/// A broken rule, in words for the person who broke it. [`ensure!`](crate::ensure) makes one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault(Box<str>);

impl Fault {
    /// A fault with this explanation.
    #[cold]
    pub fn new(explanation: impl Into<String>) -> Self {
        Self(explanation.into().into())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

/// Returns a [`Fault`] with a formatted explanation unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($explanation:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Fault::new(format!($($explanation)+)).into());
        }
    };
}
