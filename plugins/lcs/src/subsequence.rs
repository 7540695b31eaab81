//! The longest common subsequence with a fixed word, one addition a letter.
//!
//! Take the textbook table of a text against the word. Its column for the text so far holds
//! LCS(text, word[..y]) for each y, and rises by 0 or 1 at each letter of the word. So a column
//! fits in a `u128`, and the next one follows from an addition and a few masks.

use crate::letters::{SLOTS, slot};

/// A word of at most 128 letters, as the positions of each letter.
pub struct Pattern([u128; SLOTS]);

impl Pattern {
    pub fn new(word: &[u8]) -> Self {
        let mut places = [0; SLOTS];
        for (position, &letter) in word.iter().enumerate() {
            places[slot(letter)] |= 1 << position;
        }
        Self(places)
    }

    #[inline]
    pub fn lcs(&self, text: &[u8]) -> usize {
        // Bit y of the column is 0 where it rises at the word's letter y.
        let column = text.iter().fold(u128::MAX, |column, &letter| {
            let places = self.0[slot(letter)];
            column.wrapping_add(column & places) | (column & !places)
        });
        column.count_zeros() as usize
    }
}
