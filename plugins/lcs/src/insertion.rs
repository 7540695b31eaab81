//! Count each letter, then insert its copies one by one into the known subsequence.
//!
//! A guess is a subsequence of the password exactly when the reply equals its length. So for each
//! letter, try it in each gap from left to right, and keep it wherever the longer word still fits.
//!
//! Bound (proved): a letter costs one query to count and at most one for each letter of the word
//! that it leaves, so at most K(N+1) in all; about 1,050 at N=100, K=26. The tests check the bound
//! on every small password and on each generator's.

use querent_core::prelude::*;

use crate::rules::{Lcs, Size};

pub fn solve(size: &Size, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    let mut known = Word(Vec::with_capacity(size.length));
    for letter in size.alphabet() {
        let count = judge.ask(Word(vec![letter; size.length]))?;
        ensure!(count <= size.length - known.len(), "the letters' counts add up to more than N");
        insert(&mut known, letter, count, judge)?;
    }
    Ok(known)
}

fn insert(known: &mut Word, letter: u8, count: usize, judge: &mut Judge<Lcs>) -> Result<(), Stop> {
    let mut gap = 0;
    for _ in 0..count {
        known.insert(gap, letter);
        // The last gap needs no query: the copy must go somewhere.
        while gap + 1 < known.len() && judge.ask(&*known)? < known.len() {
            known.swap(gap, gap + 1);
            gap += 1;
        }
        gap += 1;
    }
    Ok(())
}
