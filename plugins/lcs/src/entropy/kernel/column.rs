//! The LCS of part of each draft with every start of a query.
//!
//! This is [`batch`](super::batch) with the roles swapped: the column runs along the query, and the
//! drafts are the text. The query is given by the `offsets` at which the batch keeps its letters.

use fearless_simd::dispatch;

use super::batch::{Batch, STRIDE};
use super::bits::{self, Bits};

/// Enough for any difference of two replies, with its sign.
pub const DIGITS: usize = 8;

#[derive(Clone)]
pub struct Column {
    /// For each letter of the query, the lanes in which the column does not rise there.
    pub flats: Vec<Bits>,
    /// The height, plus whatever it started from.
    pub height: Box<[Bits; DIGITS]>,
}

impl Column {
    pub fn new() -> Self {
        Self { flats: Vec::new(), height: Box::new([Bits::NONE; DIGITS]) }
    }

    /// Becomes the column of an empty text.
    pub fn reset(&mut self, query_length: usize, height: i32) {
        self.flats.clear();
        self.flats.resize(query_length, Bits::ALL);
        *self.height =
            std::array::from_fn(|digit| [Bits::NONE, Bits::ALL][(height >> digit & 1) as usize]);
    }

    /// Reads the letters that each draft has at these positions.
    pub fn read_all(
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
    pub fn read_after<const N: usize>(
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
