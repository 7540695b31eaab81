//! Every start of an interleaving that the replies so far allow.
//!
//! The true order always continues one of these leaves. A reply thins them out, and they then grow
//! by a few letters until there are enough again. So a merge with far too many interleavings to list
//! is decoded from left to right.

mod block;
mod pile;
pub mod sample;
mod urn;

use std::collections::BTreeMap;

use querent_core::prelude::*;

use self::block::{Block, Branch, Clue, ClueSet};
use self::pile::Pile;
use super::Bench;
use super::budget::{Halt, Work};
use super::draft::{Route, interleavings};
use super::group::Group;
use super::kernel::bounds::{MAX_STEPS, Workspace};

/// More leaves let a sweep look further ahead. Doubling this saves under half a query a match.
const ENOUGH_LEAVES: usize = 60_000;
const MOST_BRANCHES: usize = 2000;

pub struct Frontier {
    /// The letters in a merged word.
    length: usize,
    blocks: Vec<Block>,
    clues: Vec<Clue>,
    workspace: Workspace,
}

impl Frontier {
    /// Starts from every pair of the sides' candidates.
    pub fn new([a, b]: &[Group; 2], bench: &mut Bench) -> Self {
        let length = a.length() + b.length();
        let mut pile = Pile::default();
        for (a, b) in a.words().flat_map(|a| b.words().map(move |b| (a, b))) {
            pile.top(length).extend(a.iter().chain(b));
        }
        let routes = [Route::empty([a.length(), b.length()])];
        let block = |drafts| Block::new(drafts, length, &routes, bench);
        let blocks = pile.blocks.into_iter().map(block).collect();
        Self { length, blocks, clues: Vec::new(), workspace: Workspace::new() }
    }

    fn branches(&self) -> impl Iterator<Item = (&Block, &Branch)> {
        self.blocks
            .iter()
            .flat_map(|block| block.branches.iter().map(move |branch| (block, branch)))
    }

    fn pending_clues(&self) -> impl Iterator<Item = &Clue> {
        let pending = self.branches().fold(0, |set, (_, branch)| set | branch.pending);
        members(&self.clues, pending).map(|(_, clue)| clue)
    }

    /// The number of words that the leaves stand for.
    pub fn total(&self) -> f64 {
        let words =
            |branch: &Branch| branch.alive.count() as f64 * interleavings(branch.route.left());
        self.branches().map(|(_, branch)| words(branch)).sum()
    }

    fn leaves(&self) -> usize {
        self.branches().map(|(_, branch)| branch.alive.count()).sum()
    }

    /// Whether each leaf stands for one word, which then fits every reply.
    fn is_complete(&self) -> bool {
        self.branches().all(|(_, branch)| branch.route.is_final())
    }

    /// All the words that fit, once they are known and there are at most `limit`.
    pub fn candidates(&self, limit: usize) -> Option<Group> {
        let finished = (self.is_complete() && self.leaves() <= limit).then(|| self.piles())?;
        Some(Group::new(self.length, finished.into_values().next()?.blocks.concat()))
    }

    /// Drops the leaves that cannot give this reply.
    pub fn learn(&mut self, query: Word, reply: usize, bench: &mut Bench) -> Result<(), Halt> {
        ensure!(reply <= query.len(), "a reply is longer than its query");
        if self.clues.len() == ClueSet::BITS as usize {
            return Err(Halt::OverBudget);
        }
        let clue = Clue { query, reply };
        for block in &mut self.blocks {
            block.apply(&clue, self.clues.len(), &mut self.workspace, bench);
        }
        self.clues.push(clue);
        self.check(bench)
    }

    /// Lengthens the leaves until there are enough, or all are final.
    pub fn deepen(&mut self, bench: &mut Bench) -> Result<(), Halt> {
        while !self.is_complete() && self.leaves() < ENOUGH_LEAVES {
            self.branch(bench)?;
        }
        Ok(())
    }

    /// Writes the leaves out as drafts, and continues those as far as the branches allow.
    fn branch(&mut self, bench: &mut Bench) -> Result<(), Halt> {
        let piles = self.piles();
        bench.budget.spend(Work::Draft, self.leaves());
        let branches_for = |steps| {
            let of_pile =
                |(&rests, pile): (_, &Pile)| Route::all(rests, steps).len() * pile.blocks.len();
            piles.iter().map(of_pile).sum::<usize>()
        };
        let affordable = |&steps: &usize| branches_for(steps) <= MOST_BRANCHES;
        let steps = (2..=MAX_STEPS).take_while(affordable).last().unwrap_or(1);

        // Freeing the old blocks one by one lets each new one take over warm memory.
        let mut old_blocks = std::mem::take(&mut self.blocks).into_iter();
        for (rests, pile) in piles {
            let routes = Route::all(rests, steps);
            for drafts in pile.blocks {
                drop(old_blocks.next());
                let mut block = Block::new(drafts, self.length, &routes, bench);
                for (index, clue) in members(&self.clues, pile.pending) {
                    block.apply(clue, index, &mut self.workspace, bench);
                }
                self.blocks.push(block);
            }
        }
        self.check(bench)
    }

    /// The leaves as drafts, by the lengths of their rests.
    fn piles(&self) -> BTreeMap<[usize; 2], Pile> {
        let mut piles = BTreeMap::<_, Pile>::new();
        for (block, Branch { route, alive, pending }) in self.branches() {
            let pile = piles.entry(route.open()).or_default();
            alive.lanes().for_each(|lane| route.follow(block.draft(lane), pile.top(self.length)));
            pile.pending |= pending;
        }
        piles
    }

    fn check(&self, bench: &Bench) -> Result<(), Halt> {
        ensure!(self.branches().next().is_some(), "no password fits all the replies");
        bench.budget.allow_work()
    }
}

fn members(clues: &[Clue], set: ClueSet) -> impl Iterator<Item = (usize, &Clue)> {
    clues.iter().enumerate().filter(move |(index, _)| set >> index & 1 == 1)
}
