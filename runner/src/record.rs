//! The result of a match, as plain data.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Status;
use crate::catalog::manifest::Params;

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
    /// Lines that start with `<` from the judge, `>` from the solver, or `.` for a gap.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<String>,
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
            transcript: Vec::new(),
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

/// To the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Escapes each line of a text from a solver or a file, and keeps the lines.
pub fn escape_lines(text: &str) -> String {
    let lines =
        text.lines().map(|line| querent_core::text::escape(line.replace('\t', "    ").as_bytes()));
    lines.collect::<Vec<_>>().join("\n")
}

/// A transcript within the bounds for a file. An ordinary failure's fits; a whole one may be cut.
pub fn abridge(transcript: &[String]) -> Vec<String> {
    const HEAD_LINES: usize = 70;
    const TAIL_LINES: usize = 40;
    const LINE_LETTERS: usize = 1000;
    let shorten = |line: &String| match line.char_indices().nth(LINE_LETTERS) {
        Some((end, _)) => format!("{}...[{} more bytes]", &line[..end], line.len() - end),
        None => line.clone(),
    };
    match transcript.len().saturating_sub(HEAD_LINES + TAIL_LINES) {
        0 => transcript.iter().map(shorten).collect(),
        left_out => {
            let head = transcript[..HEAD_LINES].iter().map(shorten);
            let tail = transcript[HEAD_LINES + left_out..].iter().map(shorten);
            head.chain([format!("... {left_out} lines left out")]).chain(tail).collect()
        }
    }
}
