use std::ops::ControlFlow;
use std::path::PathBuf;

use super::options::{InputArgs, Replay, ResourceArgs, RuleArgs, SolverArgs};
use crate::record::Record;
use crate::report::{Heading, Json, Progress, Reporter, Summaries, Terminal, style};
use crate::worker::{Detail, Job, Keep, Pool};
use crate::{Result, Status, catalog};

/// How many cases a generator makes when --cases does not say.
const DEFAULT_CASES: usize = 100;

/// Play solvers against a problem's oracle
///
/// With no solver, all the problem's strategies play side by side. With no inputs, they play the
/// problem's own suite.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner play lcs sol.cpp
  runner play lcs --strategy insertion --cases 1000 --param n=50
  runner play lcs sol.cpp --param n=10..100:10
  runner play lcs --input tests/ -- python3 sol.py")]
pub struct Args {
    /// A problem's id, or the path of its folder
    problem: String,
    /// Show each match with its whole dialogue
    #[arg(long)]
    transcript: bool,
    /// Print JSON Lines: an object for each match, then one for each solver
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solvers: SolverArgs,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let manifest = &problem.manifest;
    let mut solvers = args.solvers.strategies(manifest)?;
    let mut chosen = args.inputs.choose(&problem, DEFAULT_CASES)?;
    let setup = args.rules.setup(&problem, &args.resources, args.solvers.programs.confinement())?;
    let heading = Heading {
        problem: manifest.id.clone(),
        title: manifest.title.clone(),
        limits: setup.limits.clone(),
        cases: chosen.description.clone(),
        scoring: manifest.scoring(),
    };
    let mut pool = Pool::start(setup, args.resources.jobs())?;
    chosen.validate(&mut pool)?;
    let roster = args.solvers.build(chosen.secrets, &heading.limits, args.resources.jobs())?;
    solvers.extend(roster.solvers);

    let cases = &chosen.cases;
    let progress = Progress::new("playing", solvers.len() * cases.len());
    let (mut reporter, detail): (Box<dyn Reporter>, _) = match args.json {
        true => (Box::new(Json::new(&heading)), Detail::Least),
        false => (
            Box::new(Terminal::new(&heading, progress.clone(), args.transcript)?),
            Detail::Failures,
        ),
    };
    let keep =
        Keep { detail: if args.transcript { Detail::Whole } else { detail }, final_input: false };
    let options =
        [args.rules.arguments(), args.resources.arguments(), args.solvers.programs.arguments()];
    let replay = Replay::new(&args.problem, places, options.concat());
    let mut summaries = Summaries::new(heading.scoring.clone());

    let matches = (0..solvers.len() * cases.len()).map(|number| {
        let (solver, index) = (&solvers[number / cases.len()], number % cases.len());
        let case = cases.get(index);
        ((solver, index, case.name), Job::Play { solver: solver.clone(), input: case.input, keep })
    });
    pool.run(matches, |(solver, index, case), done| {
        let played = done.into_played(|| cases.get(index).origin())?;
        let (problem, params) = (manifest.id.clone(), cases.swept(index));
        let record = Record { problem, solver: solver.name.clone(), case, params, played };
        summaries.add(&record);
        reporter.record(&record, &|| replay.command(solver, &cases.get(index).arguments()))?;
        progress.advance();
        Ok(ControlFlow::Continue(()))
    })?;
    progress.clear();
    reporter.finish(&summaries)?;

    for (name, reason) in &roster.skipped {
        style::error(format_args!("{name} was not played: {reason}"));
    }
    Ok(if roster.skipped.is_empty() { summaries.status() } else { Status::CouldNotJudge })
}
