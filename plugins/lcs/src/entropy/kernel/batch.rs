//! The LCS of one query with 512 words at once.
//!
//! This is the addition of [`crate::subsequence`] turned on its side. Each word has one bit of a
//! vector, and the carry ripples along the positions, so a cell of the table costs two three-way
//! logic operations for all the words together.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::bits::{self, Bits, LANES, Vector};
use crate::letters::{Letters, SLOTS, slot};

/// The letters read in each pass over a column. Their carries ripple side by side.
pub const STRIDE: usize = 4;

pub struct Batch {
    pub level: Level,
    pub length: usize,
    /// For each letter and then each position, the words that have that letter there.
    pub places: Vec<Bits>,
    /// Where each letter's positions start. Letters that no word has share the empty ones at 0.
    offsets: [usize; SLOTS],
    pub occupied: Bits,
}

impl Batch {
    /// Takes up to [`LANES`] words of the given length, end to end. `alphabet` has all their letters.
    pub fn new(level: Level, length: usize, words: &[u8], alphabet: Letters) -> Self {
        let slots: Vec<_> = alphabet.iter().map(slot).collect();
        let mut offsets = [0; SLOTS];
        (1..).zip(&slots).for_each(|(row, &slot)| offsets[slot] = row * length);
        let mut places = vec![Bits::NONE; (1 + slots.len()) * length];
        let occupied = Bits::first(words.len() / length);
        let mut rows = [Bits::NONE; 64];
        for start in (0..length).step_by(8) {
            // Eight letters of a word make a row. Transposing gives a vector for each of their bits.
            for (lane, at) in (start..words.len()).step_by(length).enumerate() {
                rows[lane % 64].0[lane / 64] = first_eight(&words[at..]);
            }
            dispatch!(level, simd => {
                bits::transpose(simd, &mut rows);
                for (position, byte) in (start..length).zip(rows.chunks_exact(8)) {
                    let low = decode(byte[0].load(simd), byte[1].load(simd));
                    let middle = decode(byte[2].load(simd), byte[3].load(simd));
                    let (top, occupied) = (byte[4].load(simd), occupied.load(simd));
                    let high = [!top & occupied, top & occupied];
                    for &slot in &slots {
                        let words = low[slot % 4] & middle[slot / 4 % 4] & high[slot / 16];
                        places[offsets[slot] + position] = Bits::of(words);
                    }
                }
            });
        }
        Self { level, length, places, offsets, occupied }
    }

    /// Where a letter's positions start in `places`.
    #[inline]
    pub fn offset(&self, letter: u8) -> usize {
        self.offsets[slot(letter)]
    }

    /// For each position, the words that have this letter there.
    #[inline]
    pub fn places_of(&self, letter: u8) -> &[Bits] {
        &self.places[self.offset(letter)..][..self.length]
    }

    /// Every word's column for the empty query.
    pub fn flat(&self) -> Vec<Bits> {
        vec![Bits::ALL; self.length]
    }

    /// Every word's column for this query.
    pub fn columns(&self, query: &[u8]) -> Vec<Bits> {
        let mut columns = self.flat();
        self.extend(&mut columns, query);
        columns
    }

    /// Reads more letters of the query.
    pub fn extend(&self, columns: &mut [Bits], letters: &[u8]) {
        dispatch!(self.level, simd => {
            let (strides, rest) = letters.as_chunks::<STRIDE>();
            for &stride in strides {
                self.pass(simd, columns, stride);
            }
            match *rest {
                [a] => self.pass(simd, columns, [a]),
                [a, b] => self.pass(simd, columns, [a, b]),
                [a, b, c] => self.pass(simd, columns, [a, b, c]),
                _ => {}
            }
        });
    }

    #[inline(always)]
    fn pass<S: Simd, const N: usize>(&self, simd: S, columns: &mut [Bits], letters: [u8; N]) {
        let mut places: [&[Bits]; N] = [&[]; N];
        for (places, letter) in places.iter_mut().zip(letters) {
            *places = &self.places[self.offset(letter)..][..columns.len()];
        }
        let mut carries = [Bits::NONE.load(simd); N];
        for position in 0..columns.len() {
            let mut flat = columns[position].load(simd);
            for (places, carry) in places.iter().zip(&mut carries) {
                flat = bits::cell(flat, places[position].load(simd), carry);
            }
            columns[position] = Bits::of(flat);
        }
    }

    /// Each word's LCS with the query.
    pub fn replies(&self, query: &[u8]) -> [u8; LANES] {
        let columns = self.columns(query);
        let mut replies = [0; LANES];
        dispatch!(self.level, simd => {
            let digits = heights::<_, 7>(simd, &columns);
            for (part, replies) in replies.chunks_exact_mut(64).enumerate() {
                let mut sum = u8x64::splat(simd, 0);
                for (place, digit) in digits.iter().enumerate() {
                    sum = mask8x64::from_bitmask(simd, digit[part]).select(sum | (1 << place), sum);
                }
                sum.store_slice(replies);
            }
        });
        replies
    }

    /// The sum of all the words' LCS.
    pub fn total(&self, columns: &[Bits]) -> u64 {
        dispatch!(self.level, simd => {
            let mut sums = Bits::NONE.load(simd);
            for bits in columns {
                sums += bits.load(simd).count_zeros();
            }
            sums.reduce_sum()
        })
    }

    /// How many words have each LCS, modulo 32. Replies to one query are seldom that far apart.
    pub fn tally(&self, columns: &[Bits]) -> [u16; 32] {
        let mut tally = [0; 32];
        dispatch!(self.level, simd => {
            let [d0, d1, d2, d3, d4] = heights(simd, columns);
            let (low, middle) = (decode(d0, d1), decode(d2, d3));
            let high = [!d4 & self.occupied.load(simd), d4 & self.occupied.load(simd)];
            for (quad, counts) in tally.chunks_exact_mut(4).enumerate() {
                let words = high[quad / 4] & middle[quad % 4];
                // Four counts share each sum across the vector, which is the slow step.
                let mut packed = Bits::NONE.load(simd);
                for (field, &low) in (0u32..).zip(&low) {
                    packed |= (words & low).count_ones() << (16 * field);
                }
                let sum = packed.reduce_sum();
                for (field, count) in counts.iter_mut().enumerate() {
                    *count = (sum >> (16 * field)) as u16;
                }
            }
        });
        tally
    }
}

/// Up to eight letters as one number, the first lowest.
#[inline]
fn first_eight(letters: &[u8]) -> u64 {
    let of_fewer = || letters.iter().rfold(0, |row, &letter| row << 8 | u64::from(letter));
    letters.first_chunk().map_or_else(of_fewer, |eight| u64::from_le_bytes(*eight))
}

/// The lanes in which two binary digits spell 0, 1, 2 and 3.
#[inline(always)]
fn decode<S: Simd>(ones: Vector<S>, twos: Vector<S>) -> [Vector<S>; 4] {
    [!twos & !ones, !twos & ones, twos & !ones, twos & ones]
}

/// The lowest binary digits of each column's height.
#[inline(always)]
fn heights<S: Simd, const DIGITS: usize>(simd: S, columns: &[Bits]) -> [Vector<S>; DIGITS] {
    let mut digits = [Bits::NONE.load(simd); DIGITS];
    let (pairs, odd) = columns.as_chunks();
    for [x, y] in pairs {
        let carry = bits::full_add(&mut digits[0], !x.load(simd), !y.load(simd));
        bits::increment(&mut digits[1..], carry);
    }
    for x in odd {
        bits::increment(&mut digits, !x.load(simd));
    }
    digits
}
