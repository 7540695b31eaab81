//! Which folder of a package a submission belongs in. The formats have fewer verdicts than we do,
//! and a scored `legacy` package accepts whatever passes one group.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::data::Suite;
use super::{Format, Shape};
use crate::Result;
use crate::check::submissions::Expectation;
use crate::record::Verdict::{self, Ac, Ce, Idle, Je, Mle, Ole, Rte, Tle, Wa};
use crate::report::Progress;
use crate::solver::Solver;
use crate::worker::{Job, Keep, Pool};

pub const ACCEPTED: &str = "accepted";
pub const PARTIAL: &str = "partially_accepted";
const WRONG: &str = "wrong_answer";
const SLOW: &str = "time_limit_exceeded";
const CRASHING: &str = "run_time_error";
const REJECTED: &str = "rejected";

/// The folder that follows from a program's own, if one does without playing it.
pub fn promised(expectation: &Expectation, shape: Shape) -> Option<&'static str> {
    match (expectation.required.as_slice(), shape.format) {
        _ if expectation.partial => None,
        ([], _) => Some(ACCEPTED),
        ([Ce], _) => None,
        (_, Format::Legacy) if shape.scored => None,
        ([Wa], _) => Some(WRONG),
        ([Tle] | [Idle] | [Tle, Idle], _) => Some(SLOW),
        ([Rte] | [Rte, Mle], _) => Some(CRASHING),
        (_, Format::Legacy) => None,
        (_, Format::V2025) => Some(REJECTED),
    }
}

/// How a solver does when, as on a judge, each group ends at its first failure.
#[derive(Default)]
pub struct Grade {
    pub points: f64,
    lost_points: bool,
    sample_failure: Option<Verdict>,
    /// For each secret group, in order.
    verdicts: Vec<Verdict>,
}

impl Grade {
    pub fn of(solver: &Arc<Solver>, suite: &Suite, pool: &mut Pool) -> Result<Self> {
        let progress = Progress::new("grading", suite.cases().count());
        let mut grade = Self::default();
        for group in suite.groups() {
            let jobs = group.cases.iter().map(|(_, case)| {
                let (solver, input) = (solver.clone(), case.input.clone());
                (case, Job::Play { solver, input, keep: Keep::default() })
            });
            let (mut verdict, mut lowest) = (Ac, 1f64);
            pool.run(jobs, |case, done| {
                let played = done.into_played(|| case.origin())?;
                if played.verdict == Je {
                    return Err(format!(
                        "the judge failed when {} played {}: {}\nCorrect that first; `runner \
                         check` finds such faults.",
                        solver.name, case.name, played.message
                    )
                    .into());
                }
                progress.advance();
                (verdict, lowest) = (played.verdict, lowest.min(played.score));
                Ok(if verdict == Ac { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
            let earned = group.scoring.earned(lowest);
            grade.points += earned;
            grade.lost_points |= earned < group.scoring.earned(1.0);
            grade.verdicts.push(verdict);
        }
        grade.sample_failure = Some(grade.verdicts.remove(0)).filter(|&verdict| verdict != Ac);
        Ok(grade)
    }

    /// Or else why the package can hold no such submission.
    pub fn folder(&self, shape: Shape) -> Result<&'static str, String> {
        let failures = self.verdicts.iter().copied().filter(|&verdict| verdict != Ac);
        let first = self.sample_failure.or(failures.clone().next());
        let verdict = match (shape.format, shape.scored, first) {
            (_, _, Some(Ce)) => return Err("it does not compile".into()),
            (Format::Legacy, true, None) if self.lost_points => return Ok(PARTIAL),
            (_, _, None) => return Ok(ACCEPTED),
            (Format::V2025, _, _) => return Ok(REJECTED),
            (Format::Legacy, true, _) if self.verdicts.contains(&Ac) => return Ok(PARTIAL),
            // The default grader's order, from the worst.
            (Format::Legacy, true, Some(first)) => [Rte, Mle, Tle, Idle, Ole]
                .into_iter()
                .find(|worse| self.verdicts.contains(worse))
                .unwrap_or(failures.clone().next().unwrap_or(first)),
            (Format::Legacy, false, Some(first)) => first,
        };
        match verdict {
            Wa => Ok(WRONG),
            Tle | Idle => Ok(SLOW),
            Rte => Ok(CRASHING),
            _ => Err(format!("the legacy format has no folder for {verdict}")),
        }
    }
}
