use std::path::PathBuf;

use super::options::{ResourceArgs, RuleArgs};
use crate::catalog::manifest::choose;
use crate::process::Confinement;
use crate::record::Verdict;
use crate::report::{style, write_transcript};
use crate::worker::{Detail, Done, Job, Keep, Pool};
use crate::{Result, Status, catalog};

/// Run a built-in strategy on stdin and stdout, facing any judge
///
/// The problem's limits on time and memory hold, as in `play`. Waiting for the judge is free.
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
    /// CPU time, in place of the problem's limit
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// Resident memory, in place of the problem's limit
    #[arg(long, value_name = "MIB")]
    memory_limit: Option<u64>,
    /// Afterwards, show the dialogue on stderr
    #[arg(long)]
    transcript: bool,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let strategy =
        choose("strategy", &problem.manifest.strategies, args.strategy.as_deref())?.into();
    let resources = ResourceArgs {
        time_limit: args.time_limit,
        memory_limit: args.memory_limit,
        strategy_seed: Some(args.strategy_seed),
        ..ResourceArgs::default()
    };
    let setup = RuleArgs::default().setup(&problem, &resources, Confinement::On)?;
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
    match played.verdict {
        Verdict::Ac => {}
        // Whether an answer is wrong is for the judge to say.
        Verdict::Wa => style::error(&played.message),
        verdict => style::error(format_args!("{verdict}: {}", played.message)),
    }
    Ok(played.verdict.status())
}
