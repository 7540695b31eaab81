//! The suite's inputs, and the generators'.

use std::ops::ControlFlow;

use indexmap::IndexSet;

use super::{Check, Effort, Findings};
use crate::Result;
use crate::catalog::Problem;
use crate::catalog::manifest::Params;
use crate::plan::{self, Case, Cases, Input};
use crate::worker::{Difference, Done, Job, Pool, Trial};

/// The cases of the suite that are valid.
pub(super) fn suite(
    problem: &Problem,
    pool: &mut Pool,
    findings: &mut Findings,
) -> Result<Vec<Case>> {
    let cases = plan::suite(problem).unwrap_or_else(|error| {
        findings.fail(Check::Inputs, "the suite", error);
        Vec::new()
    });
    if problem.manifest.groups.is_empty() {
        findings.note("the manifest has no [[group]], so its suite is only the samples");
    }
    let mut valid = Vec::new();
    let mut failing = Vec::new();
    for case in cases {
        // A generator that hangs would otherwise cost its time limit for each of its cases.
        if failing.contains(&maker(&case)) {
            continue;
        }
        match validate(&case, pool, findings)? {
            Done::BadInput(message) => fail(Check::Inputs, &case, &message, findings),
            Done::Failed(message) => {
                fail(Check::Inputs, &case, &message, findings);
                failing.push(maker(&case));
            }
            _ => valid.push(case),
        }
    }
    Ok(valid)
}

/// Tries each generator at its defaults and at the ends of each parameter's range. Gives the valid
/// cases at the defaults and at the least values, which are worth playing.
pub(super) fn generated(
    problem: &Problem,
    generators: &[String],
    effort: &Effort,
    pool: &mut Pool,
    findings: &mut Findings,
) -> Result<Vec<Case>> {
    let mut playable = Vec::new();
    'generators: for generator in generators {
        let ranges = problem.manifest.params_of(generator)?;
        let defaults = problem.manifest.complete_params(generator, &Params::new())?;
        let least: Params = ranges.iter().map(|(&name, range)| (name.into(), range.min)).collect();
        let mut settings = IndexSet::from([defaults.clone(), least.clone()]);
        for (&name, range) in &ranges {
            for value in [range.min, range.max] {
                let mut params = defaults.clone();
                params.insert(name.into(), value);
                settings.insert(params);
            }
        }
        for params in settings {
            let (is_default, is_played) =
                (params == defaults, [&defaults, &least].contains(&&params));
            let count = if is_played { effort.seeds as usize } else { 1 };
            let (generator, points, seed) = (generator.clone(), vec![Params::new()], effort.seed);
            for case in (Cases::Generated { generator, params, points, seed, count }).iter() {
                match validate(&case, pool, findings)? {
                    // A generator may refuse parameters that do not go together.
                    Done::BadInput(_) if !is_default => break,
                    Done::BadInput(message) | Done::Failed(message) => {
                        fail(Check::Inputs, &case, &message, findings);
                        continue 'generators;
                    }
                    _ => playable.extend(is_played.then_some(case)),
                }
            }
        }
    }
    Ok(playable)
}

/// Checks that each valid input repeats with its seed, and survives being read and written.
pub(super) fn reread(cases: &[Case], pool: &mut Pool, findings: &mut Findings) -> Result<()> {
    let is_generated = |case: &Case| matches!(case.input, Input::Generated { .. });
    let jobs = cases.iter().map(|case| {
        let trial = Trial::Reread { generated: is_generated(case) };
        (case, Job::Trial { input: case.input.clone(), trial })
    });
    pool.run(jobs, |case, done| {
        findings.tried(Check::Messages, 1);
        findings.tried(Check::Seeds, is_generated(case).into());
        match done.into_compared().difference {
            Some((Difference::Unrepeatable, message)) => {
                fail(Check::Seeds, case, &message, findings);
            }
            Some((_, message)) => fail(Check::Messages, case, &message, findings),
            None => {}
        }
        Ok(ControlFlow::Continue(()))
    })
}

fn validate(case: &Case, pool: &mut Pool, findings: &mut Findings) -> Result<Done> {
    findings.tried(Check::Inputs, 1);
    pool.run_one(Job::Input { input: case.input.clone(), want_text: false })
}

/// Who is to blame for an input.
fn maker(case: &Case) -> String {
    match &case.input {
        Input::Generated { generator, .. } => format!("generator `{generator}`"),
        _ => case.origin(),
    }
}

fn fail(check: Check, case: &Case, message: &str, findings: &mut Findings) {
    let message = match case.input {
        Input::Generated { .. } => format!("{message}\nwith {}", case.arguments().join(" ")),
        _ => message.into(),
    };
    findings.fail(check, maker(case), message);
}
