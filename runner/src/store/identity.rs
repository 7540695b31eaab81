//! Describing a run: hashing all that bears on its results.

use std::path::Path;

use serde::Serialize;

use super::description::{FORMAT, KIND, Source};
use super::{Description, Entrant, Granted, Rules, Series};
use crate::Result;
use crate::files::{self, MAX_INPUT_MIB};
use crate::plan::{Case, Cases, Input, Replay};
use crate::plugin::Location;
use crate::process::Confinement;
use crate::report::{Heading, Scope};
use crate::solver::{Kind, Solver, digest, digest_file};
use crate::tournament::Tournament;
use crate::worker::{Judge, Setup};

/// All that a [`Description`] is made from.
pub struct Identity<'a> {
    pub tournament: &'a Tournament<'a>,
    pub heading: &'a Heading,
    pub scope: &'a Scope,
    pub setup: &'a Setup,
    pub replay: &'a Replay,
    pub granted: &'a Granted,
    /// See [`Description::attempt`].
    pub attempt: u64,
}

/// 64 bits of a hash, since every record repeats two of these.
fn key(parts: &impl Serialize) -> Result<String> {
    Ok(digest([serde_json::to_vec(parts)?.as_slice()])[..16].into())
}

impl Identity<'_> {
    pub fn describe(&self) -> Result<Description> {
        let Tournament { solvers, cases, shard, stop_at_failure, .. } = *self.tournament;
        let rules = Rules {
            judge: judge_digest(self.setup)?,
            oracle: self.setup.oracle.clone(),
            force_limit: self.setup.force_limit,
            strategy_seed: self.setup.strategy_seed,
        };
        let for_all = key(&(&self.heading.problem, &rules, &self.setup.limits))?;
        let is_unconfined = self.setup.confinement == Confinement::Off;
        let entrant = |solver: &Solver| {
            let is_program = solver.kind != Kind::Strategy;
            let reach = is_program.then_some((self.setup.confinement, &self.granted.code));
            let is_compiled = !matches!(solver.kind, Kind::Uncompiled(_));
            let version = key(&(&for_all, reach, &solver.name, &solver.digest, is_compiled))?;
            let doubts =
                is_program.then_some((&self.granted.data, is_unconfined.then_some(self.attempt)));
            let (name, arguments) = (solver.name.clone(), solver.arguments.clone());
            Ok(Entrant { name, key: key(&(&version, doubts))?, version: Some(version), arguments })
        };
        Ok(Description {
            kind: KIND.into(),
            format: FORMAT,
            runner: env!("CARGO_PKG_VERSION").into(),
            finished: false,
            heading: self.heading.clone(),
            seed: if let Cases::Generated { seed, .. } = cases { Some(*seed) } else { None },
            shard,
            stop_at_failure,
            group_sizes: self.scope.group_sizes.clone(),
            replay: self.replay.clone(),
            solvers: solvers.iter().map(|solver| entrant(solver)).collect::<Result<_>>()?,
            skipped: self.scope.skipped.iter().cloned().collect(),
            attempt: is_unconfined.then_some(self.attempt),
            inputs: series(cases)?,
            rules,
        })
    }
}

fn judge_digest(setup: &Setup) -> Result<String> {
    Ok(match &setup.judge {
        Judge::Interactor(interactor) => interactor.digest.clone(),
        Judge::Plugin(Location::Shared { path, .. }) => digest_file(path)?,
        Judge::Plugin(Location::Bundled { .. }) => {
            digest_file(Path::new(crate::process::OWN_EXECUTABLE))?
        }
    })
}

fn series(cases: &Cases) -> Result<Vec<Series>> {
    let Cases::Generated { points, count, .. } = cases else {
        return cases.iter().map(listed).collect();
    };
    let at_point = |first: usize| {
        let Case { name, input, .. } = cases.get(first);
        let (name, key) =
            (name.strip_suffix("-1").unwrap_or(&name).to_owned(), key(&(&name, &input))?);
        let Input::Generated { generator, params, seed } = input else {
            unreachable!("generated cases have generated inputs")
        };
        let (swept, count) = (cases.swept(first), u32::try_from(*count)?);
        Ok(Series {
            name,
            key,
            source: Source::Generated { generator, params, swept, seed, count },
        })
    };
    (0..points.len()).map(|point| at_point(point * count)).collect()
}

fn listed(case: Case) -> Result<Series> {
    let contents = match &case.input {
        Input::File(path) => {
            let answer =
                Some(crate::package::answer_beside(path)).filter(|answer| answer.is_file());
            let read =
                [path].into_iter().chain(&answer).map(|file| files::read_data(file, MAX_INPUT_MIB));
            digest(read.collect::<Result<Vec<_>, _>>()?.iter().map(Vec::as_slice))
        }
        Input::Text(text) => digest([text.as_bytes()]),
        Input::Test(test) => test.digest()?,
        generated @ (Input::Generated { .. } | Input::Drawn(_)) => key(generated)?,
    };
    let source = Source::Listed { arguments: case.arguments() };
    Ok(Series { key: key(&(&case.name, contents))?, name: case.name, source })
}
