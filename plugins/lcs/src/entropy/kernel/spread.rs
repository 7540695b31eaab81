//! 512 words, sorted by their replies to a query that changes a letter at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::bits::Bits;
use crate::rules::MAX_LENGTH;

/// The counts that share each sum across a vector, which is the slow step.
const FIELDS: usize = 4;

pub struct Spread {
    /// The words that give each reply.
    words: Vec<Bits>,
    /// From the least reply that some word gives to the greatest.
    replies: Range<usize>,
}

impl Spread {
    /// There must be at least one reply.
    pub fn new(replies: &[u8]) -> Self {
        let mut words = vec![Bits::NONE; MAX_LENGTH + 1 + FIELDS];
        for (lane, &reply) in replies.iter().enumerate() {
            words[usize::from(reply)].0[lane / 64] |= 1 << (lane % 64);
        }
        let mut spread = Self { words, replies: 0..MAX_LENGTH + 1 };
        spread.trim();
        spread
    }

    /// Adds one to the replies in these lanes.
    #[inline(always)]
    pub fn raise<S: Simd>(&mut self, simd: S, lanes: Bits) {
        self.replies.end += 1;
        pass_on(simd, self.words[self.replies.clone()].iter_mut(), lanes);
        self.trim();
    }

    /// Takes one off the replies in these lanes.
    #[inline(always)]
    pub fn lower<S: Simd>(&mut self, simd: S, lanes: Bits) {
        self.replies.start = self.replies.start.saturating_sub(1);
        pass_on(simd, self.words[self.replies.clone()].iter_mut().rev(), lanes);
        self.trim();
    }

    /// Reports how many words would give each reply if these lanes were raised, from the least up.
    #[inline(always)]
    pub fn tally_raised<S: Simd>(&self, simd: S, lanes: Bits, mut report: impl FnMut(u16)) {
        let (lanes, mut below) = (lanes.load(simd), Bits::NONE.load(simd));
        let replies = &self.words[self.replies.start..self.replies.end + FIELDS];
        for words in replies.as_chunks::<FIELDS>().0 {
            let mut packed = Bits::NONE.load(simd);
            for (field, words) in (0u32..).zip(words) {
                packed |= (words.load(simd) & !lanes | below & lanes).count_ones() << (16 * field);
                below = words.load(simd);
            }
            let sum = packed.reduce_sum();
            (0..FIELDS).for_each(|field| report((sum >> (16 * field)) as u16));
        }
    }

    #[inline(always)]
    fn trim(&mut self) {
        while self.words[self.replies.start].is_empty() {
            self.replies.start += 1;
        }
        while self.words[self.replies.end - 1].is_empty() {
            self.replies.end -= 1;
        }
    }
}

/// Moves these lanes of each set to the next set.
#[inline(always)]
fn pass_on<'a, S: Simd>(simd: S, sets: impl Iterator<Item = &'a mut Bits>, lanes: Bits) {
    let (lanes, mut previous) = (lanes.load(simd), Bits::NONE.load(simd));
    for set in sets {
        let old = set.load(simd);
        *set = Bits::of(old & !lanes | previous & lanes);
        previous = old;
    }
}
