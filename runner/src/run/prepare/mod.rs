//! The one place that builds a problem's code, works out its limits and collects its secrets.

mod missing;
mod options;
mod timing;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

pub use options::{Options, ResourceArgs, RuleArgs};

use crate::Result;
use crate::build::plugin::Location;
use crate::build::{BuildOptions, Builder, Program, Solver};
use crate::judge::{BuiltJudge, BuiltJury, Pool, Setup};
use crate::model::{
    Judge, Jury, Limits, Problem, Protocol, QueryLimit, Submission, Timing, Tool, Validation,
    choose,
};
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
            let time = prepared.derive_time_limit(factor, step)?;
            prepared.setup.limits =
                prepared.options.limits(&Limits { time, ..problem.limits.clone() });
            prepared.setup.limits.check()?;
        }
        Ok(prepared)
    }

    /// For a command that times no solver.
    pub fn untimed(problem: &'a Problem, options: Options) -> Result<Self> {
        let options = Options { build: options.build.completed()?, ..options };
        let limits = options.limits(&problem.limits);
        limits.check()?;
        let oracle = choose("oracle", &problem.oracles, options.rules.oracle.as_deref())?.0.clone();
        let (mut secrets, mut remover, mut workspace) =
            (problem.secrets.clone(), None, PathBuf::new());
        let (interactors, checker) = match &problem.judge {
            Judge::Programs(jury) => {
                (Vec::from_iter(jury.interactors.values()), jury.checker.as_ref())
            }
            _ => Default::default(),
        };
        let generators = problem
            .generators
            .iter()
            .filter_map(|(name, it)| Some((name.clone(), it.program.as_ref()?)));
        let (names, generators): (Vec<_>, Vec<_>) = generators.unzip();
        let tools = [interactors, Vec::from_iter(checker), generators].concat();
        let mut built =
            build_tools(problem, &options, &tools)?.into_iter().collect::<Result<Vec<_>, _>>()?;
        let generators = names.iter().zip(built.split_off(tools.len() - names.len())).map(
            |(name, mut program)| {
                program.launch.caps.cpu = program.launch.caps.cpu.min(limits.judge_time());
                Ok((name.clone(), program.steered()?))
            },
        );
        let generators = generators.collect::<Result<_>>()?;
        if !(tools.is_empty() && problem.validation.validators.is_empty()) {
            let (folder, keeper) = Keeper::with_temporary_folder()?;
            secrets.push(folder.clone());
            (workspace, remover) = (folder, Some(keeper));
        }
        let RuleArgs { query_limit, count_queries, query_mark, .. } = &options.rules;
        let judge = match &problem.judge {
            Judge::Plugin(_) if query_mark.is_some() => {
                bail!("a plugin knows its own queries\nLeave out --query-mark.")
            }
            Judge::Plugin(plugin) => BuiltJudge::Plugin(Location::prepare(problem, plugin)?),
            Judge::Programs(jury) => {
                let checker = checker.and_then(|_| built.pop());
                let interactors = jury.interactors.keys().cloned().zip(built).collect();
                let counts_queries = jury.protocol.counts_queries
                    || *count_queries
                    || query_limit.is_some()
                    || query_mark.is_some();
                BuiltJudge::Programs(Box::new(BuiltJury {
                    programs: Jury {
                        interactors,
                        checker,
                        protocol: Protocol { counts_queries, ..jury.protocol.clone() },
                    },
                    saves_answers: false,
                    shows_build: !problem.amendments.includes.is_empty(),
                }))
            }
            Judge::Dialogue => BuiltJudge::Dialogue,
            Judge::Person => BuiltJudge::Person,
        };
        let setup = Setup {
            judge,
            generators,
            workspace,
            oracle,
            limits,
            validation: Validation {
                validators: IndexMap::new(),
                valid_codes: problem.validation.valid_codes.clone(),
            },
            query_mark: query_mark.clone().or(problem.query_mark.clone()),
            force_limit: query_limit.is_some(),
            strategy_seed: options.resources.strategy_seed.unwrap_or(0),
            confinement: options.build.confinement(),
        };
        let mut prepared = Self { problem, setup, options, secrets, _remover: remover };
        if !problem.is_validated
            && let Some((_, why)) = prepared.add_validators()?.pop()
        {
            return Err(why.into());
        }
        prepared.make_missing_tests()?;
        Ok(prepared)
    }

    /// Validators are slow to build, and few commands need them. Gives the name of each that does
    /// not build, and why.
    pub fn add_validators(&mut self) -> Result<Vec<(String, String)>> {
        let built = &mut self.setup.validation.validators;
        let lacking = self
            .problem
            .validation
            .validators
            .iter()
            .filter(|(name, _)| !built.contains_key(*name));
        let (names, tools): (Vec<_>, Vec<_>) = lacking.unzip();
        let mut broken = Vec::new();
        for (name, program) in
            names.into_iter().cloned().zip(build_tools(self.problem, &self.options, &tools)?)
        {
            match program {
                Ok(program) => drop(built.insert(name, program)),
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
    if tools.is_empty() {
        return Ok(Vec::new());
    }
    let memory = options.resources.interactor_memory_limit.unwrap_or(problem.jury_limits.memory);
    let limits = Limits { memory, ..problem.jury_limits.clone() };
    limits.check()?;
    Builder::new(
        options.build.for_jury(),
        options.jobs(),
        &problem.amendments,
        &limits,
        Secrets::default(),
    )?
    .tools(tools)
}
