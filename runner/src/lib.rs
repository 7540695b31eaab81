//! The `runner` executable. Its modules are public for tests and fuzzing, and are no stable API.
//!
//! A match flows one way: [`commands`] → [`catalog`] → [`plan`] and [`solver`] → [`tournament`] →
//! [`worker`] → [`record`] → [`store`] and [`report`].

pub mod cache;
pub mod catalog;
pub mod check;
pub mod commands;
pub mod export;
pub mod files;
pub mod hash;
pub mod limits;
pub mod names;
pub mod package;
pub mod plan;
pub mod plugin;
pub mod process;
pub mod record;
pub mod report;
pub mod scoring;
pub mod solver;
pub mod store;
pub mod stress;
pub mod tournament;
pub mod words;
pub mod worker;

use std::io;
use std::process::ExitCode;

use process::Role;

/// One of our own failures, as a message that ends in a next step. A verdict is never an error.
pub type Error = Box<dyn std::error::Error + Send + Sync>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The exit status, from best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Accepted = 0,
    Rejected = 1,
    CouldNotJudge = 2,
}

/// What a shell reports for a program that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

pub fn main() -> ExitCode {
    let result = match Role::current() {
        None => {
            process::raise_soft_limits();
            commands::run()
        }
        Some(Role::Worker) => worker::serve().map(|()| Status::Accepted),
        Some(Role::Keeper) => process::keep().map(|()| Status::Accepted).map_err(Error::from),
    };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) if error.downcast_ref().is_some_and(is_closed_pipe) => CLOSED_PIPE.into(),
        Err(error) => {
            report::style::error(&error);
            ExitCode::from(Status::CouldNotJudge as u8)
        }
    }
}
