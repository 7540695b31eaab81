//! Groups of arguments that several commands share, and what they stand for.

mod inputs;
mod interactor;
mod output;
mod rules;
mod saving;
mod solvers;

pub use inputs::{Chosen, GeneratorArgs, InputArgs, parse_param};
pub use interactor::InteractorArgs;
pub use output::OutputArgs;
pub use rules::{ResourceArgs, RuleArgs};
pub use saving::{SaveArgs, save_case};
pub use solvers::{ProgramArgs, SolverArgs};

pub use crate::plan::Replay;

/// `["--name", "value"]` if the option was given.
fn spelt(name: &str, value: Option<impl ToString>) -> Vec<String> {
    value.map(|value| vec![format!("--{name}"), value.to_string()]).unwrap_or_default()
}
