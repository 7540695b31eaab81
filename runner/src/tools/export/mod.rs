//! Writing a problem as an ICPC/Kattis package; see `docs/export.md`.

mod adapted;
mod data;
mod destination;
mod grading;
mod handout;
mod image;
pub mod latex;
mod metadata;
mod naming;
mod programs;
mod statement;
mod submissions;

pub use destination::Destination;
pub use handout::hand_out;

use self::destination::Draft;
use self::programs::Programs;
use crate::Result;
use crate::model::scoring::Total;
use crate::model::{Judge, Problem, Rule};
use crate::run::Prepared;
use adapted::Adapted;

/// A version of the package format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Legacy,
    V2025,
}

/// What kind of package to write.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub format: Format,
    pub scored: bool,
    /// Whether the built-in strategies become submissions.
    pub strategies: bool,
}

/// What a package came to hold.
pub struct Contents {
    pub cases: usize,
    pub submissions: usize,
}

/// Refuses a problem that cannot be exported, before anything is built.
pub fn admit(problem: &Problem) -> Result<()> {
    match problem.is_strict {
        true => Ok(()),
        false => bail!(
            "`{}` is a package already\nOnly a problem with a problem.toml is exported.",
            problem.id
        ),
    }
}

/// The package gets the oracle and the limits that were prepared.
pub fn export(prepared: &Prepared, shape: Shape, destination: &Destination) -> Result<Contents> {
    let (problem, pool) = (prepared.problem, &mut prepared.pool()?);
    let passes = 1 + pool.abilities().later_passes;
    refuse_what_does_not_fit(problem, shape, passes)?;
    let (mut draft, builder, setup) = (Draft::new()?, prepared.builder()?, &prepared.setup);
    let folder = match shape.format {
        Format::Legacy => "output_validators/interactor",
        Format::V2025 => "output_validator",
    };
    let mut programs = None;
    if let Judge::Programs(jury) = &problem.judge {
        Adapted::new(&builder, &mut draft, folder).interactor(jury, setup, shape.scored)?;
    } else {
        let programs = programs.insert(Programs::new(&problem.id, setup, shape.scored)?);
        draft.add(format!("{folder}/interactor.c"), programs.interactor())?;
        draft.add("input_validators/validator/validator.c", programs.input_validator())?;
    }
    match problem.validation.validators.first() {
        Some((_, validator)) => {
            Adapted::new(&builder, &mut draft, "input_validators/own").validator(validator)?
        }
        None if programs.is_none() => note!(
            "the package has no input validator, and judges ask for one\nName one under [programs], and export again."
        ),
        None => {}
    }
    statement::write(problem, shape, &mut draft)?;

    let suite = data::Suite::of(problem)?;
    suite.write(problem, shape, pool, &mut draft)?;
    let mut sorter = submissions::Sorter { problem, suite: &suite, shape, pool };
    let mut submitted = sorter.own(&builder)?;
    if let Some(programs) = programs.filter(|_| shape.strategies) {
        submitted.extend(sorter.strategies(&programs)?);
    }
    let largest = submissions::write(&mut submitted, shape, &mut draft)?;
    metadata::write(problem, shape, &pool.setup().limits, passes, largest, &mut draft)?;

    destination.install(&draft)?;
    Ok(Contents { cases: suite.cases().count(), submissions: submitted.len() })
}

fn refuse_what_does_not_fit(
    problem: &Problem,
    Shape { format, scored, .. }: Shape,
    passes: u32,
) -> Result<()> {
    let any =
        |test: fn(&Rule) -> bool| scored && problem.scoring.groups().any(|group| test(&group.rule));
    let has_own_rules = problem.suite()?.iter().any(|case| case.test.terms != problem.terms);
    let (part, advice) = match format {
        Format::Legacy if passes > 1 => ("several passes", "Use --format 2025-09."),
        Format::Legacy if any(|rule| !rule.requires.is_empty()) => {
            ("a group that requires another", "Use --format 2025-09, or --pass-fail.")
        }
        Format::V2025 if any(|rule| rule.minimises) => {
            ("an objective to lower", "Use --format legacy, or --pass-fail.")
        }
        Format::V2025 if any(|rule| rule.total == Total::Mean) => {
            ("a group that takes the mean", "Use --format legacy, or --pass-fail.")
        }
        _ if has_own_rules && matches!(problem.judge, Judge::Programs(_)) => (
            "a group's own oracle or query limit, unless the judge is a plugin",
            "Have the interactor read that from the input.",
        ),
        _ => {
            if any(|rule| rule.relative) {
                note!("no package ranks relative to the best, so this one gives the raw scores");
            }
            return Ok(());
        }
    };
    bail!("this package cannot hold {part}\n{advice}")
}
