use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::options::{Chosen, Replay, ResourceArgs, RuleArgs, SolverArgs, parse_param};
use crate::catalog::manifest::choose;
use crate::catalog::{self, Problem};
use crate::plan::sweep::Values;
use crate::plan::{self, Case, Cases, Input};
use crate::process::{self, Secrets};
use crate::record::Played;
use crate::report::style::{self, BOLD, plain};
use crate::solver::{self, Kind, Solver};
use crate::stress::report::{Exhibit, Report};
use crate::stress::{self, Bounds, Cost, Sampler, Search, Space};
use crate::worker::{Detail, Job, Keep, Pool, Setup};
use crate::{Result, Status, files};

/// Find a small input on which a solver fails, or the one that costs it most
///
/// It tries small inputs first, then the extremes of every generator and parameter. A failure is
/// shrunk while its verdict stays the same. Ctrl-C stops the search and keeps the best so far.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runner stress lcs sol.cpp --save small.in
  runner stress lcs sol.cpp --input tests/37.in
  runner stress lcs sol.cpp --worst --time 30

Exit status: 1 if it found a failure, 0 if it did not, 2 if it could not judge.")]
pub struct Args {
    /// A problem's id, or the path of its folder
    problem: String,
    /// Climb toward the input that costs the most queries, or with --worst=cpu the most CPU time
    #[arg(long, value_name = "COST", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "queries")]
    worst: Option<Cost>,
    /// Search for this long; shrinking a late failure may add half of it [default: 15]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    time: Option<Duration>,
    /// Try this many inputs. Without --time, the result then depends on the seed alone
    #[arg(long, visible_alias = "cases", value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    tries: Option<u64>,
    /// The seed of the search [default: random, and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Write the input to this file [default: one in the cache]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the whole dialogue, however long
    #[arg(long)]
    transcript: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Start with this file, or the *.in in this folder (repeatable)
    #[arg(long = "input", value_name = "PATH", help_heading = "Inputs")]
    paths: Vec<PathBuf>,
    /// Use only this generator (repeatable)
    #[arg(long = "generator", value_name = "NAME", help_heading = "Inputs")]
    generators: Vec<String>,
    /// Keep a parameter to these values, such as k=2, n=1..50 or n=2,4,8 (repeatable)
    #[arg(long = "param", value_name = "NAME=VALUES", help_heading = "Inputs")]
    #[arg(value_parser = parse_param)]
    params: Vec<(String, Values)>,
    #[command(flatten)]
    solvers: SolverArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    resources: ResourceArgs,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= YEAR);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write a number of seconds above 0, up to a year".into())
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let manifest = &problem.manifest;
    let space = Space::new(manifest, &args.generators, &args.params)?;
    let strategies = args.strategies(&problem)?;
    let setup = args.rules.setup(&problem, &args.resources, args.solvers.programs.confinement())?;
    let (limits, jobs) = (setup.limits.clone(), args.resources.jobs());
    let mut pool = Pool::start(setup, jobs)?;
    let (given, suite, secrets) = args.cases(&problem, &space, &mut pool)?;
    let solver = only_solver(strategies, args.solvers.build(&problem, secrets, &limits, jobs)?)?;
    let seed = args.seed.unwrap_or_else(plan::fresh_seed);
    if !args.json {
        let (id, title) = (plain(&manifest.id), plain(&manifest.title));
        let about = style::wrap(&format!("{}, seed {seed}; limits: {limits}", solver.name), "");
        writeln!(anstream::stdout(), "{BOLD}{id}: {title}{BOLD:#}\n{about}\n")?;
    }

    process::catch_interrupt()?;
    let mut sampler = Sampler::new(&space, seed, given, suite, &mut pool)?;
    let bounds = Bounds { time: args.time, tries: args.tries };
    let mut search = Search::new(pool, solver.clone(), jobs, bounds);
    let (mut costliest, mut failure) = match args.worst {
        Some(cost) => stress::climb(&mut search, &space, &mut sampler, cost, seed)?,
        None => (None, stress::find(&mut search, &space, &mut sampler)?),
    };
    let elapsed = search.elapsed();
    search.finish();

    let stage = Stage { args, places, problem: &problem, solver: &solver };
    let found = match (&mut failure, &mut costliest) {
        (Some(failure), _) => Some((&failure.text, &mut failure.played)),
        (None, Some(costliest)) => Some((&costliest.text, &mut costliest.played)),
        (None, None) => None,
    };
    let exhibit = found.map(|(text, played)| stage.exhibit(search.pool(), text, played));
    let (exhibit, saving) = exhibit.transpose()?.unzip();
    let report = Report {
        problem: &manifest.id,
        solver: &solver.name,
        seed,
        tally: &search.tally,
        elapsed,
        failure: failure.as_ref(),
        costliest: costliest.as_ref(),
        exhibit: exhibit.as_ref(),
        whole_transcript: args.transcript,
    };
    let mut out = BufWriter::new(anstream::stdout());
    match args.json {
        true => report.write_json(&mut out)?,
        false if search.tally.matches() > 0 => report.write(&mut out, limits.time)?,
        false => {}
    }
    out.flush()?;
    let unjudged = stage.tell_troubles(&mut search)?;
    saving.transpose()?;
    Ok(if failure.is_some() { Status::Rejected } else { unjudged })
}

