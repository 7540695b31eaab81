//! From a package to what workers need.

use std::time::Duration;

use super::{Package, Timing, Workshop, timing};
use crate::Result;
use crate::process::Confinement;
use crate::solver::digest;
use crate::worker::interactor::{Afterwards, Interactor};
use crate::worker::{Judge, Setup};

/// How long an interactor may sleep, however much CPU time it may use.
const PATIENCE: Duration = Duration::from_secs(10);

impl Package {
    pub fn workshop(&self, confinement: Confinement, jobs: usize) -> Workshop<'_> {
        Workshop { amendments: &self.amendments, confinement, jobs }
    }

    /// Builds the interactor and the checker.
    pub fn judge(&self, confinement: Confinement, jobs: usize) -> Result<Judge> {
        let (judging, workshop) = (&self.judging, self.workshop(confinement, jobs));
        let tools: Vec<_> = [&judging.interactor].into_iter().chain(&judging.checker).collect();
        let mut built = workshop.tools(&tools, &judging.limits)?;
        let rules =
            format!("{:?}", (judging.convention, judging.passes, &judging.args, &judging.limits));
        let digest =
            digest(built.iter().map(|tool| &tool.digest).chain([&rules]).map(String::as_bytes));
        Ok(Judge::Interactor(Box::new(Interactor {
            files: built.iter().map(|tool| tool.files.clone()).collect(),
            launch: built.remove(0).launch,
            afterwards: built
                .pop()
                .map_or(Afterwards::Nothing, |checker| Afterwards::Check(checker.launch.into())),
            convention: judging.convention,
            passes: judging.passes,
            args: judging.args.clone(),
            patience: judging.limits.cpu().min(PATIENCE),
            shows_build: !self.amendments.includes.is_empty(),
            workspace: self.workspace()?.into(),
            digest,
        })))
    }

    /// Does nothing if the package gives one.
    pub fn derive_time_limit(&self, setup: &mut Setup, jobs: usize) -> Result<()> {
        if let Timing::Derived { factor, step } = self.timing {
            let workshop = self.workshop(setup.confinement, jobs);
            setup.limits.time = timing::derive(self, &workshop, setup, factor, step)?;
        }
        Ok(setup.limits.check()?)
    }
}
