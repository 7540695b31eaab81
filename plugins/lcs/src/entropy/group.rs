//! What is known about the order of one set of letters.

use querent_core::prelude::*;

/// The candidates for the password cut down to a set of letters. One of them is right. They are
/// distinct orderings of the same letters, and there is at least one.
#[derive(Clone)]
pub struct Group {
    length: usize,
    /// The candidates, end to end.
    letters: Vec<u8>,
}

impl Group {
    pub fn new(length: usize, letters: Vec<u8>) -> Self {
        Self { length, letters }
    }

    pub fn certain(word: Word) -> Self {
        Self::new(word.len(), word.0)
    }

    /// The number of letters in each candidate.
    pub fn length(&self) -> usize {
        self.length
    }

    pub fn count(&self) -> usize {
        self.letters.len() / self.length
    }

    #[inline]
    pub fn word(&self, index: usize) -> &[u8] {
        &self.letters[index * self.length..][..self.length]
    }

    pub fn words(&self) -> impl Iterator<Item = &[u8]> {
        self.letters.chunks(self.length)
    }

    pub fn contains(&self, letter: u8) -> bool {
        self.word(0).contains(&letter)
    }
}
