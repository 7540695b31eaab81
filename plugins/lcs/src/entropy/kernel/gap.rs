//! What any letter would add to 512 replies, if it were put into a gap in the query.
//!
//! Cut a word in two, and add the LCS of its first part with the letters before the gap to that of
//! its second part with the letters after. The best total over all cuts is the reply. A new letter
//! adds one if the word has it between two best cuts, where neither part uses it. So one pass finds
//! those positions, and then each letter costs one operation a position.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::batch::Batch;
use super::bits::{self, Bits};
use super::column::DIGITS;
use super::lead::Lead;

/// A gap that moves through a query from left to right.
pub struct Gap<'a> {
    batch: &'a Batch,
    /// The column of the letters before the gap.
    before: Vec<Bits>,
    /// The column of each ending of the query, from the shortest up, read from the right.
    endings: Vec<Bits>,
    /// For each position, the words in which it lies between two best cuts.
    free: Vec<Bits>,
    /// From the first position that is free in some word to the last.
    band: Range<usize>,
    /// For each position, the words in which the cut after it beats all earlier cuts.
    records: Vec<Bits>,
}

impl<'a> Gap<'a> {
    /// Starts with no letters before it.
    pub fn new(batch: &'a Batch, query: &[u8]) -> Self {
        let mut endings = vec![Bits::ALL; (query.len() + 1) * batch.length];
        dispatch!(batch.level, simd => {
            let (mut last, rest) = endings.split_at_mut(batch.length);
            for (column, &letter) in rest.chunks_exact_mut(batch.length).zip(query.iter().rev()) {
                let mut carry = Bits::NONE.load(simd);
                let cells = column.iter_mut().zip(&*last).zip(batch.places_of(letter));
                for ((after, flat), places) in cells.rev() {
                    *after = Bits::of(bits::cell(flat.load(simd), places.load(simd), &mut carry));
                }
                last = column;
            }
        });
        Self {
            batch,
            before: batch.flat(),
            endings,
            free: batch.flat(),
            band: 0..0,
            records: batch.flat(),
        }
    }

    /// Puts a letter before the gap.
    pub fn push(&mut self, letter: u8) {
        self.batch.extend(&mut self.before, &[letter]);
    }

    /// Opens the gap between the letters pushed so far and the last `ending` letters of the query.
    pub fn open(&mut self, ending: usize) {
        dispatch!(self.batch.level, simd => match self.batch.length {
            0..=32 => self.find_free::<_, 6>(simd, ending),
            _ => self.find_free::<_, DIGITS>(simd, ending),
        })
    }

    #[inline(always)]
    fn find_free<S: Simd, const N: usize>(&mut self, simd: S, ending: usize) {
        let columns = self.before.iter().zip(&self.endings[ending * self.batch.length..]);
        let mut lead = Lead::<S, N>::zero(simd);
        for ((before, after), (free, record)) in
            columns.zip(self.free.iter_mut().zip(&mut self.records))
        {
            let (before, after) = (before.load(simd), after.load(simd));
            let at_best = lead.is_zero() & after;
            (*free, *record) = (Bits::of(at_best & before), Bits::of(at_best & !before));
            lead.advance(before, after);
        }
        let mut beaten = Bits::NONE.load(simd);
        for (free, record) in self.free.iter_mut().zip(&self.records).rev() {
            *free = Bits::of(free.load(simd) & !beaten);
            beaten |= record.load(simd);
        }
        let end = self.free.iter().rposition(|free| !free.is_empty()).map_or(0, |last| last + 1);
        self.band = self.free[..end].iter().take_while(|free| free.is_empty()).count()..end;
    }

    /// The words whose reply this letter would raise.
    #[inline(always)]
    pub fn gains<S: Simd>(&self, simd: S, letter: u8) -> Bits {
        let mut gains = Bits::NONE.load(simd);
        let places = &self.batch.places_of(letter)[self.band.clone()];
        for (free, places) in self.free[self.band.clone()].iter().zip(places) {
            gains |= free.load(simd) & places.load(simd);
        }
        Bits::of(gains)
    }
}
