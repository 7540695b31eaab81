//! A call into a plugin, in Rust's terms. [`abi`](crate::abi) carries the same call across `dlopen`.
//!
//! Plugin authors need none of this: it is for programs that run plugins.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::Score;
use crate::draw::Source;

/// Declares an enum whose numbers are part of the ABI, with the way back from a number.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$case_doc:meta])* $case:ident = $number:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[repr(u32)]
        pub enum $name { $($(#[$case_doc])* $case = $number,)+ }

        impl $name {
            /// `None` for a number that this version does not know.
            pub fn from_number(number: u32) -> Option<Self> {
                match number { $($number => Some(Self::$case),)+ _ => None }
            }
        }
    };
}

numbered! {
    /// What a plugin is asked to do.
    Operation {
        /// Emits the name of each oracle, strategy and generator, in the order of registration.
        Describe = 0,
        /// Runs `generator`, and emits its [`Topic::Input`] without validating it.
        Generate = 1,
        /// Checks `input`, and emits it in its canonical form as [`Topic::Input`].
        Validate = 2,
        /// Plays `strategy` against `oracle` on `input`, with no text between them.
        Play = 3,
        /// Runs `oracle` on `input` against the solver behind [`Host::read`] and [`Host::write`].
        Judge = 4,
        /// Runs `strategy` against the judge behind [`Host::read`] and [`Host::write`].
        Solve = 5,
    }
}

numbered! {
    /// How a call ended.
    Status {
        /// The work is done; in a match, every test was won.
        Done = 0,
        /// The referee rejected a complete message, or the strategy gave up.
        Rejected = 1,
        /// The other side's output ended before the match did.
        Unfinished = 2,
        /// Every test was won, and then the solver wrote more.
        Surplus = 3,
        /// The strategy panicked.
        Crashed = 4,
        /// The input is invalid, or the generator refuses its parameters.
        BadInput = 5,
        /// The plugin failed: a panic outside a strategy, or an unknown name.
        Failed = 6,
    }
}

numbered! {
    /// What some emitted bytes are.
    Topic {
        /// An input file.
        Input = 0,
        /// For the transcript: one message of the judge's.
        JudgeSaid = 1,
        /// For the transcript: one message of the solver's, or what there is of an invalid one.
        SolverSaid = 2,
        /// An oracle's name.
        Oracle = 3,
        /// A strategy's name.
        Strategy = 4,
        /// A generator's name.
        Generator = 5,
        /// The input of another pass, for which the solver is started afresh.
        NextInput = 6,
        /// The name of a measure. After a match, the most that a test used and its limit follow.
        Measure = 7,
        /// The word that starts a pass after the first.
        Pass = 8,
    }
}

/// The arguments of a call. Each [`Operation`] names those that it uses.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// What to do.
    pub operation: Operation,
    /// The text of an input file, in UTF-8.
    pub input: &'a [u8],
    /// An oracle's name; empty for the first one.
    pub oracle: &'a str,
    /// A strategy's name.
    pub strategy: &'a str,
    /// A generator's name.
    pub generator: &'a str,
    /// The most queries that one test may use; `u64::MAX` for no limit.
    pub query_limit: u64,
    /// Whether `query_limit` replaces the problem's own limit. Otherwise the lower one holds.
    pub force_limit: bool,
    /// Whether to emit the transcript.
    pub transcript: bool,
    /// Whether to emit, as [`Topic::Input`], the secrets that an adversary ends on.
    pub final_input: bool,
}

impl Request<'_> {
    /// A request with no arguments and no limit.
    pub const fn new(operation: Operation) -> Self {
        Self {
            operation,
            input: b"",
            oracle: "",
            strategy: "",
            generator: "",
            query_limit: u64::MAX,
            force_limit: false,
            transcript: false,
            final_input: false,
        }
    }
}

/// The result of a call.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The most queries that any one test used.
    pub queries: u64,
    /// The limit of that test; `u64::MAX` for none.
    pub query_limit: u64,
    /// The lowest score of any test; 0 unless every test was won.
    pub score: Score,
    /// The explanation of any status but [`Status::Done`].
    pub message: String,
}

impl Outcome {
    /// An outcome with no match behind it.
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, queries: 0, query_limit: u64::MAX, score: 0.0, message: message.into() }
    }
}

/// The result of [`Host::read`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Received {
    /// This many bytes, at least one.
    Bytes(usize),
    /// The other side finished cleanly, which completes its last token.
    End,
    /// The other side crashed or was stopped, so its last token may be cut short.
    Cut,
}

/// What a plugin needs from the program that runs it. The defaults suit a host that has nothing.
///
/// ```
/// use querent_core::host::{Baton, Host, Operation, Request, Topic};
/// # use querent_core::prelude::*;
/// # struct Guess;
/// # impl Problem for Guess {
/// #     type Secret = u32; type Public = (); type Query = u32; type Reply = bool; type Answer = u32;
/// #     fn open(_: &u32) -> Result<(), Fault> { Ok(()) }
/// # }
///
/// /// Draws the greatest value every time, and keeps the input that comes of it.
/// struct Greatest(Vec<u8>);
///
/// impl Host for Greatest {
///     fn draw(&mut self, max: u64) -> u64 {
///         max
///     }
///
///     fn emit(&mut self, _: Topic, bytes: &[u8]) {
///         self.0 = bytes.into();
///     }
/// }
///
/// let plugin = Plugin::<Guess>::new().generator("any", |draw| Ok(draw.range(1..=100)));
/// let mut host = Greatest(Vec::new());
/// plugin.call(&Request::new(Operation::Generate), &mut host, &Baton::default());
/// assert_eq!(host.0, b"100\n");
/// ```
pub trait Host {
    /// A random number in `0..=max`, for the generator or the strategy of this call.
    fn draw(&mut self, _max: u64) -> u64 {
        0
    }

    /// The value of a generator's parameter.
    fn param(&mut self, _name: &str) -> Option<i64> {
        None
    }

    /// Delivers all that was written, then waits for bytes from the other side.
    fn read(&mut self, _buffer: &mut [u8]) -> Received {
        Received::End
    }

    /// Queues bytes for the other side, without blocking.
    fn write(&mut self, _bytes: &[u8]) {}

    /// Says that nothing more will be written.
    fn close(&mut self) {}

    /// Hands over a result.
    fn emit(&mut self, _topic: Topic, _bytes: &[u8]) {}
}

impl Source for &mut dyn Host {
    fn draw(&mut self, max: u64) -> u64 {
        Host::draw(*self, max)
    }

    fn param(&mut self, name: &str) -> Option<i64> {
        Host::param(*self, name)
    }
}

/// Says whether a strategy's code is running, so that a crash or a loop is blamed on its author.
/// A host keeps it in memory that outlives the process.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Baton(AtomicU32);

impl Baton {
    /// Gives the baton to the strategy, or takes it back.
    #[inline]
    pub fn set(&self, with_strategy: bool) {
        self.0.store(with_strategy.into(), Ordering::Relaxed);
    }

    /// Whether the strategy has it.
    pub fn with_strategy(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }
}
