//! Records in, output out. Each format is one [`Reporter`].

mod chart;
mod json;
mod progress;
pub mod style;
mod summary;
mod sweep;
mod table;
mod terminal;

use std::io;

use serde::{Deserialize, Serialize};

pub use json::Json;
pub use progress::Progress;
pub use summary::{Summaries, Summary};
pub use sweep::{Curves, Sweep};
pub use table::Table;
pub use terminal::{Terminal, write_failure, write_transcript};

use crate::catalog::manifest::Scoring;
use crate::limits::Limits;
use crate::record::Record;

/// What a report says about a run beside its records.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub problem: String,
    pub title: String,
    pub limits: Limits,
    /// The cases in words, with their seed.
    pub cases: String,
    pub scoring: Vec<Scoring>,
}

pub trait Reporter {
    /// Takes each record in the run's order. `replay` gives the command that plays it again.
    fn record(&mut self, record: &Record, replay: &dyn Fn() -> String) -> io::Result<()>;

    fn finish(&mut self, summaries: &Summaries) -> io::Result<()>;
}
