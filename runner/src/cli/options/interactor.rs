//! A lone interactor, in place of a problem.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::Result;
use crate::base::words::{spelt, word};
use crate::formats::Lone;
use crate::model::{Convention, Problem};

#[derive(clap::Args)]
#[command(next_help_heading = "A lone interactor")]
pub struct InteractorArgs {
    /// Face this program, and name no PROBLEM
    #[arg(long, value_name = "FILE")]
    pub interactor: Option<PathBuf>,
    /// How it is called [default: what its source shows, if that is certain]
    #[arg(long, value_name = "NAME", requires = "interactor")]
    convention: Option<Convention>,
    /// A testlib checker, for what the interactor writes
    #[arg(long, value_name = "FILE", requires = "interactor")]
    checker: Option<PathBuf>,
    /// A further argument for it (repeatable)
    #[arg(
        long = "interactor-arg",
        value_name = "ARG",
        requires = "interactor",
        allow_hyphen_values = true
    )]
    interactor_args: Vec<String>,
}

impl InteractorArgs {
    pub fn open(&self, interactor: &Path, has_inputs: bool) -> Result<Problem> {
        let (checker, args) = (self.checker.as_deref(), &self.interactor_args);
        Lone { interactor, convention: self.convention, checker, args, has_inputs }.open()
    }

    /// The one word that stands where a problem's name would.
    pub fn word(&self) -> Option<String> {
        self.interactor.as_ref().map(|path| format!("--interactor={}", word(path)))
    }

    /// All but that word.
    pub fn arguments(&self) -> Vec<String> {
        let convention = self.convention.and_then(|convention| convention.to_possible_value());
        let mut arguments = spelt("convention", convention.as_ref().map(|value| value.get_name()));
        arguments.extend(spelt("checker", self.checker.as_deref().map(word)));
        arguments
            .extend(self.interactor_args.iter().flat_map(|arg| spelt("interactor-arg", Some(arg))));
        arguments
    }
}
