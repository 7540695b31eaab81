//! Vector kernel: which of 512 drafts could still give a reply.
//!
//! Cut the query in two. Let f be the LCS of the merged letters with the first part, and a and b
//! those of the two rests with the second. However the rests are interleaved, the reply is at least
//! the best f + a over all cuts, and likewise f + b, and at most the best f + a + b.
//!
//! The columns here run amain the query, and the drafts are the text.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::batch::{Batch, STRIDE};
use super::bits::{self, Bits, Vector};
use super::draft::{A, B, Route};

/// The most steps in a route.
pub const MAX_STEPS: usize = 8;
/// Enough for any difference of two replies, with its sign.
const DIGITS: usize = 8;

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

#[derive(Clone)]
struct Column {
    flats: Vec<Bits>,
    /// The height, plus whatever it started from.
    height: Box<[Bits; DIGITS]>,
}

impl Workspace {
    pub fn new() -> Self {
        let column = Column { flats: Vec::new(), height: Box::new([Bits::NONE; DIGITS]) };
        let columns = vec![column.clone(); MAX_STEPS + 1];
        Self { trail: columns.clone(), rests: [columns.clone(), columns], spare: column }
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
        self.trail[0].reset(query.len(), 1 - reply as i32);
        self.trail[0].read_all(&mut self.spare, batch, 0..starts[A], &offsets);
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

impl Column {
    fn reset(&mut self, query_length: usize, height: i32) {
        self.flats.clear();
        self.flats.resize(query_length, Bits::ALL);
        *self.height =
            std::array::from_fn(|digit| [Bits::NONE, Bits::ALL][(height >> digit & 1) as usize]);
    }

    /// Reads the letters that each draft has at these positions.
    fn read_all(
        &mut self,
        spare: &mut Self,
        batch: &Batch,
        positions: impl Iterator<Item = usize>,
        offsets: &[usize],
    ) {
        let positions: Vec<_> = positions.collect();
        let (strides, rest) = positions.as_chunks::<STRIDE>();
        for &stride in strides {
            spare.read_after(self, batch, stride, offsets);
            std::mem::swap(self, spare);
        }
        for &position in rest {
            spare.read_after(self, batch, [position], offsets);
            std::mem::swap(self, spare);
        }
    }

    /// Becomes the column that follows another, given each draft's letters at these positions.
    fn read_after<const N: usize>(
        &mut self,
        before: &Self,
        batch: &Batch,
        positions: [usize; N],
        offsets: &[usize],
    ) {
        self.flats.resize(offsets.len(), Bits::ALL);
        dispatch!(batch.level, simd => {
            let mut carries = [Bits::NONE.load(simd); N];
            for ((after, before), &offset) in self.flats.iter_mut().zip(&before.flats).zip(offsets) {
                let places = &batch.places[offset..][..batch.length];
                let mut flat = before.load(simd);
                for (&position, carry) in positions.iter().zip(&mut carries) {
                    flat = bits::cell(flat, places[position].load(simd), carry);
                }
                *after = Bits::of(flat);
            }
            for (after, before) in self.height.iter_mut().zip(before.height.iter()) {
                let mut digit = before.load(simd);
                for carry in &mut carries {
                    (digit, *carry) = (digit ^ *carry, digit & *carry);
                }
                *after = Bits::of(digit);
            }
        });
    }
}

/// Moves the cut amain the query. `N` digits must hold the rests' total length.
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
        // A letter of the query bemains to one side, so the two rests never rise together.
        most.advance(flat.load(simd), main.load(simd) & other.load(simd));
    }
    let [least_below, least_equal] = least.miss(simd, &merged.height);
    let [most_below, most_equal] = most.miss(simd, &merged.height);
    Verdict {
        possible: Bits::of((least_below | least_equal) & !most_below),
        certain: Bits::of(least_equal & most_equal),
    }
}

/// How far the best total over the cuts so far is ahead of the merged letters alone. It is stored
/// less one, so that its sign says whether it is zero.
struct Lead<S: Simd, const N: usize>([Vector<S>; N]);

impl<S: Simd, const N: usize> Lead<S, N> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self([Bits::ALL.load(simd); N])
    }

    /// Up if only the rest rises here; down, but not below zero, if only the merged letters do.
    #[inline(always)]
    fn advance(&mut self, merged_flat: Vector<S>, rest_flat: Vector<S>) {
        let mut flips = (merged_flat ^ rest_flat) & (merged_flat | !self.0[N - 1]);
        for digit in &mut self.0 {
            (*digit, flips) = (*digit ^ flips, flips & !(*digit ^ merged_flat));
        }
    }

    /// The lanes in which the total is below the reply, and those in which it is equal.
    #[inline(always)]
    fn miss(&self, simd: S, height: &[Bits; DIGITS]) -> [Vector<S>; 2] {
        let [mut carry, mut digit, mut nonzero] = [Bits::NONE.load(simd); 3];
        for (place, height) in height.iter().enumerate() {
            digit = self.0[place.min(N - 1)];
            carry = bits::full_add(&mut digit, height.load(simd), carry);
            nonzero |= digit;
        }
        [digit, !nonzero]
    }
}
