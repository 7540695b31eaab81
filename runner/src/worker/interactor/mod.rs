//! An oracle that is somebody else's program.

mod convention;
mod dialogue;
mod referee;
mod stage;
mod wiring;

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use convention::{Convention, Worth, mishap};
pub(super) use referee::Referee;

use crate::files::{self, FileError, MAX_INPUT_MIB};
use crate::package::program_files;
use crate::process::{Launch, Stamp};
use crate::solver::digest;
use crate::words::any_path;

/// The input of an interactor that takes none.
pub const NO_INPUT: &str = "/dev/null";

/// An interactor that is built, and the way that its matches go.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Interactor {
    /// Without the arguments that the convention adds.
    pub launch: Launch,
    /// Its own and the checker's.
    pub files: Vec<Stamp>,
    pub convention: Convention,
    pub passes: Passes,
    pub afterwards: Afterwards,
    /// The further arguments for an input that is not one of the package's.
    pub args: Vec<String>,
    /// How long it may sleep without reading, while the solver waits.
    pub patience: Duration,
    /// Whether a solver's working folder holds the files of its build.
    pub shows_build: bool,
    /// Where the workers make their folders. No solver may read it.
    #[serde(with = "any_path")]
    pub workspace: PathBuf,
    /// Changes whenever its judgement may.
    pub digest: String,
}

/// How often the solver is run on one test.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passes {
    /// Again whenever the interactor leaves a `nextpass.in`, up to this many times in all.
    UpTo(u32),
    /// The interactor's output is the input of a second run, with or without the interactor.
    Twice { interactive: bool },
}

/// What becomes of the last output file of a match that a testlib interactor has accepted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Afterwards {
    Nothing,
    Check(Box<Launch>),
    /// It is written as the test's answer.
    Save,
}

/// An input, with all else that a package says of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Test {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    /// A file that does not exist stands for an empty one.
    #[serde(with = "any_path")]
    pub answer: PathBuf,
    pub interactor_args: Vec<String>,
    pub solver_args: Vec<String>,
    /// A folder whose contents the solver finds in its own.
    #[serde(with = "any_path")]
    pub files: Option<PathBuf>,
    pub worth: Worth,
}

impl Test {
    /// Changes with its contents and its settings, and not with its place.
    pub fn digest(&self) -> crate::Result<String> {
        let settings = serde_json::to_vec(&(&self.interactor_args, &self.solver_args, self.worth))?;
        let mut parts =
            vec![settings, files::read_data(&self.input, MAX_INPUT_MIB)?, self.read_answer()?];
        for (name, contents) in
            self.files.as_deref().map(program_files).transpose()?.into_iter().flatten()
        {
            parts.extend([name.into_os_string().into_encoded_bytes(), contents]);
        }
        Ok(digest(parts.iter().map(Vec::as_slice)))
    }

    fn read_answer(&self) -> Result<Vec<u8>, FileError> {
        if self.answer.is_file() {
            files::read_data(&self.answer, MAX_INPUT_MIB)
        } else {
            Ok(Vec::new())
        }
    }
}
