//! Programs in `submissions/<expected verdict>/`.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::{Check, Findings};
use crate::names::Unknown;
use crate::plan::Case;
use crate::record::Verdict::{self, Ac, Ce, Idle, Mle, Ole, Rte, Tle, Wa};
use crate::report::Progress;
use crate::solver::find::{Finder, Found};
use crate::solver::{Hidden, Roster, Solver, Wanted};
use crate::worker::{Job, Keep, Pool};
use crate::{Result, files};

pub const FOLDER: &str = "submissions";

/// What a program's matches must come to.
#[derive(Debug, Clone, PartialEq)]
pub struct Expectation {
    /// Some match must get one of these, unless there are none.
    pub required: Vec<Verdict>,
    /// Every match must get one of these.
    pub permitted: Vec<Verdict>,
    /// Whether some match must score less than 1.
    pub partial: bool,
}

/// Each folder's name, with its required verdicts. The long names are those of the ICPC format,
/// which has no verdicts of its own for idling, memory and output.
const FOLDERS: [(&str, &[Verdict]); 16] = [
    ("accepted", &[]),
    ("partially_accepted", &[]),
    ("wrong_answer", &[Wa]),
    ("time_limit_exceeded", &[Tle, Idle]),
    ("run_time_error", &[Rte, Mle]),
    ("memory_limit_exceeded", &[Mle]),
    ("brute_force", &[Tle, Rte, Mle]),
    ("rejected", &[Wa, Tle, Mle, Ole, Rte, Idle]),
    ("ac", &[]),
    ("wa", &[Wa]),
    ("tle", &[Tle]),
    ("mle", &[Mle]),
    ("ole", &[Ole]),
    ("rte", &[Rte]),
    ("idle", &[Idle]),
    ("ce", &[Ce]),
];

impl Expectation {
    pub fn of_folder(name: &str) -> Result<Self, Unknown> {
        let found = FOLDERS.iter().find(|folder| folder.0.eq_ignore_ascii_case(name));
        let unknown = || Unknown::new("verdict", name, FOLDERS.map(|folder| folder.0));
        let &(name, required) = found.ok_or_else(unknown)?;
        let partial = name == "partially_accepted";
        // A partial solution may also fail a group outright.
        let others = if partial { &[Wa, Tle, Mle, Rte] } else { required };
        Ok(Self { required: required.into(), permitted: [&[Ac], others].concat(), partial })
    }

    fn is_accepted(&self) -> bool {
        self.permitted == [Ac]
    }
}

/// The programs below `folder`, each with what the name of its own folder expects.
pub fn find<'a>(
    folder: &Path,
    finder: &Finder<'a>,
    findings: &mut Findings,
) -> Result<Vec<(Found<'a>, Expectation)>> {
    let mut programs = Vec::new();
    let entries = if folder.is_dir() { files::entries(folder)? } else { Vec::new() };
    for entry in entries {
        if !entry.is_dir() {
            if finder.program(&entry).is_some() {
                let message = "it must be in the folder of its verdict, such as accepted/";
                findings.fail(Check::Submissions, entry.display(), message);
            }
            continue;
        }
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        let expectation = match Expectation::of_folder(&name) {
            Ok(expectation) => expectation,
            Err(unknown) => {
                findings.fail(Check::Submissions, entry.display(), unknown);
                continue;
            }
        };
        let crate::solver::find::Listing { programs: found, unplayable } =
            finder.solvers(&entry, &|_| false)?;
        for (other, _) in unplayable {
            findings.note(format!("{} is not a program in a known language", other.display()));
        }
        programs.extend(found.into_iter().map(|found| (found, expectation.clone())));
    }
    Ok(programs)
}

/// Builds the programs and plays each on the cases.
pub fn check(
    programs: &[(Found, Expectation)],
    wanted: &Wanted,
    hidden: Hidden,
    cases: &[Case],
    pool: &mut Pool,
    findings: &mut Findings,
) -> Result<()> {
    let found: Vec<_> = programs.iter().map(|program| program.0.clone()).collect();
    let roster = Roster::build_found(&found, wanted, hidden)?;
    for (name, reason) in &roster.skipped {
        findings.fail(Check::Submissions, name, format!("it could not be played: {reason}"));
    }
    let progress = Progress::new("judging", roster.solvers.len() * cases.len());
    for (program, expectation) in programs {
        let name = crate::words::name(&program.path);
        if let Some(solver) = roster.solvers.iter().find(|solver| solver.name == name) {
            play(solver, expectation, cases, pool, &progress, findings)?;
        }
    }
    Ok(())
}

fn play(
    solver: &Arc<Solver>,
    expectation: &Expectation,
    cases: &[Case],
    pool: &mut Pool,
    progress: &Progress,
    findings: &mut Findings,
) -> Result<()> {
    let Expectation { required, permitted, partial } = expectation;
    let jobs = cases.iter().map(|case| {
        let (solver, input) = (solver.clone(), case.input.clone());
        (case, Job::Play { solver, input, keep: Keep::default() })
    });
    let (mut fault, mut is_met) = (None, required.is_empty());
    let (mut scores, mut loses) = (false, false);
    pool.run(jobs, |case, done| {
        let played = done.into_played(|| case.origin())?;
        progress.advance();
        if expectation.is_accepted() {
            findings.measure(&solver.name, &played);
        }
        is_met |= required.contains(&played.verdict);
        scores |= played.score > 0.0;
        loses |= played.score < 1.0;
        if !permitted.contains(&played.verdict) {
            fault =
                Some(format!("it gets {} on {}: {}", played.verdict, case.name, played.message));
        }
        // Each further match of a program that is meant to be too slow would cost a time limit.
        let is_slow = played.verdict == Tle && required.contains(&Tle);
        Ok(if fault.is_some() || is_slow {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })?;
    let unmet = || match (is_met, *partial) {
        (false, _) => {
            let verdicts: Vec<_> = required.iter().map(Verdict::to_string).collect();
            Some(format!("no case gives it {}. Add one that does", verdicts.join(" or ")))
        }
        (_, true) if !loses => Some("it gets the full score on every case".into()),
        (_, true) if !scores => Some("it scores on no case".into()),
        _ => None,
    };
    findings.tried(Check::Submissions, 1);
    if let Some(message) = fault.or_else(unmet) {
        findings.fail(Check::Submissions, &solver.name, message);
    }
    Ok(())
}
