//! Records in, output out. Each format is one [`Reporter`].

mod chart;
mod compare;
mod gradebook;
mod html;
mod json;
mod leaderboard;
mod points;
mod progress;
mod standings;
pub mod style;
mod summary;
mod sweep;
mod table;
mod terminal;

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

pub use gradebook::Gradebook;
pub use html::Html;
pub use json::Json;
pub use progress::Progress;
pub use standings::{Results, Standing, Standings};
pub use summary::{Summaries, Summary};
pub use sweep::{Curves, Sweep};
pub use table::Table;
pub use terminal::{Terminal, write_failure, write_transcript};

use crate::catalog::manifest::Scoring;
use crate::limits::Limits;
use crate::plan::Place;
use crate::record::Record;
use crate::{Result, Status};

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

/// The matches of the whole run, of which a report may get only some.
#[derive(Debug, Clone)]
pub struct Scope {
    pub solvers: Vec<String>,
    /// What could not be played, and why.
    pub skipped: Vec<(String, String)>,
    pub cases: usize,
    /// How many cases each scored group of the run has when it is whole.
    pub group_sizes: BTreeMap<String, usize>,
    pub stop_at_failure: bool,
}

/// How many of these cases each scored group has, if any.
pub fn group_sizes<'a>(
    heading: &Heading,
    cases: impl IntoIterator<Item = &'a str>,
) -> BTreeMap<String, usize> {
    let mut sizes = BTreeMap::new();
    for group in cases.into_iter().filter_map(|case| summary::group_of(case, &heading.scoring)) {
        *sizes.entry(heading.scoring[group].name.clone()).or_default() += 1;
    }
    sizes
}

pub trait Reporter {
    /// Takes each record in the run's order. `replay` gives the command that plays it again.
    fn record(&mut self, _: Place, _: &Record, _replay: &dyn Fn() -> String) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, standings: &Standings) -> Result<()>;
}

/// Hands a run's records to each format that was asked for, whether they are played or read.
pub struct Report {
    results: Results,
    baseline: Option<usize>,
    progress: Progress,
    reporters: Vec<Box<dyn Reporter>>,
}

pub struct Ending {
    pub status: Status,
    /// Matches of the scope that had no record.
    pub missing: usize,
}

impl Report {
    pub fn new(
        heading: Heading,
        scope: Scope,
        baseline: Option<usize>,
        progress: Progress,
        reporters: Vec<Box<dyn Reporter>>,
    ) -> Self {
        Self { results: Results::new(heading, scope), baseline, progress, reporters }
    }

    pub fn add(
        &mut self,
        place: Place,
        record: &Record,
        replay: &dyn Fn() -> String,
    ) -> Result<()> {
        self.results.add(place, record);
        self.progress.advance();
        Ok(self.reporters.iter_mut().try_for_each(|format| format.record(place, record, replay))?)
    }

    pub fn finish(mut self) -> Result<Ending> {
        self.progress.clear();
        let (standings, skipped) =
            (self.results.standings(self.baseline), &self.results.scope.skipped);
        // One format's failure must not cost the others.
        let written: Vec<_> =
            self.reporters.iter_mut().map(|format| format.finish(&standings)).collect();
        written.into_iter().collect::<Result<()>>()?;
        for (name, reason) in skipped {
            style::error(format_args!("{name} was not played: {reason}"));
        }
        let faults: Vec<_> =
            standings.rows.iter().filter_map(|row| Some((row.name, row.fault.as_ref()?))).collect();
        for (name, fault) in &faults {
            style::error(format_args!("{name}: {fault}"));
        }
        let status = match skipped.is_empty() && faults.is_empty() {
            true => self.results.summaries.status(),
            false => Status::CouldNotJudge,
        };
        Ok(Ending { status, missing: standings.missing() })
    }
}
