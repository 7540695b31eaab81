//! The oracle and the limits.

use std::num::NonZero;

use super::spelt;
use crate::Result;
use crate::catalog::Problem;
use crate::catalog::manifest::choose;
use crate::limits::{Limits, QueryLimit};
use crate::plugin::Location;
use crate::process::Confinement;
use crate::worker::{Judge, Setup};

const MAX_JOBS: u64 = 1024;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct RuleArgs {
    /// The oracle [default: the problem's first]
    #[arg(long, value_name = "NAME")]
    pub oracle: Option<String>,
    /// Queries for one test, in place of the problem's limit
    #[arg(long, value_name = "N")]
    pub query_limit: Option<u64>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Rules")]
pub struct ResourceArgs {
    /// CPU time for one input, in place of the problem's limit
    #[arg(long, value_name = "SECONDS")]
    pub time_limit: Option<f64>,
    /// Resident memory, in place of the problem's limit
    #[arg(long, value_name = "MIB")]
    pub memory_limit: Option<u64>,
    /// Output to the judge, in place of the problem's limit
    #[arg(long, value_name = "MIB")]
    pub output_limit: Option<u64>,
    /// The seed of the built-in strategies' own random choices [default: 0]
    #[arg(long, value_name = "S")]
    pub strategy_seed: Option<u64>,
    /// Matches at a time [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_JOBS))]
    pub jobs: Option<u64>,
}

impl RuleArgs {
    /// What workers need to know. It builds the plugin or the interactor if that is stale.
    pub fn setup(
        &self,
        problem: &Problem,
        resources: &ResourceArgs,
        confinement: Confinement,
    ) -> Result<Setup> {
        let mut setup = self.untimed_setup(problem, resources, confinement)?;
        if let (Some(package), None) = (&problem.package, resources.time_limit) {
            package.derive_time_limit(&mut setup, resources.jobs())?;
        }
        Ok(setup)
    }

    /// For a command that times no solver, so that a package's time limit need not be derived.
    pub fn untimed_setup(
        &self,
        problem: &Problem,
        resources: &ResourceArgs,
        confinement: Confinement,
    ) -> Result<Setup> {
        if problem.package.is_some() && self.query_limit.is_some() {
            return Err("an interactor counts the queries itself\nLeave out --query-limit.".into());
        }
        let own = &problem.manifest.limits;
        let limits = Limits {
            queries: self.query_limit.map_or(own.queries.clone(), QueryLimit::Number),
            time: resources.time_limit.unwrap_or(own.time),
            memory: resources.memory_limit.unwrap_or(own.memory),
            output: resources.output_limit.unwrap_or(own.output),
        };
        limits.check()?;
        let setup = Setup {
            oracle: choose("oracle", &problem.manifest.oracles, self.oracle.as_deref())?.into(),
            judge: match &problem.package {
                Some(package) => package.judge(confinement, resources.jobs())?,
                None => Judge::Plugin(Location::prepare(problem)?),
            },
            limits,
            force_limit: self.query_limit.is_some(),
            strategy_seed: resources.strategy_seed.unwrap_or(0),
            confinement,
        };
        problem
            .package
            .iter()
            .try_for_each(|package| package.complete(&setup, resources.jobs()))?;
        Ok(setup)
    }

    /// For a command that plays no match under limits of its own.
    pub fn default_setup(problem: &Problem) -> Result<Setup> {
        Self::default().untimed_setup(problem, &ResourceArgs::default(), Confinement::On)
    }

    pub fn arguments(&self) -> Vec<String> {
        [spelt("oracle", self.oracle.as_ref()), spelt("query-limit", self.query_limit)].concat()
    }
}

impl ResourceArgs {
    pub fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.jobs.map_or_else(cores, |jobs| jobs as usize)
    }

    pub fn arguments(&self) -> Vec<String> {
        [
            spelt("time-limit", self.time_limit),
            spelt("memory-limit", self.memory_limit),
            spelt("output-limit", self.output_limit),
            spelt("strategy-seed", self.strategy_seed),
        ]
        .concat()
    }
}
