//! One bit for each of 512 words, and arithmetic on numbers that are stored a digit to a vector.
//!
//! The kernels use nothing but logic operations on these, so every instruction set gives the same
//! results. What takes a `simd` token must be inlined, to be compiled for that instruction set.

use fearless_simd::prelude::*;
use fearless_simd::u64x8;

pub const LANES: usize = 512;

#[derive(Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Bits(pub [u64; LANES / 64]);

/// [`Bits`] in registers.
pub type Vector<S> = u64x8<S>;

impl Bits {
    pub const NONE: Self = Self([0; LANES / 64]);
    pub const ALL: Self = Self([u64::MAX; LANES / 64]);

    pub fn first(lanes: usize) -> Self {
        let part = |index: usize| !u64::MAX.unbounded_shl(lanes.saturating_sub(64 * index) as u32);
        Self(std::array::from_fn(part))
    }

    pub fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, part| any | part) == 0
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.0.iter().map(|part| part.count_ones() as usize).sum()
    }

    /// The lanes whose bit is set.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, mut part)| {
            std::iter::from_fn(move || {
                let lane = (part != 0).then(|| 64 * index + part.trailing_zeros() as usize);
                part &= part.wrapping_sub(1);
                lane
            })
        })
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<S> {
        Vector::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(vector: Vector<S>) -> Self {
        Self(vector.to_array())
    }
}

/// One cell of an LCS table: a bit of the addition in [`crate::subsequence`], for every lane.
/// Returns the new bit of the column, and leaves in `carry` whether the text's letter has matched.
#[inline(always)]
pub fn cell<S: Simd>(flat: Vector<S>, matches: Vector<S>, carry: &mut Vector<S>) -> Vector<S> {
    let after = *carry | (flat & !matches);
    *carry = flat & (matches | *carry);
    after
}

/// Adds one, in the given lanes, to a number whose lowest digit comes first.
#[inline(always)]
pub fn increment<S: Simd>(digits: &mut [Vector<S>], mut lanes: Vector<S>) {
    for digit in digits {
        (*digit, lanes) = (*digit ^ lanes, *digit & lanes);
    }
}

/// Adds two bits to a digit, and returns the carry.
#[inline(always)]
pub fn full_add<S: Simd>(digit: &mut Vector<S>, x: Vector<S>, y: Vector<S>) -> Vector<S> {
    let carry = (x & y) | (*digit & (x | y));
    *digit ^= x ^ y;
    carry
}

/// Transposes eight 64 by 64 matrices: bit c of row r changes places with bit r of row c.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, rows: &mut [Bits; 64]) {
    for distance in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << distance) + 1);
        for block in rows.chunks_exact_mut(2 * distance) {
            let (upper, lower) = block.split_at_mut(distance);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let (x, y) = (upper.load(simd), lower.load(simd));
                let swapped = ((x >> distance as u32) ^ y) & low_halves;
                *upper = Bits::of(x ^ (swapped << distance as u32));
                *lower = Bits::of(y ^ swapped);
            }
        }
    }
}
