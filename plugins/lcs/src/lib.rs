//! Crack the Password.
//!
//! A password has N letters from the first K of the alphabet. A query is a word of 1 to N such
//! letters, and its reply is the length of the longest common subsequence (LCS) of the word and the
//! password. The answer is the password. Using g > 666 queries scales the score by 666/g.

#![forbid(unsafe_code)]

mod adversary;
mod entropy;
mod generators;
mod honest;
mod insertion;
mod letters;
mod merge;
mod rules;
mod subsequence;

use querent_core::prelude::*;

pub use rules::{Lcs, Password, Size};

/// The problem's oracles, strategies and generators.
pub fn plugin() -> Plugin<Lcs> {
    Plugin::new()
        .oracle("honest", honest::Honest::new)
        .oracle("adversary", adversary::Adversary::new)
        .strategy("entropy", entropy::solve)
        .strategy("merge", merge::solve)
        .strategy("insertion", insertion::solve)
        .generator("uniform", generators::uniform)
        .generator("balanced", generators::balanced)
        .generator("skewed", generators::skewed)
        .generator("sorted", generators::sorted)
        .generator("runs", generators::runs)
        .generator("periodic", generators::periodic)
        .generator("one-letter", generators::one_letter)
}

export!(plugin());
