//! Every way to count the letters weighed so far that fits the replies.
//!
//! Letters are numbered from 0, and first weighed in that order. Until then they are *fresh*.

use std::ops::Range;

use querent_core::prelude::*;

use crate::rules::{MAX_LETTERS, Size};

pub struct Tallies {
    pub size: Size,
    pub fresh: Range<usize>,
    /// Never empty.
    pub list: Vec<Tally>,
}

#[derive(Clone, Copy)]
pub struct Tally {
    pub counts: [u8; MAX_LETTERS],
    /// The total of the fresh letters.
    pub rest: u8,
}

impl Tallies {
    pub fn new(size: Size) -> Self {
        let nothing = Tally { counts: [0; MAX_LETTERS], rest: size.length as u8 };
        let mut tallies = Self { size, fresh: 0..size.letters, list: vec![nothing] };
        tallies.settle_rest();
        tallies
    }

    pub fn is_certain(&self, letter: usize) -> bool {
        let count = self.list[0].counts[letter];
        letter < self.fresh.start && self.list.iter().all(|tally| tally.counts[letter] == count)
    }

    pub fn fresh_in(&self, set: &[usize]) -> usize {
        set.iter().filter(|letter| self.fresh.contains(letter)).count()
    }

    /// Takes in a set's total. Its fresh letters must be the first ones, and not all of them.
    pub fn learn(&mut self, set: &[usize], total: usize) -> Result<(), Fault> {
        let newcomers = self.fresh.start..self.fresh.start + self.fresh_in(set);
        let mut fitting = Vec::new();
        for tally in &self.list {
            let known = tally.total(set);
            if (known..=known + usize::from(tally.rest)).contains(&total) {
                tally.share_out((total - known) as u8, newcomers.clone(), &mut fitting);
            }
        }
        self.fresh.start = newcomers.end;
        self.keep(fitting)
    }

    /// Takes in a lower bound on the total of a set with no fresh letter.
    pub fn learn_at_least(&mut self, set: &[usize], least: usize) -> Result<(), Fault> {
        self.keep(self.list.iter().filter(|tally| tally.total(set) >= least).copied().collect())
    }

    fn keep(&mut self, fitting: Vec<Tally>) -> Result<(), Fault> {
        ensure!(!fitting.is_empty(), "no counts of the letters fit all the replies");
        self.list = fitting;
        self.settle_rest();
        Ok(())
    }

    /// Fresh letters need no weighing if there is one of them, or nothing left for them.
    fn settle_rest(&mut self) {
        if self.fresh.len() == 1 || self.list.iter().all(|tally| tally.rest == 0) {
            for tally in &mut self.list {
                tally.counts[self.size.letters - 1] += std::mem::take(&mut tally.rest);
            }
            self.fresh.start = self.fresh.end;
        }
    }
}

impl Tally {
    fn total(&self, set: &[usize]) -> usize {
        set.iter().map(|&letter| usize::from(self.counts[letter])).sum()
    }

    /// Lists every way to move `amount` from the rest to these letters.
    fn share_out(self, amount: u8, mut letters: Range<usize>, ways: &mut Vec<Self>) {
        let Some(letter) = letters.next() else {
            return ways.extend((amount == 0).then_some(self));
        };
        let least = if letters.is_empty() { amount } else { 0 };
        for share in least..=amount {
            let mut tally = Self { rest: self.rest - share, ..self };
            tally.counts[letter] = share;
            tally.share_out(amount - share, letters.clone(), ways);
        }
    }
}
