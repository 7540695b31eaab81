use std::collections::HashSet;
use std::path::PathBuf;

use super::options::{
    InputArgs, InteractorArgs, OutputArgs, Replay, ResourceArgs, RuleArgs, SaveArgs, SolverArgs,
};
use crate::catalog::{self, Problem};
use crate::package::Timing;
use crate::plan::{self, Cases, Shard};
use crate::report::{Heading, Progress, Scope, group_sizes};
use crate::store::{Granted, Identity, Store};
use crate::tournament::Tournament;
use crate::worker::{Detail, Keep, Pool};
use crate::{Result, Status};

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
  runner play lcs submissions/ --out run --html report.html
  runner play lcs --input tests/ -- python3 sol.py
  runner play package.zip sol.cpp
  runner play --interactor judge.cpp sol.cpp --input tests/")]
pub struct Args {
    /// A problem's id, or the path of its folder or package
    #[arg(required_unless_present = "interactor")]
    problem: Option<PathBuf>,
    #[command(flatten)]
    solvers: SolverArgs,
    #[command(flatten)]
    inputs: InputArgs,
    #[command(flatten)]
    save: SaveArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    lone: InteractorArgs,
    #[command(flatten)]
    grading: GradingArgs,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Grading")]
struct GradingArgs {
    /// Store the run in this folder as it goes; the same command again resumes it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Play only part K of N even parts, from 1; `runner report` merges them
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Stop each solver at its first failure, as contests do
    #[arg(long)]
    stop_at_failure: bool,
}

pub fn run(mut args: Args, places: &[PathBuf]) -> Result<Status> {
    let problem = args.open_problem(places)?;
    let manifest = &problem.manifest;
    let mut solvers = args.solvers.strategies(manifest)?;
    let shard = args.shard(&problem)?;
    let store = args.grading.out.as_ref().map(|folder| Store::open(folder, &manifest.id, shard));
    let store = store.transpose()?;

    let inputs = args.inputs.or_seed(store.as_ref().and_then(|store| store.seed));
    let mut chosen = inputs.choose(&problem, DEFAULT_CASES)?;
    let setup = args.rules.setup(&problem, &args.resources, args.solvers.programs.confinement())?;
    let heading = Heading {
        problem: manifest.id.clone(),
        title: manifest.title.clone(),
        limits: setup.limits.clone(),
        cases: chosen.description.clone(),
        scoring: problem.scoring(),
    };
    let mut pool = Pool::start(setup, args.resources.jobs())?;
    chosen.validate(&mut pool)?;

    let revealing =
        store.iter().flat_map(Store::secrets).chain(args.output.files().map(PathBuf::from));
    revealing.for_each(|path| chosen.secrets.insert(&path));
    let roster =
        args.solvers.build(&problem, chosen.secrets, &heading.limits, args.resources.jobs())?;
    solvers.extend(roster.solvers);

    let (cases, replay) = (&chosen.cases, args.replay(places));
    let names = solvers.iter().map(|solver| solver.name.as_str());
    let mut final_inputs = args.save.prepare(names, cases.len())?;
    let programs = &args.solvers.programs;
    let granted = match &store {
        Some(_) => Granted::survey(&programs.grants, &roster.secrets, &programs.languages()?),
        None => Granted::default(),
    };
    let tournament = Tournament {
        scoring: &heading.scoring,
        granted: &granted.stamp,
        problem: &manifest.id,
        solvers: &solvers,
        cases,
        shard,
        stop_at_failure: args.grading.stop_at_failure,
        keep: Keep { detail: args.detail(), final_input: final_inputs.are_wanted() },
    };
    let scope = Scope { skipped: roster.skipped, ..scope(&tournament, &heading, &problem)? };
    let progress = Progress::new("playing", tournament.matches());
    let mut report = args.output.report(heading.clone(), scope.clone(), progress.clone())?;
    let begin = |store: Store| {
        let identity = Identity {
            tournament: &tournament,
            heading: &heading,
            scope: &scope,
            setup: pool.setup(),
            replay: &replay,
            granted: &granted,
            attempt: store.attempt,
        };
        progress.aside(|| store.begin(identity.describe()?))
    };
    let stored = store.map(begin).transpose()?;
    tournament.play(&mut pool, stored, &progress, |place, record| {
        let again = || replay.command(&solvers[place.solver], &cases.get(place.case).arguments());
        final_inputs.save(record)?;
        report.add(place, record, &again)
    })?;
    let status = report.finish()?.status;
    final_inputs.finish();
    Ok(status)
}

impl Args {
    fn open_problem(&mut self, places: &[PathBuf]) -> Result<Problem> {
        let Some(interactor) = &self.lone.interactor else {
            let name = self.problem.clone().unwrap_or_default();
            return catalog::find_apart_from(&name, places, &self.solvers.solver_paths);
        };
        // What stands in the problem's place is then the first solver.
        self.solvers.solver_paths.splice(..0, self.problem.take());
        self.lone.open(interactor, !self.inputs.paths.is_empty())
    }

    /// Shards do not speak to each other, so none may leave anything to chance or to its machine.
    fn shard(&self, problem: &Problem) -> Result<Shard> {
        let Some(shard) = self.grading.shard else { return Ok(Shard::WHOLE) };
        let generated = &self.inputs.generated;
        let is_timed =
            problem.package.as_ref().is_none_or(|package| package.timing == Timing::Given);
        let lacking = if generated.is_given() && generated.seed.is_none() {
            "--seed for generated cases"
        } else if !is_timed && self.resources.time_limit.is_none() {
            "--time-limit for a package that gives none"
        } else {
            return Ok(shard);
        };
        Err(format!("--shard needs {lacking}\nGive every shard the same one.").into())
    }

    fn detail(&self) -> Detail {
        match self.output.transcript {
            true => Detail::Whole,
            false if self.output.shows_failures() || self.grading.out.is_some() => Detail::Failures,
            false => Detail::Least,
        }
    }

    fn replay(&self, places: &[PathBuf]) -> Replay {
        let options =
            [self.rules.arguments(), self.resources.arguments(), self.solvers.programs.arguments()];
        let problem =
            self.lone.word().or(self.problem.as_ref().map(crate::words::word)).unwrap_or_default();
        Replay::new(&problem, places, [options.concat(), self.lone.arguments()].concat())
    }
}

fn scope(tournament: &Tournament, heading: &Heading, problem: &Problem) -> Result<Scope> {
    let solvers: Vec<_> = tournament.solvers.iter().map(|solver| solver.name.clone()).collect();
    let mut seen = HashSet::new();
    if let Some(name) = solvers.iter().find(|&name| !seen.insert(name)) {
        return Err(format!("two solvers are named {name}\nWrite the file's as ./{name}.").into());
    }
    let sizes_in =
        |cases: &[plan::Case]| group_sizes(heading, cases.iter().map(|case| &*case.name));
    let listed = if let Cases::Listed(cases) = tournament.cases { &cases[..] } else { &[] };
    let mut group_sizes = sizes_in(listed);
    // With --case, the suite's groups may be larger than the run's.
    if listed.iter().any(|case| case.in_suite) {
        let whole = sizes_in(&plan::suite(problem)?).into_iter();
        group_sizes = whole.filter(|(group, _)| group_sizes.contains_key(group)).collect();
    }
    let (cases, stop_at_failure) = (tournament.cases.len(), tournament.stop_at_failure);
    Ok(Scope { solvers, skipped: Vec::new(), cases, group_sizes, stop_at_failure })
}
