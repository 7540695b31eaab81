//! Whatever can be played: finding programs, building them, and deciding what they may read.

pub mod build;
mod command;
pub mod find;
mod java;
pub mod languages;
mod naming;
mod placeholders;
mod reading;
mod roster;
pub mod sources;
pub mod starts;
pub mod toolchain;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use crate::hash::{digest, digest_file};
pub use crate::words::shell_words;
pub use naming::Aliases;
pub use roster::{Grant, Roster, Wanted};

use crate::files;
use crate::process::{Launch, Secrets, Stamp};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Solver {
    /// The strategy's name, or the path or command as it was given.
    pub name: String,
    pub kind: Kind,
    /// The arguments that select it again; a command's start with `--`.
    #[serde(skip)]
    pub arguments: Vec<String>,
    /// Changes whenever a program's behaviour may. A strategy's is empty: it is its plugin's.
    #[serde(skip)]
    pub digest: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Strategy,
    Program(Box<Program>),
    /// The compiler's message.
    Uncompiled(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    pub launch: Launch,
    /// What its runtime prints when it reaches the memory limit that it was told.
    pub out_of_memory: Option<String>,
    /// The folder of its build, if it has one.
    pub built_in: Option<String>,
    /// What to replace in its stderr, so that that names the user's own files.
    pub aliases: Aliases,
    /// Its own files. A match during which they change says nothing about it.
    pub files: Stamp,
    /// What it may never be granted; `None` if it is not confined.
    #[serde(skip)]
    pub secrets: Option<Arc<Secrets>>,
}

impl Solver {
    pub fn strategy(name: &str) -> Self {
        let arguments = vec!["--strategy".into(), name.into()];
        Self { name: name.into(), kind: Kind::Strategy, arguments, digest: String::new() }
    }

    /// Whether it was given after `--`.
    pub fn is_command(&self) -> bool {
        self.arguments.first().is_some_and(|first| first == "--")
    }
}

/// What no solver may read.
#[derive(Debug, Clone, Default)]
pub struct Hidden {
    /// Input files, and folders that hold some.
    inputs: Secrets,
    solvers: Secrets,
    /// Both of those, and our cache.
    pub all: Secrets,
}

impl Hidden {
    pub fn new(inputs: Secrets) -> Self {
        Self { all: inputs.clone(), inputs, solvers: Secrets::default() }
    }

    pub fn add_solver(&mut self, path: &Path) {
        self.solvers.insert(path);
        self.all.insert(path);
    }

    /// For the canonical path of a file. Sources may lie in a folder of inputs, and are no inputs.
    fn is_input(&self, real: &Path) -> bool {
        let is_data =
            ["in", "ans", "interaction"].contains(&files::extension(real).to_lowercase().as_str());
        self.inputs.contains(real) || (is_data && self.inputs.covers(real))
    }

    fn is_solver(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| self.solvers.contains(&real))
    }
}
