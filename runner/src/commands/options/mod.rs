//! Groups of arguments that several commands share, and what they stand for.

mod inputs;
mod rules;
mod solvers;

use std::path::PathBuf;

pub use inputs::{Chosen, GeneratorArgs, InputArgs};
pub use rules::{ResourceArgs, RuleArgs};
pub use solvers::{ProgramArgs, SolverArgs};

use crate::solver::{Solver, shell_words};

/// Builds the commands that play single matches of a run again.
#[derive(Debug, Clone)]
pub struct Replay {
    start: Vec<String>,
    options: Vec<String>,
}

impl Replay {
    /// `options` are those that bear on a match's result.
    pub fn new(problem: &str, places: &[PathBuf], mut options: Vec<String>) -> Self {
        let runner = std::env::args_os().next().unwrap_or_default().to_string_lossy().into();
        options.extend(
            places.iter().flat_map(|place| ["--problems".into(), place.display().to_string()]),
        );
        Self { start: vec![runner, "play".into(), problem.into()], options }
    }

    /// `case` is the arguments that select the case.
    pub fn command(&self, solver: &Solver, case: &[String]) -> String {
        let is_command = solver.arguments.first().is_some_and(|first| first == "--");
        let (early, late): (&[_], &[_]) =
            if is_command { (&[], &solver.arguments) } else { (&solver.arguments, &[]) };
        shell_words(
            &[&self.start, early, case, &self.options, &["--transcript".into()], late].concat(),
        )
    }
}

/// `["--name", "value"]` if the option was given.
fn spelt(name: &str, value: Option<impl ToString>) -> Vec<String> {
    value.map(|value| vec![format!("--{name}"), value.to_string()]).unwrap_or_default()
}
