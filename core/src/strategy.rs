//! Built-in solvers, and the judge as they see it.

use std::borrow::Borrow;

use crate::draw::Source;
use crate::{Draw, Fault, Problem};

/// A built-in solver, written as straight-line code. Any function of the right shape is one.
///
/// ```
/// # use querent_core::prelude::*;
/// # struct Guess;
/// # impl Problem for Guess {
/// #     type Secret = (u32, u32); type Public = u32; type Query = u32; type Reply = bool; type Answer = u32;
/// #     fn open(secret: &(u32, u32)) -> Result<u32, Fault> { Ok(secret.0) }
/// # }
/// fn halve(&n: &u32, judge: &mut Judge<Guess>) -> Result<u32, Stop> {
///     let (mut low, mut high) = (1, n);
///     while low < high {
///         let middle = low.midpoint(high);
///         if judge.ask(middle)? { high = middle } else { low = middle + 1 }
///     }
///     Ok(low)
/// }
///
/// let plugin = Plugin::<Guess>::new().strategy("halve", halve);
/// ```
pub trait Strategy<P: Problem> {
    /// Solves one test from its public part and the judge's replies.
    fn solve(&self, public: &P::Public, judge: &mut Judge<P>) -> Result<P::Answer, Stop>;
}

impl<P, F> Strategy<P> for F
where
    P: Problem,
    F: Fn(&P::Public, &mut Judge<P>) -> Result<P::Answer, Stop>,
{
    fn solve(&self, public: &P::Public, judge: &mut Judge<P>) -> Result<P::Answer, Stop> {
        self(public, judge)
    }
}

/// Whoever replies to a strategy: our referee, or another judge at the far end of a pipe.
pub(crate) trait Counterpart<P: Problem>: Source {
    /// `None` when the match is over and there is no reply.
    fn exchange(&mut self, query: &P::Query) -> Option<P::Reply>;

    /// The same, for a message that gets no reply.
    fn tell(&mut self, message: &P::Query) -> Option<()>;
}

/// A strategy's only view of the match.
pub struct Judge<'a, P: Problem> {
    counterpart: &'a mut dyn Counterpart<P>,
    refused: bool,
}

impl<'a, P: Problem> Judge<'a, P> {
    pub(crate) fn new(counterpart: &'a mut dyn Counterpart<P>) -> Self {
        let refused = false;
        Self { counterpart, refused }
    }

    /// Asks a query, given by value or by reference. Pass an error on with `?`: the match is over.
    #[inline]
    pub fn ask(&mut self, query: impl Borrow<P::Query>) -> Result<P::Reply, Stop> {
        self.send(|counterpart| counterpart.exchange(query.borrow()))
    }

    /// Sends a message that the oracle [hears](crate::Oracle::hear) and does not reply to.
    pub fn tell(&mut self, message: impl Borrow<P::Query>) -> Result<(), Stop> {
        self.send(|counterpart| counterpart.tell(message.borrow()))
    }

    #[inline]
    fn send<T>(
        &mut self,
        send: impl FnOnce(&mut dyn Counterpart<P>) -> Option<T>,
    ) -> Result<T, Stop> {
        // A strategy that ignores errors would otherwise ask for ever.
        assert!(!self.refused, "asked again after the match had ended");
        send(self.counterpart).ok_or_else(|| {
            self.refused = true;
            Stop(Reason::Refused)
        })
    }

    /// The strategy's random stream. It is seeded by the host and unrelated to the input's.
    pub fn random(&mut self) -> Draw<'_> {
        Draw::new(self.counterpart)
    }
}

/// Why a strategy ends a test without an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop(pub(crate) Reason);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Reason {
    Refused,
    Won,
    GaveUp(Fault),
}

impl Stop {
    /// The last reply said that the game is won, so no answer follows.
    pub const WON: Self = Self(Reason::Won);

    /// The strategy cannot go on, as when a judge's replies contradict each other.
    pub fn give_up(reason: impl Into<String>) -> Self {
        Fault::new(reason).into()
    }
}

/// Lets a strategy give up through [`ensure!`](crate::ensure).
impl From<Fault> for Stop {
    fn from(reason: Fault) -> Self {
        Self(Reason::GaveUp(reason))
    }
}
