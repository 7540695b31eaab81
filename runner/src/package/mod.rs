//! Problems in other people's formats; see `docs/packages.md`.
//!
//! Each format's module reads its files into a [`Package`], and runs nothing. What is the same for
//! all formats comes after: building the programs, and making what the package leaves out.

mod amend;
mod archive;
mod expect;
mod grader;
mod icpc;
mod lone;
mod missing;
mod polygon;
mod prepare;
mod root;
mod script;
mod show;
mod timing;
mod tool;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use amend::Amendments;
pub use expect::{Expectation, Submission};
pub use grader::run_grader;
pub use lone::Lone;
pub use root::program_files;
pub use tool::{Ready, Tool, Workshop};

use crate::catalog::manifest::Scoring;
use crate::catalog::{Folder, Manifest, Problem};
use crate::limits::{Limits, QueryLimit};
use crate::plan::{Case, Input};
use crate::process::{Keeper, Secrets};
use crate::worker::interactor::{Convention, Passes, Test};
use crate::{Result, files, scoring};
use root::Root;

/// In seconds and MiB: the usual defaults of the ICPC format.
const JUDGE_TIME: f64 = 60.0;
const MEMORY: u64 = 2048;

#[derive(Debug)]
pub struct Package {
    pub format: String,
    pub root: Root,
    pub tests: Vec<(String, Test)>,
    /// A tree, or empty for a problem with no scores.
    pub scoring: Vec<Scoring>,
    /// Its time limit means nothing unless that is [`Timing::Given`].
    pub limits: Limits,
    pub timing: Timing,
    /// The parts of the statement, as text.
    pub statement: Vec<PathBuf>,
    /// Each with a heading.
    pub samples: Vec<(String, PathBuf)>,
    /// A fault in their description does not keep others from playing.
    pub submissions: Result<Vec<Submission>, String>,
    pub validation: Validation,
    pub amendments: Amendments,
    pub judging: Judging,
    missing: missing::Missing,
    workspace: OnceLock<(PathBuf, Keeper)>,
}

/// Where the time limit comes from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Timing {
    Given,
    /// The least multiple of `step` seconds that is `factor` times the slowest of the submissions
    /// that must not run out of time.
    Derived {
        factor: f64,
        step: f64,
    },
}

#[derive(Debug)]
pub struct Judging {
    pub interactor: Tool,
    pub checker: Option<Tool>,
    pub convention: Convention,
    pub passes: Passes,
    /// For an input that is not one of the package's.
    pub args: Vec<String>,
    /// Of every program but the submissions.
    pub limits: Limits,
}

/// How the inputs are checked.
#[derive(Debug, Default)]
pub struct Validation {
    pub validators: Vec<Tool>,
    /// The exit code for a valid input.
    pub valid: i32,
    pub inputs: Vec<Validated>,
}

#[derive(Debug)]
pub struct Validated {
    pub name: String,
    pub path: PathBuf,
    pub files: Option<PathBuf>,
    /// For each validator.
    pub args: Vec<Vec<String>>,
    pub is_valid: bool,
}

/// Whether a folder or a file is meant as a package.
pub fn is_at(path: &Path) -> bool {
    archive::is_archive(path)
        || [icpc::FILE, polygon::FILE].iter().any(|file| path.join(file).exists())
}

/// Whether this is the file that describes the package in its folder.
pub fn is_description(path: &Path) -> bool {
    path.ends_with(icpc::FILE) || path.ends_with(polygon::FILE)
}

/// The package in a folder or an archive, as a problem.
pub fn open(path: &Path) -> Result<Problem> {
    let root = Root::open(path)?;
    let (package, title, limits) = match [icpc::FILE, polygon::FILE]
        .map(|file| root.folder.join(file).exists())
    {
        [true, _] => icpc::read(root)?,
        [_, true] => polygon::read(root)?,
        _ => {
            let advice = "Name the archive of one problem; unpack that of a whole contest first.";
            return Err(format!(
                "{} holds no problem.yaml or problem.xml\n{advice}",
                path.display()
            )
            .into());
        }
    };
    package.into_problem(&title, limits)
}

