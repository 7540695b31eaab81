//! Interactive problems: a solver questions a hidden oracle until it can answer.
//!
//! A problem is a [`Problem`] (the shape of its messages), an [`Oracle`] (its rules), and any
//! number of generators and [`Strategy`]s. [`export!`] turns them into a library for `runner`.
//!
//! ```
//! use querent_core::prelude::*;
//!
//! /// Find a number in 1..=n by asking whether it is at most x.
//! struct Guess;
//!
//! impl Problem for Guess {
//!     type Secret = (u32, u32);
//!     type Public = u32;
//!     type Query = u32;
//!     type Reply = bool;
//!     type Answer = u32;
//!
//!     fn open(&(n, hidden): &(u32, u32)) -> Result<u32, Fault> {
//!         ensure!((1..=n).contains(&hidden), "the number must be in 1..{n}");
//!         Ok(n)
//!     }
//! }
//!
//! struct Honest(u32);
//!
//! impl Oracle<Guess> for Honest {
//!     fn reply(&mut self, &x: &u32) -> Result<Turn<bool>, Fault> {
//!         Ok(Turn::Reply(self.0 <= x))
//!     }
//!
//!     fn check(&mut self, &x: &u32) -> Result<Score, Fault> {
//!         ensure!(x == self.0, "the number is {}", self.0);
//!         Ok(1.0)
//!     }
//! }
//!
//! fn scan(_: &u32, judge: &mut Judge<Guess>) -> Result<u32, Stop> {
//!     let mut x = 1;
//!     while !judge.ask(x)? {
//!         x += 1;
//!     }
//!     Ok(x)
//! }
//!
//! fn plugin() -> Plugin<Guess> {
//!     Plugin::new()
//!         .oracle("honest", |(_, hidden)| Honest(hidden))
//!         .strategy("scan", scan)
//!         .generator("uniform", |draw| Ok((100, draw.range(1..=100))))
//! }
//!
//! export!(plugin());
//!
//! # fn main() {
//! let played = querent_core::testing::play(&plugin(), "scan", "100 7");
//! assert_eq!(played.accepted().queries, 7);
//! # }
//! ```

#![warn(missing_docs)]

pub mod abi;
mod draw;
mod game;
pub mod host;
mod input;
mod panics;
mod plugin;
mod problem;
mod referee;
pub mod shapes;
#[doc(hidden)]
pub mod sources;
mod strategy;
pub mod testing;
pub mod text;
mod wire;

pub use draw::{Chance, Draw};
pub use plugin::Plugin;
pub use problem::{Fault, Measure, Oracle, Problem, Score, Turn};
pub use strategy::{Judge, Stop, Strategy};
pub use wire::{Bounded, Integer, NoAnswer, Reader, Row, Wire, Word, Writer};

/// Everything that a plugin needs: `use querent_core::prelude::*;`.
pub mod prelude {
    pub use crate::shapes::{Edge, Shape, check_permutation, check_tree, distances};
    pub use crate::{
        Chance, Draw, Fault, Judge, Measure, NoAnswer, Oracle, Plugin, Problem, Reader, Row, Score,
        Stop, Strategy, Turn, Wire, Word, Writer, ensure, export, keywords, wire,
    };
}
