//! The limits on work and on queries, past which the search gives way to the fallback.

use querent_core::prelude::*;

/// What is left to spend. Work is counted and never timed, so that all machines agree.
#[derive(Clone, Copy)]
pub struct Budget {
    pub work: u64,
    pub queries: usize,
}

/// The kinds of work, each with its rough cost in processor cycles with AVX2.
#[derive(Clone, Copy)]
pub enum Work {
    /// One cell of an LCS table, for a whole batch.
    Cell = 2,
    /// Writing one letter of a word.
    Letter = 8,
    /// Moving the cut by one letter, for a whole batch.
    Cut = 50,
    /// Weighing one letter in one gap of a query.
    Trial = 250,
    /// Writing a leaf out as a draft.
    Draft = 80,
    /// Laying out one position of a batch.
    Position = 400,
}

/// Why the search ended without the password.
pub enum Halt {
    OverBudget,
    Stopped(Stop),
}

impl Budget {
    /// Under a second with AVX2, and the most queries that earn the full score.
    pub const FULL: Self = Self { work: 3_600_000_000, queries: 666 };

    pub fn spend(&mut self, kind: Work, amount: usize) {
        self.work = self.work.saturating_sub(kind as u64 * amount as u64);
    }

    pub fn spend_query(&mut self) {
        self.queries = self.queries.saturating_sub(1);
    }

    pub fn allow_work(&self) -> Result<(), Halt> {
        if self.work > 0 { Ok(()) } else { Err(Halt::OverBudget) }
    }

    /// Spends one query, unless that would eat into the `reserve`.
    pub fn allow_query(&mut self, reserve: usize) -> Result<(), Halt> {
        if self.queries <= reserve {
            return Err(Halt::OverBudget);
        }
        self.spend_query();
        Ok(())
    }
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Stopped(fault.into())
    }
}
