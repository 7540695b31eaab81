//! Choosing solvers, and how programs are built and confined.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::spelt;
use crate::Result;
use crate::catalog::manifest::choose;
use crate::catalog::{Manifest, Problem};
use crate::limits::Limits;
use crate::process::{Confinement, Secrets};
use crate::solver::find::Finder;
use crate::solver::languages::{Language, Languages};
use crate::solver::sources::Sources;
use crate::solver::{Grant, Hidden, Roster, Solver, Wanted};
use crate::words::word;

#[derive(clap::Args)]
pub struct SolverArgs {
    /// A source file, an executable, or a folder of those
    #[arg(value_name = "SOLVER")]
    pub solver_paths: Vec<PathBuf>,
    /// A command to run as a solver
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
    /// A built-in strategy (repeatable)
    #[arg(long = "strategy", value_name = "NAME", help_heading = "Solvers")]
    pub strategies: Vec<String>,
    /// Of the programs that SOLVER names, play only this one (repeatable)
    #[arg(long, value_name = "PATH", help_heading = "Solvers", requires = "solver_paths")]
    pub only: Vec<PathBuf>,
    #[command(flatten)]
    pub programs: ProgramArgs,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Solvers")]
pub struct ProgramArgs {
    /// Of the languages that share an extension, use this one (such as pypy)
    #[arg(long, value_name = "ID")]
    pub language: Option<String>,
    /// A table of languages, to extend or override the built-in one
    #[arg(long, value_name = "FILE")]
    pub languages: Option<PathBuf>,
    /// Let programs read this file or folder; with :rw, write it too (repeatable)
    #[arg(long = "allow", value_name = "PATH[:rw]", value_parser = parse_grant)]
    pub grants: Vec<Grant>,
    /// Run programs with all your rights. Only for programs that you trust
    #[arg(long)]
    pub unconfined: bool,
}

fn parse_grant(text: &str) -> std::io::Result<Grant> {
    let writable = text.strip_suffix(":rw");
    Ok(Grant {
        path: Path::new(writable.unwrap_or(text)).canonicalize()?,
        writable: writable.is_some(),
    })
}

impl SolverArgs {
    fn has_programs(&self) -> bool {
        !self.solver_paths.is_empty() || !self.command.is_empty()
    }

    /// The strategies that were named; all of them if no solver of any kind was.
    pub fn strategies(&self, manifest: &Manifest) -> Result<Vec<Arc<Solver>>> {
        let named =
            self.strategies.iter().map(|name| choose("strategy", &manifest.strategies, Some(name)));
        let mut names = named.collect::<Result<IndexSet<_>>>()?;
        if names.is_empty() && !self.has_programs() {
            names.extend(manifest.strategies.keys().map(String::as_str));
            if names.is_empty() {
                return Err(
                    "this problem has no built-in strategy\nName a solver, such as sol.cpp.".into(),
                );
            }
        }
        Ok(names.into_iter().map(|name| Arc::new(Solver::strategy(name))).collect())
    }

    /// Builds the programs, none of which may read `secrets`.
    pub fn build(
        &self,
        problem: &Problem,
        secrets: Secrets,
        limits: &Limits,
        jobs: usize,
    ) -> Result<Roster> {
        if !self.has_programs() {
            return Ok(Roster::default());
        }
        let languages = self.programs.languages()?;
        let wanted = self.programs.wanted(&languages, limits, jobs)?;
        let amend = |_: &Path, language: &Language, sources: &mut Sources| match &problem.package {
            Some(package) => package.amendments.amend_solver(language, sources),
            None => Ok(()),
        };
        Roster::build(
            &Wanted {
                paths: &self.solver_paths,
                command: &self.command,
                only: &self.only,
                amend: Some(&amend),
                ..wanted
            },
            Hidden::new(secrets),
        )
    }
}

impl ProgramArgs {
    pub fn confinement(&self) -> Confinement {
        if self.unconfined { Confinement::Off } else { Confinement::On }
    }

    pub fn languages(&self) -> Result<Languages> {
        Languages::load(self.languages.as_deref())
    }

    /// With no programs in it yet.
    pub fn wanted<'a>(
        &'a self,
        languages: &'a Languages,
        limits: &'a Limits,
        jobs: usize,
    ) -> Result<Wanted<'a>> {
        let preferred = self.language.as_deref().map(|id| languages.get(id)).transpose()?;
        let (finder, confinement) = (Finder { languages, preferred }, self.confinement());
        Ok(Wanted {
            paths: &[],
            command: &[],
            only: &[],
            finder,
            grants: &self.grants,
            confinement,
            limits,
            jobs,
            amend: None,
        })
    }

    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = spelt("language", self.language.as_ref());
        arguments.extend(spelt("languages", self.languages.as_deref().map(word)));
        for Grant { path, writable } in &self.grants {
            arguments.extend(["--allow".into(), word(path) + if *writable { ":rw" } else { "" }]);
        }
        arguments.extend(self.unconfined.then(|| "--unconfined".into()));
        arguments
    }
}
