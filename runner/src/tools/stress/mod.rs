//! Searches for the smallest input on which a solver fails, and for the one that costs it most.
//!
//! Generators draw through the host, so a generated input is a list of numbers: its parameters and
//! its draws. The searches change those lists (`atoms`), and know nothing of any problem. They
//! take results in the order of their tries, so timing and the number of workers change no outcome.

mod atoms;
mod climb;
mod cost;
mod failure;
mod island;
mod mutate;
pub mod report;
mod sampler;
mod search;
mod shrink;
mod space;
mod spelling;

pub use climb::climb;
pub use cost::{Cost, Costliest};
pub use failure::{Failure, Rate, find};
pub use sampler::Sampler;
pub use search::{Bounds, Cutoff, Found, Search, Tally};
pub use space::Space;
