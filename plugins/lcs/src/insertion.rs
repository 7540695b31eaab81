//! Count each letter, then insert its copies one by one into the known subsequence.
//!
//! A guess is a subsequence of the password exactly when the reply equals its length. So for each
//! letter, try it in each gap from left to right, and keep it wherever the longer word still fits.
//!
//! Bound (proved): a letter costs one query to count and at most one for each letter of the word
//! that it leaves, so at most K(N+1) in all; about 1,050 at N=100, K=26. The tests check the bound
//! on every small password and on each generator's.

use querent_core::prelude::*;

use crate::merge::merge;
use crate::rules::{Lcs, Size};

pub fn solve(size: &Size, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    let mut known = Word(Vec::with_capacity(size.length));
    for letter in size.alphabet() {
        let count = judge.ask(Word(vec![letter; size.length]))?;
        ensure!(count <= size.length - known.len(), "the letters' counts add up to more than N");
        known = merge(known, &vec![letter; count], judge)?;
    }
    ensure!(known.len() == size.length, "the letters' counts add up to less than N");
    Ok(known)
}
