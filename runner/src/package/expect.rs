//! What a package says of its own submissions.

use super::Tool;
use crate::record::Verdict::{self, Ac, Idle, Mle, Ole, Rte, Tle, Wa};
use crate::scoring::folders;

/// The formats have fewer verdicts than we do, and their judges differ on where `OLE` goes.
pub const WRONG: &[Verdict] = &[Wa, Ole];
pub const SLOW: &[Verdict] = &[Tle, Idle];
pub const CRASHED: &[Verdict] = &[Rte, Mle, Ole];
pub const FAILED: &[Verdict] = &[Wa, Tle, Idle, Rte, Mle, Ole];

#[derive(Debug, Clone, Default)]
pub struct Submission {
    pub name: String,
    pub tool: Tool,
    /// All must hold.
    pub expectations: Vec<Expectation>,
}

#[derive(Debug, Clone, Default)]
pub struct Expectation {
    /// A pattern for the cases and groups that it is about; `None` for all.
    pub scope: Option<String>,
    /// If set, every match must get one of these.
    pub permitted: Option<Vec<Verdict>>,
    /// If set, some match must get one of these.
    pub required: Option<Vec<Verdict>>,
    /// Whether it is enough that the verdict of the whole is a required one.
    pub by_overall_verdict: bool,
    pub score: Option<(f64, f64)>,
    /// Whether it must be accepted as a whole, with less than the best score.
    pub partial: bool,
    /// Whether less than the best score is as good as a required verdict.
    pub or_partial: bool,
    /// Some match's message must hold this.
    pub message: Option<String>,
    /// Whether a derived time limit must allow for its matches.
    pub bounds_time: bool,
}

impl Expectation {
    pub fn accepted() -> Self {
        Self { permitted: Some(vec![Ac]), bounds_time: true, ..Self::default() }
    }

    /// It fails in one of these ways, and otherwise only in the `tolerated` ones.
    pub fn failing(required: &[Verdict], tolerated: &[Verdict]) -> Self {
        let permitted = Some([&[Ac], required, tolerated].concat());
        Self { permitted, required: Some(required.into()), ..Self::default() }
    }

    /// Whether its score is that of this group or case. The name of the whole is empty.
    pub fn names(&self, name: &str) -> bool {
        self.scope.as_ref().map_or(name.is_empty(), |pattern| fast_glob::glob_match(pattern, name))
    }

    pub fn covers(&self, case: &str) -> bool {
        self.scope.as_ref().is_none_or(|pattern| matches_within(pattern, case))
    }
}

/// Whether a pattern matches a path, or a folder of it.
pub fn matches_within(pattern: &str, path: &str) -> bool {
    folders(path)
        .chain([path])
        .any(|name| fast_glob::glob_match(pattern.trim_end_matches('/'), name))
}
