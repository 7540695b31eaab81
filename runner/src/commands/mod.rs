//! The command line. Each command is one module, with its arguments and a `run`.

mod check;
mod completions;
mod export;
mod generate;
mod judge;
mod list;
mod new;
pub mod options;
mod play;
mod report;
mod show;
mod solve;
mod stress;

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::{Result, Status};

/// Plays, judges and grades interactive problems.
#[derive(Parser)]
#[command(name = "runner", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Look for problems in this folder first (repeatable)
    #[arg(long, value_name = "DIR", global = true, help_heading = "Problems")]
    problems: Vec<PathBuf>,
}

const AFTER_HELP: &str = "\
Example:
  runner play lcs sol.cpp

Exit status: 0 if all was accepted, 1 if some match was not, 2 if the runner could not judge.";

#[derive(Subcommand)]
enum Command {
    List(list::Args),
    Show(show::Args),
    Play(Box<play::Args>),
    Report(report::Args),
    Judge(judge::Args),
    Solve(solve::Args),
    Gen(generate::Args),
    Stress(Box<stress::Args>),
    New(new::Args),
    Check(check::Args),
    Export(export::Args),
    Completions(completions::Args),
}

pub fn run() -> Result<Status> {
    run_with(std::env::args_os())
}

/// `words` is a whole command line, the program's name first.
pub fn run_with(
    words: impl IntoIterator<Item: Into<std::ffi::OsString> + Clone>,
) -> Result<Status> {
    let Cli { command, problems } = Cli::parse_from(words);
    match command {
        Command::List(args) => list::run(&args, &problems),
        Command::Show(args) => show::run(&args, &problems),
        Command::Play(args) => play::run(*args, &problems),
        Command::Report(args) => report::run(&args),
        Command::Judge(args) => judge::run(&args, &problems),
        Command::Solve(args) => solve::run(&args, &problems),
        Command::Gen(args) => generate::run(&args, &problems),
        Command::New(args) => new::run(&args, &problems),
        Command::Stress(args) => stress::run(&args, &problems),
        Command::Check(args) => check::run(&args, &problems),
        Command::Export(args) => export::run(&args, &problems),
        Command::Completions(args) => completions::run(&args),
    }
}
