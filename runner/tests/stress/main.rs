//! Sweeps, and the searches of `runner stress`.

#[path = "../support/mod.rs"]
mod support;

mod sweeps;
