//! The one place that builds a problem's code, works out its limits and collects its secrets.

mod missing;
mod options;
mod timing;

pub use options::{Options, ResourceArgs, RuleArgs};

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::Result;
use crate::build::plugin::Location;
use crate::build::{BuildOptions, Builder, Program, Solver};
use crate::judge::{BuiltJudge, BuiltJury, Pool, Setup};
use crate::model::{Judge, Jury, Limits, Problem, QueryLimit, Submission, Timing, Tool, choose};
use crate::process::{Keeper, Secrets};

/// A problem that is ready to be played.
pub struct Prepared<'a> {
    pub problem: &'a Problem,
    pub setup: Setup,
    pub options: Options,
    secrets: Vec<PathBuf>,
    /// Removes the workers' folders, however this process ends.
    _remover: Option<Keeper>,
}

impl<'a> Prepared<'a> {
    /// Builds the judge if that is stale, makes the missing tests, and derives the time limit.
    pub fn new(problem: &'a Problem, options: Options) -> Result<Self> {
        let mut prepared = Self::untimed(problem, options)?;
        if let (Timing::Derived { factor, step }, None) =
            (problem.timing, prepared.options.resources.time_limit)
        {
            prepared.setup.limits.time = prepared.derive_time_limit(factor, step)?;
            prepared.setup.limits.check()?;
        }
        Ok(prepared)
    }

    /// For a command that times no solver.
    pub fn untimed(problem: &'a Problem, options: Options) -> Result<Self> {
        let limits = options.limits(&problem.limits);
        limits.check()?;
        let oracle = choose("oracle", &problem.oracles, options.rules.oracle.as_deref())?.0.clone();
        let (mut secrets, mut remover) = (problem.secrets.clone(), None);
        let judge = match &problem.judge {
            Judge::Plugin(plugin) => BuiltJudge::Plugin(Location::prepare(problem, plugin)?),
            Judge::Programs(_) if options.rules.query_limit.is_some() => {
                bail!("an interactor counts the queries itself\nLeave out --query-limit.")
            }
            Judge::Programs(jury) => {
                let tools: Vec<_> = jury.interactors.values().chain(&jury.checker).collect();
                let mut built = build_tools(problem, &options, &tools)?
                    .into_iter()
                    .collect::<Result<Vec<_>, _>>()?;
                let checker = jury.checker.as_ref().and_then(|_| built.pop());
                let interactors = jury.interactors.keys().cloned().zip(built).collect();
                let (workspace, keeper) = Keeper::with_temporary_folder()?;
                secrets.push(workspace.clone());
                remover = Some(keeper);
                BuiltJudge::Programs(Box::new(BuiltJury {
                    programs: Jury {
                        interactors,
                        checker,
                        validators: IndexMap::new(),
                        protocol: jury.protocol.clone(),
                    },
                    saves_answers: false,
                    shows_build: !problem.amendments.includes.is_empty(),
                    workspace,
                }))
            }
        };
        let setup = Setup {
            judge,
            oracle,
            limits,
            force_limit: options.rules.query_limit.is_some(),
            strategy_seed: options.resources.strategy_seed.unwrap_or(0),
            confinement: options.build.confinement(),
        };
        let prepared = Self { problem, setup, options, secrets, _remover: remover };
        prepared.make_missing_tests()?;
        Ok(prepared)
    }

    /// Validators are slow to build, and few commands need them. Gives the name of each that does
    /// not build, and why.
    pub fn add_validators(&mut self) -> Result<Vec<(String, String)>> {
        let (Judge::Programs(jury), BuiltJudge::Programs(built)) =
            (&self.problem.judge, &mut self.setup.judge)
        else {
            return Ok(Vec::new());
        };
        let programs =
            build_tools(self.problem, &self.options, &Vec::from_iter(jury.validators.values()))?;
        let mut broken = Vec::new();
        for (name, program) in jury.validators.keys().cloned().zip(programs) {
            match program {
                Ok(program) => drop(built.programs.validators.insert(name, program)),
                Err(why) => broken.push((name, why)),
            }
        }
        Ok(broken)
    }

    pub fn jobs(&self) -> usize {
        self.options.jobs()
    }

    pub fn pool(&self) -> Result<Pool> {
        Pool::start(self.setup.clone(), self.jobs())
    }

    /// Keeps more files from the solvers that are built after this.
    pub fn hide(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.secrets.extend(paths);
    }

    /// For solvers, under the user's options.
    pub fn builder(&self) -> Result<Builder<'_>> {
        self.builder_with(self.options.build.clone(), &self.setup.limits)
    }

    fn builder_with<'b>(
        &'b self,
        options: BuildOptions,
        limits: &'b Limits,
    ) -> Result<Builder<'b>> {
        let mut secrets = Secrets::default();
        self.secrets.iter().for_each(|path| secrets.insert(path));
        Builder::new(options, self.jobs(), &self.problem.amendments, limits, secrets)
    }

    /// Some of the problem's submissions, as they are built for everyone, and a pool to play them in.
    fn rehearse(
        &self,
        submissions: &[&Submission],
        setup: Setup,
    ) -> Result<(Vec<Option<Arc<Solver>>>, Pool)> {
        let builder = self.builder_with(self.options.build.for_jury(), &setup.limits)?;
        let solvers = builder.submissions(submissions)?.into_iter().map(Result::ok).collect();
        Ok((solvers, Pool::start(setup.clone(), self.jobs())?))
    }
}

fn build_tools(
    problem: &Problem,
    options: &Options,
    tools: &[&Tool],
) -> Result<Vec<Result<Program, String>>> {
    let Judge::Programs(jury) = &problem.judge else { return Ok(Vec::new()) };
    Builder::new(
        options.build.for_jury(),
        options.jobs(),
        &problem.amendments,
        &jury.protocol.limits,
        Secrets::default(),
    )?
    .tools(tools)
}