impl Args {
    fn strategies(&self, problem: &Problem) -> Result<Vec<Arc<Solver>>> {
        let SolverArgs { solver_paths, command, strategies, .. } = &self.solvers;
        if solver_paths.is_empty() && command.is_empty() && strategies.is_empty() {
            return Err(
                "stress needs a solver\nName one, such as sol.cpp or --strategy NAME.".into()
            );
        }
        self.solvers.strategies(&problem.manifest)
    }

    /// The user's inputs, the suite unless the search is narrowed, and where they all are.
    fn cases(
        &self,
        problem: &Problem,
        space: &Space,
        pool: &mut Pool,
    ) -> Result<(Vec<Case>, Vec<Case>, Secrets)> {
        let mut secrets = Secrets::default();
        problem.folder.on_disk().into_iter().for_each(|folder| secrets.insert(folder));
        let given = plan::from_paths(&self.paths, &mut secrets)?;
        let suite = if space.is_narrowed { Vec::new() } else { plan::suite(problem)? };
        if space.generators.is_empty() && given.is_empty() && suite.is_empty() {
            return Err("this problem has no generator and no suite\nGive --input PATH.".into());
        }
        for case in &suite {
            if let Input::File(path) = &case.input {
                secrets.insert(path);
            }
        }
        let cases = Cases::Listed([&given[..], &suite].concat());
        let mut chosen = Chosen { cases, description: String::new(), secrets };
        chosen.validate(pool)?;
        Ok((given, suite, chosen.secrets))
    }
}

fn only_solver(strategies: Vec<Arc<Solver>>, roster: solver::Roster) -> Result<Arc<Solver>> {
    if let Some((name, reason)) = roster.skipped.first() {
        return Err(format!("{name} cannot be played: {reason}").into());
    }
    match &[strategies, roster.solvers].concat()[..] {
        [solver] => match &solver.kind {
            Kind::Uncompiled(message) => {
                Err(format!("{} does not compile (CE)\n{message}", solver.name).into())
            }
            _ => Ok(solver.clone()),
        },
        solvers => {
            let number = solvers.len();
            Err(format!("stress takes one solver, not {number}\nRun it once for each.").into())
        }
    }
}

/// Hands over the inputs that a search ends with.
struct Stage<'a> {
    args: &'a Args,
    places: &'a [PathBuf],
    problem: &'a Problem,
    solver: &'a Arc<Solver>,
}

