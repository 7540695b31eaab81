//! The result of a match, as plain data.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Params, Transcript};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Ac,
    Wa,
    Tle,
    Mle,
    Ole,
    Rte,
    Idle,
    Ce,
    Je,
}

/// The exit status, from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Accepted = 0,
    Rejected = 1,
    CouldNotJudge = 2,
}

impl Verdict {
    pub const ALL: [Self; 9] = {
        use Verdict::*;
        [Ac, Wa, Tle, Mle, Ole, Rte, Idle, Ce, Je]
    };

    pub fn is_solvers_failure(self) -> bool {
        self.status() == Status::Rejected
    }

    pub fn status(self) -> Status {
        match self {
            Self::Ac => Status::Accepted,
            Self::Je => Status::CouldNotJudge,
            _ => Status::Rejected,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_uppercase())
    }
}

/// How one match went. A figure that was not measured is `None`. All text is already escaped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Played {
    pub verdict: Verdict,
    /// The most that any one test of the input used.
    pub queries: Option<u64>,
    /// The limit of that test.
    pub query_limit: Option<u64>,
    pub score: f64,
    pub cpu_ms: Option<f64>,
    pub wall_ms: Option<f64>,
    pub memory_kib: Option<u64>,
    /// Whether the true figure may be lower, as it is for a very small program.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub memory_is_bound: bool,
    pub message: String,
    /// The start and the end of the solver's stderr.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub stderr: String,
    #[serde(default, skip_serializing_if = "Transcript::is_empty")]
    pub transcript: Transcript,
    /// The input that an adversary ended on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub final_input: Option<String>,
}

impl Played {
    /// A verdict with nothing measured.
    pub fn new(verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            verdict,
            queries: None,
            query_limit: None,
            score: 0.0,
            cpu_ms: None,
            wall_ms: None,
            memory_kib: None,
            memory_is_bound: false,
            message: message.into(),
            stderr: String::new(),
            transcript: Transcript::default(),
            final_input: None,
        }
    }
}

/// A match, and who played it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub problem: String,
    pub solver: String,
    pub case: String,
    /// In a sweep, the values of the parameters that vary.
    #[serde(default, skip_serializing_if = "Params::is_empty")]
    pub params: Params,
    #[serde(flatten)]
    pub played: Played,
}

/// A match, by the positions of its solver and its case. A run goes in the order of its places.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub solver: usize,
    pub case: usize,
}

/// To the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}
