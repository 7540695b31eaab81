//! The small changes by which the adversary gets from one password to another.

use fastrand::Rng;
use querent_core::prelude::*;

use crate::letters::Letters;
use crate::rules::Size;

#[derive(Clone, Copy)]
pub enum Edit {
    /// Takes a letter out and puts it back elsewhere.
    Move {
        from: usize,
        to: usize,
    },
    Replace {
        at: usize,
        letter: u8,
    },
}

impl Edit {
    pub fn all(size: Size) -> impl Iterator<Item = Self> {
        (0..size.length).flat_map(move |at| {
            let moves = (0..size.length).map(move |to| Self::Move { from: at, to });
            moves.chain(size.alphabet().map(move |letter| Self::Replace { at, letter }))
        })
    }

    /// Moves, adds or removes a copy of `letter`. It adds and removes in the proportion that keeps
    /// all passwords about equally likely.
    pub fn random(letter: u8, word: &[u8], size: Size, rng: &mut Rng) -> Self {
        let anywhere = rng.usize(..word.len());
        let copies: Vec<_> = (0..word.len()).filter(|&at| word[at] == letter).collect();
        // Each copy can turn into K - 1 letters, and each other letter into one copy.
        let removals = copies.len() * (size.letters - 1);
        let additions = word.len() - copies.len();
        let add = rng.usize(..(additions + removals).max(1)) < additions;
        match rng.choice(copies) {
            Some(from) if rng.bool() => {
                // Short moves are the likeliest to fit, and long ones go furthest.
                let beside = (from + rng.usize(..9)).saturating_sub(4).min(word.len() - 1);
                Self::Move { from, to: if rng.bool() { beside } else { anywhere } }
            }
            Some(at) if !add => Self::Replace { at, letter: rng.u8(size.alphabet()) },
            _ => Self::Replace { at: anywhere, letter },
        }
    }

    pub fn apply(self, word: &Word) -> Word {
        let mut edited = word.clone();
        match self {
            Self::Move { from, to } if from < to => edited[from..=to].rotate_left(1),
            Self::Move { from, to } => edited[to..=from].rotate_right(1),
            Self::Replace { at, letter } => edited[at] = letter,
        }
        edited
    }

    /// Two sets of letters. The reply to a query can only change if the query meets both.
    pub fn reach(self, word: &[u8]) -> (Letters, Letters) {
        match self {
            Self::Move { from, to } => {
                let passed = if from < to { &word[from + 1..=to] } else { &word[to..from] };
                (Letters::of(&[word[from]]), Letters::of(passed))
            }
            Self::Replace { at, letter } => [Letters::of(&[word[at], letter]); 2].into(),
        }
    }
}
