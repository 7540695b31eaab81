//! Letters as indices and as sets.

/// The size of a table indexed by [`slot`].
pub const SLOTS: usize = 32;

/// A letter's index, from 1 for `a`. No letter has slot 0.
#[inline]
pub fn slot(letter: u8) -> usize {
    usize::from(letter) % SLOTS
}

/// A set of letters, one bit each.
#[derive(Clone, Copy)]
pub struct Letters(u32);

impl Letters {
    pub fn of(word: &[u8]) -> Self {
        Self(word.iter().fold(0, |set, &letter| set | 1 << slot(letter)))
    }

    pub fn iter(self) -> impl Iterator<Item = u8> {
        let remaining = std::iter::successors(Some(self.0), |set| Some(set & set.wrapping_sub(1)));
        remaining.take_while(|&set| set != 0).map(|set| b'a' - 1 + set.trailing_zeros() as u8)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
