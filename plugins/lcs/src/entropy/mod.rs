//! Ask whichever query has the least predictable reply.
//!
//! Like [`merge`](crate::merge), this counts the letters and then merges subsequences over disjoint
//! sets of letters. But where a query of `merge` yields at most one bit, these yield about three.
//!
//! 1. [`counts`] weighs several letters at once, and [`plan`] arranges them in a tree of merges.
//! 2. A merge keeps a [`frontier`]: every start of an interleaving that no reply rules out.
//! 3. Each round draws a [`sample`] of what is still possible, and searches for the [`query`] that
//!    spreads the samples' replies most evenly. If its [`pace`] drops, it asks for other things.
//! 4. A merge stops early and hands a [`group`] of candidates up the tree, because the queries that
//!    would tell the last few apart yield little.
//!
//! Chance only chooses the queries. A candidate is dropped only when a reply contradicts it, so the
//! one that is left is proved to be the password. The seed is fixed and effort is counted in
//! operations, so every machine asks the same queries. Most of the time goes to the vector
//! [`kernel`].
//!
//! Bound (proved): 666 queries, because the [`budget`] hands over to a [`fallback`] while that can
//! still finish within them. The tests force the handover at many points. Measured: see
//! `docs/problems/lcs.md`; the tests record the counts on fixed passwords.

mod budget;
mod counts;
mod draft;
mod fallback;
mod frontier;
mod group;
mod information;
mod kernel;
mod pace;
mod plan;
mod query;
#[cfg(test)]
mod tests;

use fastrand::Rng;
use fearless_simd::Level;
use querent_core::prelude::*;

use self::budget::{Budget, Halt};
use self::fallback::Fallback;
use self::frontier::{Frontier, sample};
use self::group::Group;
use self::pace::Pace;
use self::plan::Tree;
use crate::rules::{Lcs, Size};

pub fn solve(size: &Size, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    solve_on(Bench::new(*size, Level::new(), Budget::FULL), judge)
}

fn solve_on(mut bench: Bench, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    let runs = counts::find(judge, &mut bench)?;
    let tree = Tree::plan(&runs);
    let mut search = Search { judge, bench, fallback: Fallback::new(runs) };
    match search.resolve(tree, 1) {
        Ok(group) => Ok(Word(group.word(0).to_vec())),
        Err(Halt::OverBudget) => search.fallback.finish(search.judge),
        Err(Halt::Stopped(stop)) => Err(stop),
    }
}

/// What every step works with.
struct Bench {
    size: Size,
    /// The vector instructions that the kernels use.
    level: Level,
    rng: Rng,
    budget: Budget,
}

impl Bench {
    fn new(size: Size, level: Level, budget: Budget) -> Self {
        Self { size, level, rng: Rng::with_seed(0), budget }
    }
}

struct Search<'a, 'judge> {
    judge: &'a mut Judge<'judge, Lcs>,
    bench: Bench,
    fallback: Fallback,
}

impl Search<'_, '_> {
    /// Narrows the order of a tree's letters down to at most `carry` candidates.
    fn resolve(&mut self, tree: Tree, carry: usize) -> Result<Group, Halt> {
        let [long, short] = match tree {
            Tree::Run(run) => return Ok(Group::certain(run)),
            Tree::Merge(halves) => *halves,
        };
        let room = plan::Room::new(&long, &short);
        let a = self.resolve(long, room.for_first())?;
        let b = self.resolve(short, room.for_second(a.count()))?;
        let merged = self.merge(&[a, b], carry)?;
        self.fallback.offer(&merged);
        Ok(merged)
    }

    fn merge(&mut self, sides: &[Group; 2], carry: usize) -> Result<Group, Halt> {
        let Self { judge, bench, fallback } = self;
        let mut frontier = Frontier::new(sides, bench);
        let mut pace = Pace::default();
        loop {
            frontier.deepen(bench)?;
            if let Some(group) = frontier.candidates(carry) {
                return Ok(group);
            }
            let total = frontier.total();
            let query = if let Some(side) = pace.challenge(total) {
                let leaves = sample::leaves(&frontier, &mut bench.rng);
                query::challenge(&leaves, &sides[side])
            } else {
                let samples = sample::words(&frontier, bench);
                if pace.must_decide(samples[0].fits(), total > query::SWEEP_ABOVE) {
                    query::decisive(sides, &sample::leaves(&frontier, &mut bench.rng), bench)
                } else {
                    query::informative(sides, &samples, total, bench)
                }
            };
            bench.budget.allow_query(fallback.most_queries())?;
            let reply = judge.ask(&query)?;
            frontier.learn(query, reply, bench)?;
        }
    }
}
