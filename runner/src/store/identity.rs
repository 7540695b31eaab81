//! Describing a run: hashing all that bears on its results.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::description::{FORMAT, KIND, Source};
use super::{Description, Entrant, Rules, Series};
use crate::Result;
use crate::files::{self, MAX_INPUT_MIB};
use crate::plan::{Case, Cases, Input, Replay};
use crate::plugin::Location;
use crate::report::{Heading, Scope};
use crate::solver::languages::Languages;
use crate::solver::{Grant, Kind, Solver, digest, digest_file};
use crate::tournament::Tournament;
use crate::worker::{Judge, Setup};

/// Code that a command may load, beside the sources of the known languages.
const COMPILED: [&str; 3] = ["class", "jar", "so"];

/// All that a [`Description`] is made from.
pub struct Identity<'a> {
    pub tournament: &'a Tournament<'a>,
    pub heading: &'a Heading,
    pub scope: &'a Scope,
    pub setup: &'a Setup,
    pub replay: &'a Replay,
    pub grants: &'a [Grant],
    pub languages: &'a Languages,
    pub skipped: &'a [(String, String)],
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
        let for_programs = key(&(self.setup.confinement, self.granted_files()?))?;
        let entrant = |solver: &Solver| {
            let surroundings = match solver.kind {
                Kind::Strategy => String::new(),
                _ if solver.is_command() => key(&(&for_programs, self.granted_code()?))?,
                _ => for_programs.clone(),
            };
            let is_compiled = !matches!(solver.kind, Kind::Uncompiled(_));
            let key = key(&(&for_all, surroundings, &solver.name, &solver.digest, is_compiled))?;
            Ok(Entrant { name: solver.name.clone(), key, arguments: solver.arguments.clone() })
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
            skipped: self.skipped.iter().cloned().collect(),
            inputs: series(cases)?,
            rules,
        })
    }

    /// Each grant, with the contents of those that are files to read.
    fn granted_files(&self) -> Result<Vec<(String, bool, Option<String>)>> {
        let described = self.grants.iter().map(|Grant { path, writable }| {
            let contents = (!writable && path.is_file()).then(|| digest_file(path)).transpose()?;
            Ok((path.display().to_string(), *writable, contents))
        });
        described.collect()
    }

    /// A command finds its modules and classes in granted folders. Their other files are left out,
    /// since they may be the logs and reports of this very run.
    fn granted_code(&self) -> Result<Vec<(String, String)>> {
        let is_code = |path: &PathBuf| {
            COMPILED.contains(&files::extension(path))
                || self.languages.all().any(|language| language.is_companion(path))
        };
        let folders = self.grants.iter().filter(|grant| !grant.writable && grant.path.is_dir());
        let entries = folders.flat_map(|grant| {
            let walk = walkdir::WalkDir::new(&grant.path).sort_by_file_name().into_iter();
            walk.filter_entry(|entry| entry.depth() == 0 || !files::is_hidden(entry.path()))
        });
        let code = entries.flatten().map(|entry| entry.into_path()).filter(is_code);
        // What we cannot read, the solver cannot either.
        Ok(code
            .filter(|path| path.is_file())
            .filter_map(|path| Some((path.display().to_string(), digest_file(&path).ok()?)))
            .collect())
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
        Input::File(path) => digest([files::read_text(path, MAX_INPUT_MIB)?.as_bytes()]),
        Input::Text(text) => digest([text.as_bytes()]),
        Input::Test(test) => test.digest()?,
        generated @ (Input::Generated { .. } | Input::Drawn(_)) => key(generated)?,
    };
    let source = Source::Listed { arguments: case.arguments() };
    Ok(Series { key: key(&(&case.name, contents))?, name: case.name, source })
}
