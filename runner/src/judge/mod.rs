//! Playing matches, in worker processes.
//!
//! The runner's side is the [`Pool`], which takes [`Call`]s. A worker's own side starts at [`serve`],
//! and hands each to one of two back ends: `plugin` or `program`.

mod backend;
mod call;
mod imitation;
mod players;
mod plugin;
mod pool;
mod program;
mod queue;
mod serve;
mod starter;
pub mod verdict;
mod watchdog;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use call::{Call, Halt, Keep, Seat};
pub use plugin::{Compared, Difference, Trial};
pub use pool::Pool;
pub use serve::serve;

use crate::Result;
use crate::base::hash::digest;
use crate::base::words::any_path;
use crate::build::Program;
use crate::build::plugin::Location;
use crate::model::{Jury, Limits};
use crate::process::Confinement;

/// All that is the same for every call to a pool.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    pub judge: BuiltJudge,
    pub oracle: String,
    pub limits: Limits,
    /// Whether the query limit replaces the one that the oracle works out.
    pub force_limit: bool,
    pub strategy_seed: u64,
    pub confinement: Confinement,
}

/// A problem's [`Judge`](crate::model::Judge), ready to run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum BuiltJudge {
    Plugin(Location),
    Programs(Box<BuiltJury>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BuiltJury {
    pub programs: Jury<Program>,
    /// Whether an accepted match's output file becomes the test's answer, and is not checked.
    pub saves_answers: bool,
    /// Whether a solver's working folder holds the files of its build.
    pub shows_build: bool,
    /// Where the workers make their folders. No solver may read it.
    #[serde(with = "any_path")]
    pub workspace: PathBuf,
}

/// What a back end can do.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Abilities {
    pub oracles: Vec<String>,
    pub strategies: Vec<String>,
    pub generators: Vec<String>,
    /// Whether it can tell an invalid input.
    pub validates: bool,
    /// Whether it can write an input back, so that what it has read can be compared.
    pub rewrites: bool,
    pub counts_queries: bool,
}

/// The first message to a worker. It comes with the worker's status, and then maybe stdin and
/// stdout. The worker replies with `Result<Abilities, String>`. After that, it replies to each
/// `Vec<Job>` with a `Vec<Done>` for the first of them, at least one.
#[derive(Serialize, Deserialize)]
struct Greeting {
    setup: Setup,
    runner_core: usize,
    slot: usize,
    workers: usize,
}

impl Setup {
    /// Changes whenever its judge's decisions may.
    pub fn judge_digest(&self) -> Result<String> {
        let Jury { interactors, checker, protocol, .. } = match &self.judge {
            BuiltJudge::Plugin(location) => return Ok(location.digest()?),
            BuiltJudge::Programs(jury) => &jury.programs,
        };
        let (programs, protocol) = (interactors.values().chain(checker), format!("{protocol:?}"));
        Ok(digest(programs.map(|it| &it.digest).chain([&protocol]).map(String::as_bytes)))
    }
}
