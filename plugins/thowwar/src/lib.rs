//! Where were you 14 years ago?
//!
//! Each of n people is a Thowwar (T), a Floul (F) or a Mkaw3 (M), and all three kinds occur. A
//! query sends two or more people into a room. Its reply is 0 if the room has no T, and otherwise
//! the number of Ts and Ms in it. The answer is everyone's kind, after at most 812 queries.

#![forbid(unsafe_code)]

mod adversary;
mod bystander;
mod generators;
mod honest;
mod inquiry;
mod kinds;
mod rules;
mod textbook;
mod weighing;

use querent_core::prelude::*;

pub use kinds::{Kind, Kinds};
pub use rules::{Crowd, Person, Room, Thowwar};

/// The problem's oracles, strategies and generators.
pub fn plugin() -> Plugin<Thowwar> {
    Plugin::new()
        .oracle("honest", honest::Honest)
        .oracle("adversary", adversary::Adversary::new)
        .strategy("weighing", weighing::solve)
        .strategy("textbook", textbook::solve)
        .generator("uniform", generators::uniform)
        .generator("skewed", generators::skewed)
        .generator("sorted", generators::sorted)
        .generator("periodic", generators::periodic)
        .generator("mostly-t", |draw| generators::mostly(Kind::T, draw))
        .generator("mostly-f", |draw| generators::mostly(Kind::F, draw))
        .generator("mostly-m", |draw| generators::mostly(Kind::M, draw))
}

export!(plugin());
