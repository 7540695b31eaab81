//! The best total of two LCS over all the cuts of a query, found in one pass.

use fearless_simd::prelude::*;

use super::bits::{self, Bits, Vector};
use super::column::DIGITS;

/// How far the best total over the cuts so far is ahead of the merged letters alone. It is stored
/// less one, so that its sign says whether it is zero.
pub struct Lead<S: Simd, const N: usize>([Vector<S>; N]);

impl<S: Simd, const N: usize> Lead<S, N> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self([Bits::ALL.load(simd); N])
    }

    /// The lanes in which the latest cut is as good as any before it.
    #[inline(always)]
    pub fn is_zero(&self) -> Vector<S> {
        self.0[N - 1]
    }

    /// Up if only the rest rises here; down, but not below zero, if only the merged letters do.
    #[inline(always)]
    pub fn advance(&mut self, merged_flat: Vector<S>, rest_flat: Vector<S>) {
        let mut flips = (merged_flat ^ rest_flat) & (merged_flat | !self.0[N - 1]);
        for digit in &mut self.0 {
            (*digit, flips) = (*digit ^ flips, flips & !(*digit ^ merged_flat));
        }
    }

    /// The lanes in which the total is below the reply, and those in which it is equal.
    #[inline(always)]
    pub fn miss(&self, simd: S, height: &[Bits; DIGITS]) -> [Vector<S>; 2] {
        let [mut carry, mut digit, mut nonzero] = [Bits::NONE.load(simd); 3];
        for (place, height) in height.iter().enumerate() {
            digit = self.0[place.min(N - 1)];
            carry = bits::full_add(&mut digit, height.load(simd), carry);
            nonzero |= digit;
        }
        [digit, !nonzero]
    }
}
