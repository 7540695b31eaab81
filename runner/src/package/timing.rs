//! A time limit that follows from the jury's submissions.

use std::ops::ControlFlow;

use super::root::stamp;
use super::{Package, Workshop};
use crate::Result;
use crate::cache::Entry;
use crate::files::{self, MAX_TEXT_MIB};
use crate::limits::Limits;
use crate::process::Secrets;
use crate::record::Verdict;
use crate::report::{Progress, style};
use crate::solver::Hidden;
use crate::solver::languages::Languages;
use crate::worker::{Job, Keep, Pool, Setup};

/// The limit while they are timed.
const GENEROUS: f64 = 60.0;

/// It is measured once for each state of the package, so that later runs agree and start at once.
pub fn derive(
    package: &Package,
    workshop: &Workshop,
    setup: &Setup,
    factor: f64,
    step: f64,
) -> Result<f64> {
    let folder = Entry::new(&["time limit", &stamp([package.root.folder.as_path()])])?.filled::<crate::Error>(        |folder| {
            let (name, slowest) = slowest(package, workshop, setup).map_err(|error| {
            let given = package.root.given.display();
            format!("{given} gives no time limit, and none can be derived: {error}\nAdd --time-limit SECONDS.")
        })?;
            let limit = ((slowest * factor / step).ceil().max(1.0) * step * 1e6).round() / 1e6;
            style::note(format_args!(
                "the time limit is {limit} s, since {name} takes {slowest:.3} s"
            ));
            Ok(files::write(&folder.join("seconds"), limit.to_string())?)
        },
    )?;
    Ok(files::read_text(&folder.join("seconds"), MAX_TEXT_MIB)?.parse()?)
}

/// The name and the time of the slowest submission that must not run out of time.
fn slowest(package: &Package, workshop: &Workshop, setup: &Setup) -> Result<(String, f64)> {
    let all = package.submissions.as_ref().map_err(String::clone)?.iter();
    let timed: Vec<_> =
        all.filter(|it| it.expectations.iter().any(|rule| rule.bounds_time)).collect();
    let limits = Limits { time: GENEROUS, ..setup.limits.clone() };
    let (languages, mut secrets) = (Languages::load(None)?, Secrets::default());
    package.hide(&mut secrets)?;
    let solvers = workshop.submissions(
        &timed,
        &workshop.wanted(&languages, &limits),
        Hidden::new(secrets),
    )?;

    let (cases, mut jobs) = (package.cases(), Vec::new());
    for (submission, solver) in timed.iter().zip(solvers) {
        let Ok(solver) = solver else { continue };
        let rules = submission.expectations.iter().filter(|rule| rule.bounds_time);
        for case in cases.iter().filter(|case| rules.clone().any(|rule| rule.covers(&case.name))) {
            let job = Job::Play {
                solver: solver.clone(),
                input: case.input.clone(),
                keep: Keep::default(),
            };
            jobs.push(((&submission.name, case), job));
        }
    }
    let progress = Progress::new("timing the jury's submissions", jobs.len());
    let (mut slowest, mut failure) = (None::<(String, f64)>, None);
    let mut is_any_accepted = false;
    Pool::start(Setup { limits: limits.clone(), ..setup.clone() }, workshop.jobs)?.run(
        jobs,
        |(name, case), done| {
            let played = done.into_played(|| case.origin())?;
            let seconds = played.cpu_ms.unwrap_or(0.0) / 1000.0;
            let has_ended = matches!(played.verdict, Verdict::Ac | Verdict::Wa | Verdict::Rte);
            if has_ended && slowest.as_ref().is_none_or(|slowest| seconds > slowest.1) {
                slowest = Some((name.clone(), seconds));
            }
            is_any_accepted |= played.verdict == Verdict::Ac;
            failure.get_or_insert_with(|| {
                format!("{name} got {}: {}", played.verdict, played.message)
            });
            progress.advance();
            Ok(ControlFlow::Continue(()))
        },
    )?;
    progress.clear();
    let none = "it has no accepted submission that can be run here";
    slowest.filter(|_| is_any_accepted).ok_or_else(|| failure.unwrap_or(none.into()).into())
}
