//! The `runner` executable. Its modules are public for tests and fuzzing, and are no stable API.
//!
//! Each module imports only those that are declared before it; see `docs/architecture.md`.

#[macro_use]
pub mod base;

pub mod model;

pub mod process;

pub mod cache;

pub mod formats;

pub mod build;

pub mod judge;

pub mod run;

pub mod report;

pub mod tools;

pub mod cli;

/// One of our own failures, as a message that ends in a next step. A verdict is never an error.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T, E = Error> = std::result::Result<T, E>;
