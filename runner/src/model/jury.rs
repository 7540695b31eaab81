//! The programs that judge a problem, and the ways in which they are called.

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Limits;

/// `P` is a program's [source](Tool), and later its build.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Jury<P> {
    /// By the name of the oracle that each is.
    pub interactors: IndexMap<String, P>,
    pub checker: Option<P>,
    /// By their names for people.
    pub validators: IndexMap<String, P>,
    pub protocol: Protocol,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Protocol {
    pub convention: Convention,
    pub passes: Passes,
    /// The exit codes by which a validator passes an input.
    pub valid_codes: Vec<i32>,
    /// Of each of the jury's programs.
    pub limits: Limits,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Convention {
    /// INPUT OUTPUT ANSWER; testlib's exit codes
    Testlib,
    /// INPUT ANSWER FEEDBACK_DIR/; 42 accepts and 43 rejects
    Kattis,
    /// INPUT; 0 accepts and 1 rejects
    Plain,
}

/// How often the solver is run on one test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passes {
    /// Again whenever the interactor leaves a `nextpass.in`, up to this many times in all.
    UpTo(u32),
    /// The interactor's output is the input of a second run, with or without the interactor.
    Twice { interactive: bool },
}

/// One of a problem's own programs: a file or a folder.
#[derive(Debug, Clone, Default)]
pub struct Tool {
    pub path: PathBuf,
    /// An id in our table of languages; by default, the extension decides.
    pub language: Option<String>,
    /// In place of the `-std=` of our table.
    pub standard: Option<String>,
    /// In a folder, the file or the class where it starts, if that is not the usual one.
    pub entry: Option<PathBuf>,
    /// Whether it is a folder that is taken whole, with any data and other programs in it.
    pub is_whole_folder: bool,
    /// Whether that folder has `build` and `run` scripts of its own.
    pub has_scripts: bool,
}

/// What a problem does to a program's sources before they are built.
#[derive(Debug, Clone, Default)]
pub struct Amendments {
    /// What `{{name}}` stands for in the problem's own files.
    pub constants: BTreeMap<String, String>,
    /// Of those that fit a solver's language, the first is added to it.
    pub includes: Vec<Include>,
    /// Files that every program of the jury's may include.
    pub resources: Vec<PathBuf>,
    /// If set, the only source extensions that solvers may have.
    pub languages: Option<Vec<String>>,
    pub code_kib: Option<u64>,
    /// Whether its time limit assumes that PyPy runs the jury's Python submissions.
    pub assumes_pypy: bool,
}

#[derive(Debug, Clone)]
pub struct Include {
    /// A source extension of its language; `None` for any.
    pub language: Option<String>,
    pub files: BTreeMap<PathBuf, String>,
}

impl Jury<Tool> {
    /// With one interactor, and nothing else.
    pub fn new(interactor: Tool, convention: Convention, passes: Passes) -> Self {
        Self {
            interactors: [("interactor".into(), interactor)].into(),
            checker: None,
            validators: IndexMap::new(),
            protocol: Protocol {
                convention,
                passes,
                valid_codes: vec![0, 42],
                limits: Limits::of_jury(),
            },
        }
    }
}

impl Tool {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Amendments {
    pub fn substitute(&self, text: &str) -> String {
        let mut parts = text.split_inclusive("}}");
        let mut result = String::with_capacity(text.len());
        for part in &mut parts {
            let sequence = part.strip_suffix("}}").and_then(|open| open.rsplit_once("{{"));
            match sequence.and_then(|(before, name)| Some((before, self.constants.get(name)?))) {
                Some((before, value)) => result.extend([before, value]),
                None => result += part,
            }
        }
        result
    }
}
