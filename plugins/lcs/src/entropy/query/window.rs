//! The stretch of the merged word that the next query is about.
//!
//! A query is a head, a free part and a tail. The head is what all the samples start with, and only
//! the free part is searched for, on the samples' letters in the window.

use querent_core::prelude::*;

use super::panel::BLANK;
use crate::entropy::draft::{A, B};
use crate::entropy::frontier::sample::Sample;
use crate::entropy::group::Group;
use crate::letters::{Letters, SLOTS, slot};

pub struct Window {
    head: Vec<u8>,
    tail: Vec<u8>,
    pub alphabet: Letters,
    /// The side of each letter.
    pub sides: [usize; SLOTS],
    /// The number of each side's letters that follow the head.
    after_head: [usize; 2],
    /// Those of them that are in the window.
    pub quotas: [usize; 2],
    pub is_sweep: bool,
}

impl Window {
    /// All that is in doubt. The tail is what all the samples end with.
    pub fn whole(groups: &[Group; 2], samples: &[Sample]) -> Self {
        let mut sides = [A; SLOTS];
        groups[B].word(0).iter().for_each(|&letter| sides[slot(letter)] = B);
        let by_side = |word: &[u8]| {
            [A, B].map(|side| word.iter().filter(|&&letter| sides[slot(letter)] == side).count())
        };
        let first = &samples[0].word;
        let differs = |&at: &usize| samples.iter().any(|sample| sample.word[at] != first[at]);
        let start = (0..first.len()).find(differs).unwrap_or(0);
        let end = (0..first.len()).rfind(differs).map_or(first.len(), |last| last + 1);
        Self {
            head: first[..start].to_vec(),
            tail: first[end..].to_vec(),
            alphabet: Letters::of(first),
            sides,
            after_head: by_side(&first[start..]),
            quotas: by_side(&first[start..end]),
            is_sweep: false,
        }
    }

    /// Ends where the leaves do, and has the rest of A for a tail. Matching that tail uses up the
    /// rest of the password, however B is spread through it. So the reply depends on little but
    /// the leaves, and can thin them out at once.
    pub fn sweep(groups: &[Group; 2], samples: &[Sample]) -> Self {
        let whole = Self::whole(groups, samples);
        let beyond = [A, B].map(|side| {
            let rests = samples.iter().map(|sample| sample.rests[side]);
            // The head may reach past the leaves, and the window must still hold a letter.
            rests.fold(whole.after_head[side].saturating_sub(1), usize::min)
        });
        let mut tail = samples[0].word.clone();
        tail.retain(|&letter| whole.sides[slot(letter)] == A);
        tail.drain(..tail.len() - beyond[A]);
        let quotas = [A, B].map(|side| whole.after_head[side] - beyond[side]);
        Self { tail, quotas, is_sweep: true, ..whole }
    }

    /// At least 1.
    pub fn width(&self) -> usize {
        self.quotas[A] + self.quotas[B]
    }

    /// The letters of a query that are not free.
    pub fn fixed_letters(&self) -> usize {
        self.head.len() + self.tail.len()
    }

    pub fn query(&self, free_part: &[u8]) -> Word {
        Word([&self.head, free_part, &self.tail].concat())
    }

    /// The window's quotas without those letters of B that a sample's leaf left open.
    pub fn settled_quotas(&self, sample: &Sample) -> [usize; 2] {
        let placed = self.after_head[B].saturating_sub(sample.rests[B]);
        [self.quotas[A], placed.min(self.quotas[B])]
    }

    /// A leaf's draft with the rest of B before the rest of A, as far as the head allows.
    pub fn with_b_first(&self, leaf: &Sample) -> Vec<u8> {
        let mut word = leaf.word.clone();
        let start = (word.len() - leaf.rests[A] - leaf.rests[B]).max(self.head.len());
        word[start..].sort_by_key(|&letter| self.sides[slot(letter)] == A);
        word
    }

    /// Appends the first letters of each side that follow the head, padded to the window's width.
    pub fn cut(&self, word: &[u8], quotas: [usize; 2], out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + self.width(), BLANK);
        let places = &mut out[start..][..quotas[A] + quotas[B]];
        let (mut filled, mut seen) = (0, [0, 0]);
        for &letter in &word[self.head.len()..] {
            let Some(place) = places.get_mut(filled) else { break };
            let side = self.sides[slot(letter)];
            *place = letter;
            seen = [seen[A] + 1 - side, seen[B] + side];
            filled += usize::from(seen[side] <= quotas[side]);
        }
    }
}