impl Stage<'_> {
    /// Saves an input, and gives `played` its whole dialogue if that was asked for. If --save
    /// cannot be written, the input goes to the cache and the error comes second.
    fn exhibit(
        &self,
        pool: &mut Pool,
        text: &str,
        played: &mut Played,
    ) -> Result<(Exhibit, Result<()>)> {
        let args = self.args;
        let default_oracle = choose("oracle", &self.problem.manifest.oracles, None)?;
        let is_other_oracle = pool.setup().oracle != default_oracle;
        let mut final_input = None;
        if args.transcript || is_other_oracle {
            let detail = if args.transcript { Detail::Whole } else { Detail::Failures };
            let keep = Keep { detail, final_input: is_other_oracle };
            if let Some(again) = self.repeat(pool, text, keep, played)? {
                (played.transcript, final_input) = (again.transcript, again.final_input);
            }
        }
        // A solver that makes random choices may have no trouble with the final input.
        if let Some(text) = &final_input {
            let setup = Setup { oracle: default_oracle.into(), ..pool.setup().clone() };
            if self.repeat(&mut Pool::start(setup, 1)?, text, Keep::default(), played)?.is_none() {
                final_input = None;
            }
        }
        let is_final_input = final_input.is_some();
        let text = final_input.unwrap_or_else(|| text.into());
        let saving = args.save.as_ref().map_or(Ok(()), |path| files::write(path, &text));
        let file = match &args.save {
            Some(path) if saving.is_ok() => path.clone(),
            _ => self.cache(&text)?,
        };
        let replay = self.replay(&file, is_final_input);
        Ok((Exhibit { text, file, replay, is_final_input }, saving.map_err(Into::into)))
    }

    /// Another match, if it ends as `like` did.
    fn repeat(
        &self,
        pool: &mut Pool,
        text: &str,
        keep: Keep,
        like: &Played,
    ) -> Result<Option<Played>> {
        let job = Job::Play { solver: self.solver.clone(), input: Input::Text(text.into()), keep };
        let again = pool.run_one(job)?.into_played(|| "the input that was found".into())?;
        Ok(Some(again)
            .filter(|again| (again.verdict, again.queries) == (like.verdict, like.queries)))
    }

    fn cache(&self, text: &str) -> Result<PathBuf> {
        let name =
            format!("{}-{}.in", self.problem.manifest.id, &solver::digest([text.as_bytes()])[..10]);
        let path = files::cache_folder()?.join("stress").join(name);
        files::write(&path, text)?;
        Ok(path)
    }

    fn replay(&self, file: &Path, with_default_oracle: bool) -> String {
        let Args { problem, rules, resources, solvers, .. } = self.args;
        let oracle = rules.oracle.clone().filter(|_| !with_default_oracle);
        let rules = RuleArgs { oracle, ..*rules };
        let options = [rules.arguments(), resources.arguments(), solvers.programs.arguments()];
        let case = ["--input".into(), file.display().to_string()];
        Replay::new(problem, self.places, options.concat()).command(self.solver, &case)
    }

    /// Tells of the tries that said nothing about the solver, and gives the status that they call for.
    fn tell_troubles(&self, search: &mut Search) -> Result<Status> {
        if search.tally.hiccups > 0 {
            style::note(format_args!(
                "not counted: {} that no replay repeated, so the machine may have been busy",
                style::count(search.tally.hiccups as usize, "time-out")
            ));
        }
        if let Some((input, message)) = search.tally.judge_error.clone() {
            let source = match (search.text(&input)?, &input) {
                (Some(text), _) => format!("\nreplay: {}", self.replay(&self.cache(&text)?, false)),
                (None, input) => format!("\nIt was on {}.", stress::report::source(input)),
            };
            let (times, tries) = (search.tally.unjudged, search.tally.tries);
            style::error(format_args!(
                "JE in {times} of {tries} tries, which is no fault of the solver. The first:\n{message}{source}"
            ));
            return Ok(Status::CouldNotJudge);
        }
        match (search.tally.matches(), &search.tally.refusal) {
            (0, Some(why)) => {
                Err(format!("the generators refused every try: {why}\nChange --param.").into())
            }
            (0, None) => Err("the search ended before any match did\nGive it longer.".into()),
            _ => Ok(Status::Accepted),
        }
    }
}
