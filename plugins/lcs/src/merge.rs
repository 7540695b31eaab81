//! Count each letter, then merge the runs of equal letters, the two shortest first.
//!
//! Suppose that the password, cut down to one set of letters, is known to be A, and cut down to
//! another set, B. To interleave them, ask for the letters merged so far, then B's next letter,
//! then the rest of A. That word is a subsequence exactly when B's letter comes before A's.
//!
//! Bound (proved): 476 queries. Counting takes at most 25, and each of the 25 merges one fewer than
//! its letters, so the total is at most the cost of a Huffman code for the counts. That is no more
//! than the cost of giving the six commonest letters 4 bits and the others 5: 4 * 24 + 5 * 76 at
//! worst. Fewer letters cost less. The tests check the bound on each generator's passwords.

use std::cmp::Reverse;

use querent_core::prelude::*;

use crate::rules::{Lcs, Size};

pub fn solve(size: &Size, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    let last = size.alphabet().end - 1;
    let mut uncounted = size.length;
    let mut runs = Vec::new();
    for letter in size.alphabet() {
        let implied = letter == last || uncounted == 0;
        let count = if implied { uncounted } else { judge.ask(Word(vec![letter; size.length]))? };
        ensure!(count <= uncounted, "the letters' counts add up to more than N");
        uncounted -= count;
        runs.extend((count > 0).then(|| Word(vec![letter; count])));
    }
    merge_all(runs, judge)
}

/// Interleaves words that share no letter, each being the password cut down to its own letters.
pub fn merge_all(mut words: Vec<Word>, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    while let Some([a, b]) = take_two_shortest(&mut words, |word| word.len()) {
        words.push(merge(a, &b, judge)?);
    }
    Ok(words.pop().unwrap_or_default())
}

/// The most queries that [`merge_all`] asks for words of these lengths.
pub fn most_queries(mut lengths: Vec<usize>) -> usize {
    let mut queries = 0;
    while let Some([a, b]) = take_two_shortest(&mut lengths, |&length| length) {
        queries += a + b - 1;
        lengths.push(a + b);
    }
    queries
}

/// One step of Huffman's algorithm. The longer of the two comes first.
pub fn take_two_shortest<T>(items: &mut Vec<T>, length: impl Fn(&T) -> usize) -> Option<[T; 2]> {
    items.sort_by_key(|item| Reverse(length(item)));
    items.split_off(items.len().checked_sub(2)?).try_into().ok()
}

/// Interleaves two such words.
pub fn merge(mut known: Word, other: &[u8], judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    let mut gap = 0;
    for &letter in other {
        known.insert(gap, letter);
        // The last gap needs no query: the letter must go somewhere.
        while gap + 1 < known.len() && judge.ask(&known)? < known.len() {
            known.swap(gap, gap + 1);
            gap += 1;
        }
        gap += 1;
    }
    Ok(known)
}
