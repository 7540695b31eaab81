//! Whatever can be played: finding programs, building them, and deciding what they may read.

pub mod build;
mod command;
pub mod find;
mod java;
pub mod languages;
mod placeholders;
mod roster;
pub mod sources;
pub mod toolchain;

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use roster::{Grant, Roster, Wanted};

use crate::files::{self, At, FileError};
use crate::process::{Launch, Secrets};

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
    /// The folder of its build, which is left out of the paths in its stderr.
    pub built_in: Option<String>,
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

/// A hash of several parts, in hexadecimal.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    in_hexadecimal(hasher)
}

/// The [`digest`] of a file's contents, which may be larger than memory.
pub fn digest_file(path: &Path) -> Result<String, FileError> {
    let file = File::open(path).at("read", path)?;
    let mut hasher = Sha256::new_with_prefix(file.metadata().at("read", path)?.len().to_le_bytes());
    let mut reader = BufReader::with_capacity(1 << 16, file);
    while let chunk @ [_, ..] = reader.fill_buf().at("read", path)? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(in_hexadecimal(hasher))
}

fn in_hexadecimal(hasher: Sha256) -> String {
    hasher.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Words as a shell would need them typed.
pub fn shell_words(words: &[String]) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_=./:,+@".contains(letter);
    let quoted = words.iter().map(|word| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    });
    quoted.collect::<Vec<_>>().join(" ")
}