/// Where the answer to an input file would be.
pub fn answer_beside(input: &Path) -> PathBuf {
    let polygon = PathBuf::from(format!("{}.a", input.display()));
    if polygon.is_file() { polygon } else { input.with_extension("ans") }
}

/// The usual limits of a package's own programs.
pub fn judge_limits() -> Limits {
    limits(JUDGE_TIME, MEMORY)
}

fn limits(time: f64, memory: u64) -> Limits {
    Limits { queries: QueryLimit::Formula("uncounted".into()), time, memory, output: 64 }
}

impl Package {
    /// With no tests, and nothing else that a package may do without.
    fn new(format: impl Into<String>, root: Root, judging: Judging) -> Self {
        Self {
            format: format.into(),
            root,
            tests: Vec::new(),
            scoring: Vec::new(),
            limits: judge_limits(),
            missing: missing::Missing::default(),
            timing: Timing::Given,
            statement: Vec::new(),
            samples: Vec::new(),
            submissions: Ok(Vec::new()),
            validation: Validation::default(),
            amendments: Amendments::default(),
            judging,
            workspace: OnceLock::new(),
        }
    }

    fn into_problem(mut self, title: &str, limits: Limits) -> Result<Problem> {
        let checked = limits.check().and_then(|()| self.judging.limits.check());
        checked.map_err(|fault| format!("{}: {fault}", self.root.given.display()))?;
        self.limits = limits.clone();
        let manifest = Manifest::of_package(&self.root.name, title, limits);
        let folder = Folder::Disk(self.root.folder.clone());
        Ok(Problem { manifest, folder, package: Some(Arc::new(self)) })
    }

    pub fn cases(&self) -> Vec<Case> {
        self.tests.iter().map(|(name, test)| case(name, test.clone())).collect()
    }

    /// Each file that the user has named is one of the package's own tests, or in none of its groups.
    pub fn adopt(&self, cases: &mut Vec<Case>) {
        let own: HashMap<_, _> = self.tests.iter().map(|named| (&named.1.input, named)).collect();
        let is_group = |folder: &str| self.scoring.iter().any(|group| group.name == folder);
        for given in cases.iter_mut() {
            let real = match &given.input {
                Input::File(path) => path.canonicalize().ok(),
                _ => None,
            };
            match real.and_then(|real| own.get(&real)) {
                Some((name, test)) => *given = case(name, test.clone()),
                None if scoring::folders(&given.name).any(is_group) => {
                    given.name.insert_str(0, "./")
                }
                None => {}
            }
        }
        let mut seen = HashSet::new();
        cases.retain(|case| seen.insert(case.name.clone()));
    }

    /// Adds all that a solver must not read, beside our cache.
    pub fn hide(&self, secrets: &mut Secrets) -> Result<()> {
        let tools = self.judging.checker.iter().chain([&self.judging.interactor]);
        tools.for_each(|tool| secrets.insert(&tool.path));
        secrets.insert(&self.root.given);
        secrets.insert(&self.root.folder);
        secrets.insert(self.workspace()?);
        Ok(())
    }

    /// A private folder, which is removed however this process ends.
    pub fn workspace(&self) -> Result<&Path> {
        if self.workspace.get().is_none() {
            let _ = self.workspace.set(Keeper::with_temporary_folder()?);
        }
        Ok(&self.workspace.get().ok_or("no workspace")?.0)
    }
}

fn case(name: &str, test: Test) -> Case {
    Case { name: name.into(), input: Input::Test(Box::new(test)), in_suite: true }
}

/// The entries of a folder that may be missing.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(if folder.is_dir() { files::entries(folder)? } else { Vec::new() })
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// The error for something that we cannot judge rightly.
fn unsupported(file: &Path, thing: impl std::fmt::Display) -> crate::Error {
    let advice = "docs/packages.md lists what is; use the format's own tools for this package.";
    format!("{}: {thing} is not supported\n{advice}", file.display()).into()
}
