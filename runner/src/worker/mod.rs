//! Worker processes, and the jobs that they do. The runner's side is the [`Pool`]; a worker's own
//! side starts at [`serve`].

mod drafting;
mod hosts;
pub mod interactor;
mod plugin_jobs;
mod pool;
mod queue;
mod serve;
mod starter;
mod transcript;
mod trials;
mod verdict;
mod watchdog;

use std::sync::Arc;

use querent_core::host::Request;
use serde::{Deserialize, Serialize};

pub use pool::Pool;
pub use queue::Sieve;
pub use serve::serve;
pub use trials::{Compared, Difference, Trial};

use crate::catalog::manifest::Params;
use crate::limits::Limits;
use crate::plan::{Input, Recipe, Recording};
use crate::plugin::Location;
use crate::process::Confinement;
use crate::record::Played;
use crate::solver::Solver;

/// Whose code the oracle is.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Judge {
    Plugin(Location),
    Interactor(Box<interactor::Interactor>),
}

/// All that is the same for every job of a pool.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Setup {
    pub judge: Judge,
    pub oracle: String,
    pub limits: Limits,
    /// Whether the query limit replaces the one that the oracle works out.
    pub force_limit: bool,
    pub strategy_seed: u64,
    pub confinement: Confinement,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Job {
    /// Validates an input. Gives [`Done::Input`], with its canonical text if that is wanted.
    Input { input: Input, want_text: bool },
    /// Gives [`Done::Played`].
    Play { solver: Arc<Solver>, input: Input, keep: Keep },
    /// The oracle on the runner's stdin and stdout. Gives [`Done::Played`].
    Judge { input: Input, keep: Keep },
    /// A strategy on the runner's stdin and stdout. Gives [`Done::Played`].
    Solve { strategy: String, keep: Keep },
    /// One of the trials of `runner check`, on a valid input.
    Trial { input: Input, trial: Trial },
    /// Runs a generator. Gives [`Done::Recorded`].
    Record(Arc<Recipe>),
    /// Looks for draws, and one of `choices`, from which a generator makes `target`. Gives
    /// [`Done::Recorded`] with the nearest that it found.
    Imitate { generator: String, choices: Vec<Params>, target: Arc<str> },
}

/// What to keep of a match beside its figures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keep {
    pub detail: Detail,
    /// The input that an adversary ends on.
    pub final_input: bool,
}

/// How much of the transcript and stderr.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Detail {
    /// Only a failure's stderr.
    #[default]
    Least,
    /// For a failure, also the start and the end of the transcript.
    Failures,
    /// All of both, for every match, up to a generous bound.
    Whole,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Done {
    Input(String),
    Played(Played),
    Compared(Compared),
    Recorded(Recording),
    /// The input is invalid, or its generator refuses the parameters.
    BadInput(String),
    /// The plugin failed before there was a match to give `JE` for.
    Failed(String),
}

/// What a library offers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Names {
    pub oracles: Vec<String>,
    pub strategies: Vec<String>,
    pub generators: Vec<String>,
}

/// The first message to a worker. It comes with the board, and then maybe stdin and stdout. The
/// worker replies with `Result<Names, String>`. After that, it replies to each `Vec<Job>` with a
/// `Vec<Done>` for the first of them, at least one.
#[derive(Serialize, Deserialize)]
struct Greeting {
    setup: Setup,
    runner_core: usize,
    slot: usize,
    workers: usize,
}

impl Setup {
    /// The request, under these rules.
    fn govern<'a>(&'a self, request: Request<'a>) -> Request<'a> {
        Request {
            oracle: &self.oracle,
            query_limit: self.limits.queries.number().unwrap_or(u64::MAX),
            force_limit: self.force_limit,
            ..request
        }
    }
}

impl Done {
    /// The text of a valid input, or else an error that names its `origin`.
    pub fn into_input(self, origin: impl FnOnce() -> String) -> crate::Result<String> {
        match self {
            Self::Input(text) => Ok(text),
            other => Err(other.error(origin())),
        }
    }

    /// The match. A plugin's failure is `JE`; a bad input is an error that names its `origin`.
    pub fn into_played(self, origin: impl FnOnce() -> String) -> crate::Result<Played> {
        match self {
            Self::Played(played) => Ok(played),
            Self::Failed(message) => Ok(Played::new(crate::record::Verdict::Je, message)),
            other => Err(other.error(origin())),
        }
    }

    fn error(self, origin: String) -> crate::Error {
        match self {
            Self::BadInput(message) => {
                format!("{origin}: {message}\nCorrect it; `runner show` gives the format and the parameters.")
            }
            Self::Failed(message) => format!("{origin}: {message}\nThat is a fault in the problem's plugin."),
            other => format!("{origin}: a worker gave the wrong kind of result: {other:?}"),
        }
        .into()
    }
}
