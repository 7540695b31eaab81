//! Ternary Encryption.
//!
//! A key has one bijection of {0, 1, 2} for each of n digit positions. A query is two encrypted
//! n-digit numbers, and its reply is their encrypted sum, behind a plain overflow digit. The answer
//! is the key, after at most two queries. An input holds several tests.

#![forbid(unsafe_code)]

mod bijection;
mod carries;
mod generators;
mod honest;
mod rules;

use querent_core::prelude::*;

pub use bijection::Bijection;
pub use rules::{Answer, Key, Ternary};

/// The problem's oracles, strategies and generators.
pub fn plugin() -> Plugin<Ternary> {
    Plugin::new()
        .oracle("honest", honest::Honest)
        .strategy("carries", carries::solve)
        .multi_generator("uniform", generators::uniform)
        .multi_generator("equal", generators::equal)
        .multi_generator("skewed", generators::skewed)
        .multi_generator("sorted", generators::sorted)
        .multi_generator("periodic", generators::periodic)
        .multi_generator("constant", generators::constant)
}

export!(plugin());
