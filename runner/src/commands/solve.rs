use std::path::PathBuf;

use super::options::RuleArgs;
use crate::catalog::manifest::choose;
use crate::record::Verdict;
use crate::report::{style, write_transcript};
use crate::worker::{Detail, Done, Job, Keep, Pool, Setup};
use crate::{Result, Status, catalog};

/// Run a built-in strategy on stdin and stdout, facing any judge
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mkfifo pipe && runner solve lcs <pipe | runner judge lcs >pipe")]
pub struct Args {
    /// A problem's id, or the path of its folder
    problem: String,
    /// The strategy [default: the best]
    #[arg(long, value_name = "NAME")]
    strategy: Option<String>,
    /// The seed of the strategy's own random choices
    #[arg(long, value_name = "S", default_value_t = 0)]
    strategy_seed: u64,
    /// Afterwards, show the dialogue on stderr
    #[arg(long)]
    transcript: bool,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let strategy =
        choose("strategy", &problem.manifest.strategies, args.strategy.as_deref())?.into();
    let setup = Setup { strategy_seed: args.strategy_seed, ..RuleArgs::default_setup(&problem)? };
    let keep = Keep {
        detail: if args.transcript { Detail::Whole } else { Detail::Least },
        final_input: false,
    };
    let played = match Pool::start_on_stdio(setup)?.run_one(Job::Solve { strategy, keep })? {
        Done::BadInput(message) => {
            return Err(format!(
                "{message}\nCheck that it is a judge of `{}`.",
                problem.manifest.id
            )
            .into());
        }
        done => done.into_played(String::new)?,
    };
    write_transcript(&mut anstream::stderr(), &played.transcript, "")?;
    if played.verdict != Verdict::Ac {
        style::error(&played.message);
    }
    Ok(played.verdict.status())
}
