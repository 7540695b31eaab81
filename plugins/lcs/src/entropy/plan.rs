//! The order of the merges, and how many candidates each may leave open.
//!
//! A reply varies more, and so tells more, the more letters are in doubt. Merging two short words
//! is therefore wasteful, and a balanced tree does little else. Here the letters form a few chains,
//! each growing by one letter at a time, and only the chains are merged in pairs.

use std::cmp::Reverse;

use querent_core::prelude::*;

use super::draft::{A, B, interleavings};
use crate::merge::take_two_shortest;

const CHAINS: usize = 4;
/// About the most words that a merge can start from without having to sweep.
const AFFORDABLE_WORDS: f64 = 1e8;
/// For each side. A sweep's queries end with the rest of A, so they soon tell A's candidates apart.
/// B's stay to the end, and each takes its share of the leaves.
const FEWEST_CARRIED: [usize; 2] = [48, 4];
const MOST_CARRIED: usize = 8000;

pub enum Tree {
    /// All the copies of one letter.
    Run(Word),
    /// The longer half comes first.
    Merge(Box<[Tree; 2]>),
}

impl Tree {
    /// There must be at least one run.
    pub fn plan(runs: &[Word]) -> Self {
        let mut runs = runs.to_vec();
        runs.sort_by_key(|run| Reverse(run.len()));
        let mut chains = vec![Vec::new(); CHAINS];
        for run in runs {
            chains.sort_by_key(|chain| chain.iter().map(|run: &Word| run.len()).sum::<usize>());
            chains[0].push(run);
        }
        let mut trees: Vec<_> = chains.into_iter().filter_map(Self::chain).collect();
        while let Some([long, short]) = take_two_shortest(&mut trees, Self::length) {
            trees.push(long.join(short));
        }
        trees.swap_remove(0)
    }

    /// Given runs from the longest down, starts with the first two and adds the rest from the
    /// shortest up. That gains length at the least cost in candidates.
    fn chain(mut runs: Vec<Word>) -> Option<Self> {
        let start = runs.len().min(2);
        runs[start..].reverse();
        runs.into_iter().map(Self::Run).reduce(Self::join)
    }

    fn join(self, other: Self) -> Self {
        let halves = if self.length() < other.length() { [other, self] } else { [self, other] };
        Self::Merge(Box::new(halves))
    }

    fn length(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::Merge(halves) => halves.iter().map(Self::length).sum(),
        }
    }
}

/// The number of pairs of candidates that a merge can afford to start from.
pub struct Room {
    pairs: f64,
    /// Whether the second half will need some of the room.
    shared: bool,
}

impl Room {
    pub fn new(first: &Tree, second: &Tree) -> Self {
        let pairs = AFFORDABLE_WORDS / interleavings([first.length(), second.length()]);
        Self { pairs, shared: matches!(second, Tree::Merge(_)) }
    }

    pub fn for_first(&self) -> usize {
        carry(A, if self.shared { 1.5 * self.pairs.sqrt() } else { self.pairs })
    }

    pub fn for_second(&self, first_count: usize) -> usize {
        carry(B, self.pairs / first_count as f64)
    }
}

fn carry(side: usize, room: f64) -> usize {
    (room as usize).clamp(FEWEST_CARRIED[side], MOST_CARRIED)
}
