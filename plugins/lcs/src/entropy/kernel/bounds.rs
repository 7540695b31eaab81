//! Which of 512 drafts could still give a reply.
//!
//! Cut the query in two. Let f be the LCS of the merged letters with the first part, and a and b
//! those of the two rests with the second. However the rests are interleaved, the reply is at least
//! the best f + a over all cuts, and likewise f + b, and at most the best f + a + b.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::batch::Batch;
use super::bits::Bits;
use super::column::{Column, DIGITS};
use super::lead::Lead;
use crate::entropy::draft::{A, B, Route};

/// The most steps in a route.
pub const MAX_STEPS: usize = 12;

/// What a reply says about the drafts at the end of one route.
pub struct Verdict {
    /// Those that may yet give the reply.
    pub possible: Bits,
    /// Those that give it however they are finished.
    pub certain: Bits,
}

/// Room for the columns, kept from one batch to the next.
pub struct Workspace {
    /// The merged letters' column after each step of the last route.
    trail: Vec<Column>,
    /// For each side, the column of its rest after giving up each number of letters. These are
    /// read from the end of both the query and the draft.
    rests: [Vec<Column>; 2],
    spare: Column,
}

/// Holds one batch against one query and reply.
pub struct Examiner<'a> {
    workspace: &'a mut Workspace,
    batch: &'a Batch,
    /// Where the batch keeps each letter of the query.
    offsets: Vec<usize>,
    last: Route,
}

impl Workspace {
    pub fn new() -> Self {
        let columns = vec![Column::new(); MAX_STEPS + 1];
        Self { trail: columns.clone(), rests: [columns.clone(), columns], spare: Column::new() }
    }

    /// Prepares for routes of up to `steps` steps from drafts with these rests.
    pub fn examine<'a>(
        &'a mut self,
        batch: &'a Batch,
        rests: [usize; 2],
        steps: usize,
        query: &[u8],
        reply: usize,
    ) -> Examiner<'a> {
        let last = Route::empty(rests);
        let starts = last.starts(batch.length);
        // Letters that start the query and every draft are matched, whatever follows.
        let all_have =
            |&(at, &letter): &(usize, &u8)| batch.places_of(letter)[at] == batch.occupied;
        let head = (0..starts[A]).zip(query).take_while(all_have).count();
        let query = &query[head..];
        let mut offsets: Vec<_> = query.iter().rev().map(|&letter| batch.offset(letter)).collect();
        for side in [A, B] {
            let (columns, kept) = (&mut self.rests[side], steps.min(rests[side]));
            let beyond_routes = starts[side] + kept..starts[side] + rests[side];
            columns[kept].reset(query.len(), 0);
            columns[kept].read_all(&mut self.spare, batch, beyond_routes.rev(), &offsets);
            for taken in (0..kept).rev() {
                let (longer, shorter) = columns.split_at_mut(taken + 1);
                longer[taken].read_after(&shorter[0], batch, [starts[side] + taken], &offsets);
            }
        }
        offsets.reverse();
        // Leads are stored less one, so this start makes a height plus a lead the miss of the reply.
        self.trail[0].reset(query.len(), 1 + head as i32 - reply as i32);
        self.trail[0].read_all(&mut self.spare, batch, head..starts[A], &offsets);
        Examiner { workspace: self, batch, offsets, last }
    }
}

impl Examiner<'_> {
    /// Quickest when each route starts like the one before.
    pub fn verdict(&mut self, route: Route) -> Verdict {
        let Workspace { trail, rests, .. } = &mut *self.workspace;
        let mut next = route.starts(self.batch.length);
        for step in 0..route.steps() {
            let side = route.side(step);
            if step >= route.shared_steps(&self.last) {
                let (before, after) = trail.split_at_mut(step + 1);
                after[0].read_after(&before[step], self.batch, [next[side]], &self.offsets);
            }
            next[side] += 1;
        }
        self.last = route;

        // One lower bound is enough. A's is the better, unless its rest is much the shorter.
        let left = route.left();
        let sides = if 3 * left[A] >= left[B] { [A, B] } else { [B, A] };
        let (merged, rests) =
            (&trail[route.steps()], sides.map(|side| &rests[side][route.taken[side]]));
        dispatch!(self.batch.level, simd => match left[A] + left[B] {
            0..=16 => compare::<_, 5>(simd, merged, rests),
            17..=32 => compare::<_, 6>(simd, merged, rests),
            _ => compare::<_, DIGITS>(simd, merged, rests),
        })
    }
}

/// Moves the cut along the query. `N` digits must hold the rests' total length.
#[inline(always)]
fn compare<S: Simd, const N: usize>(
    simd: S,
    merged: &Column,
    [main, other]: [&Column; 2],
) -> Verdict {
    let (mut least, mut most) = (Lead::<S, N>::zero(simd), Lead::<S, N>::zero(simd));
    let rests = main.flats.iter().rev().zip(other.flats.iter().rev());
    for (flat, (main, other)) in merged.flats.iter().zip(rests) {
        least.advance(flat.load(simd), main.load(simd));
        // A letter of the query belongs to one side, so the two rests never rise together.
        most.advance(flat.load(simd), main.load(simd) & other.load(simd));
    }
    let [least_below, least_equal] = least.miss(simd, &merged.height);
    let [most_below, most_equal] = most.miss(simd, &merged.height);
    Verdict {
        possible: Bits::of((least_below | least_equal) & !most_below),
        certain: Bits::of(least_equal & most_equal),
    }
}
