//! Choosing the problem, or programs of one's own in its place.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indexmap::IndexMap;

use crate::Result;
use crate::base::words::{spelt, word};
use crate::formats::{self, Lone};
use crate::model::{Convention, Param, Problem};
use crate::run::Options;
use crate::run::plan::Replay;
use crate::run::plan::sweep::Values;

#[derive(clap::Args)]
#[command(next_help_heading = "Your own judge")]
pub struct InteractorArgs {
    /// Face this program, and name no PROBLEM. Its arguments may have {input}, and {solver} if it starts the solver itself. With -, you are the judge
    #[arg(long, value_name = "FILE")]
    pub interactor: Option<String>,
    /// A program that reads an input on stdin, and exits with 0 or 42 if it is valid
    #[arg(long, value_name = "FILE")]
    validator: Option<String>,
    /// How it is called [default: what its source shows, or else plain]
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

/// What the options that choose inputs say about the problem.
pub struct Additions<'a> {
    pub generators: &'a [String],
    pub params: &'a [(String, Values)],
    pub has_files: bool,
}

impl Additions<'_> {
    pub fn add_to(&self, problem: &mut Problem, validator: Option<&str>) -> Result<()> {
        let mut params: IndexMap<_, _> = self
            .params
            .iter()
            .map(|(name, values)| (name.clone(), Param::within(values.bounds())))
            .collect();
        params.extend(
            problem.params().into_iter().map(|(name, param)| (name.clone(), param.clone())),
        );
        self.generators.iter().try_for_each(|text| problem.add_generator(text, &params))?;
        validator.map_or(Ok(()), |text| problem.add_validator(text))
    }
}

impl InteractorArgs {
    /// With an interactor, what stands in the problem's place is moved to the solvers.
    pub fn open(
        &self,
        name: &mut Option<PathBuf>,
        solvers: &mut Vec<PathBuf>,
        places: &[PathBuf],
        additions: &Additions,
    ) -> Result<Problem> {
        let (convention, checker, args) =
            (self.convention, self.checker.as_deref(), &self.interactor_args);
        let has_inputs = additions.has_files || !additions.generators.is_empty();
        let mut problem = match self.interactor.as_deref() {
            None => {
                formats::find_apart_from(name.as_deref().unwrap_or("".as_ref()), places, solvers)?
            }
            Some("-") if has_inputs => {
                bail!("a person needs no input\nLeave out --input and --generator.")
            }
            Some("-") => formats::person(),
            Some(interactor) => {
                Lone { interactor, convention, checker, args, has_inputs }.open()?
            }
        };
        solvers.splice(..0, name.take_if(|_| self.interactor.is_some()));
        additions.add_to(&mut problem, self.validator.as_deref())?;
        Ok(problem)
    }

    /// `options` are those that bear on a match's result.
    pub fn replay(&self, name: Option<&Path>, places: &[PathBuf], options: &Options) -> Replay {
        let problem =
            self.interactor.as_ref().map(|text| format!("--interactor={text}")).or(name.map(word));
        Replay::new(
            &problem.unwrap_or_default(),
            places,
            [options.arguments(), self.arguments()].concat(),
        )
    }

    fn arguments(&self) -> Vec<String> {
        let convention = self.convention.and_then(|convention| convention.to_possible_value());
        let mut arguments = spelt("convention", convention.as_ref().map(|value| value.get_name()));
        arguments.extend(spelt("validator", self.validator.as_ref()));
        arguments.extend(spelt("checker", self.checker.as_deref().map(word)));
        arguments
            .extend(self.interactor_args.iter().flat_map(|arg| spelt("interactor-arg", Some(arg))));
        arguments
    }
}
