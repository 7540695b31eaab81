//! A batch of drafts with rests of the same lengths, each continued along the same routes.
//!
//! Continuing all the drafts alike keeps them in their lanes. A draft and a route together are a
//! *leaf*, and cost one bit to keep until they are written out as a draft of their own.

use querent_core::prelude::*;

use crate::entropy::Bench;
use crate::entropy::budget::Work;
use crate::entropy::draft::Route;
use crate::entropy::kernel::batch::Batch;
use crate::entropy::kernel::bits::Bits;
use crate::entropy::kernel::bounds::Workspace;
use crate::letters::Letters;

/// A query and its reply.
pub struct Clue {
    pub query: Word,
    pub reply: usize,
}

/// Some of a merge's clues, one bit each.
pub type ClueSet = u128;

pub struct Block {
    drafts: Vec<u8>,
    batch: Batch,
    rests: [usize; 2],
    steps: usize,
    /// Those with a leaf left.
    pub branches: Vec<Branch>,
}

/// The leaves that share a route.
pub struct Branch {
    pub route: Route,
    pub alive: Bits,
    /// The clues that some leaf here is not yet certain to meet.
    pub pending: ClueSet,
}

impl Block {
    pub fn new(drafts: Vec<u8>, length: usize, routes: &[Route], bench: &mut Bench) -> Self {
        let batch = Batch::new(bench.level, length, &drafts, Letters::of(&drafts[..length]));
        bench.budget.spend(Work::Position, length);
        let branch = |&route| Branch { route, alive: batch.occupied, pending: 0 };
        let branches = routes.iter().map(branch).collect();
        let steps = routes.iter().map(Route::steps).max().unwrap_or(0);
        Self { drafts, batch, rests: routes[0].rests, steps, branches }
    }

    pub fn draft(&self, lane: usize) -> &[u8] {
        &self.drafts[lane * self.batch.length..][..self.batch.length]
    }

    /// Drops the leaves that cannot meet the merge's clue of this index.
    pub fn apply(
        &mut self,
        clue: &Clue,
        index: usize,
        workspace: &mut Workspace,
        bench: &mut Bench,
    ) {
        if self.branches.is_empty() {
            return;
        }
        let Clue { query, reply } = clue;
        bench.budget.spend(Work::Cell, 2 * self.batch.length * query.len());
        bench.budget.spend(Work::Cut, self.branches.len() * query.len());
        let mut examiner = workspace.examine(&self.batch, self.rests, self.steps, query, *reply);
        self.branches.retain_mut(|branch| {
            let verdict = examiner.verdict(branch.route);
            branch.alive = branch.alive.and(verdict.possible);
            let undecided = branch.alive.and(verdict.certain) != branch.alive;
            branch.pending |= ClueSet::from(undecided) << index;
            branch.alive != Bits::NONE
        });
    }
}
