//! The conformance suite that every problem gets; see `docs/check.md`.

mod findings;
mod inputs;
mod junk;
mod mutate;
pub mod package;
mod samples;
mod strategies;
pub mod submissions;

use std::collections::HashSet;

pub use findings::{Check, Findings};

use crate::Result;
use crate::catalog::Problem;
use crate::limits::{Limits, SECONDS};
use crate::plan::Case;
use crate::worker::{Names, Pool, Setup};

/// How much more time a strategy gets when its match is played several times over, with text.
const REPLAY_TIME_FACTOR: f64 = 10.0;

/// How hard to look.
pub struct Effort {
    /// Inputs from each generator, for each setting of its parameters.
    pub seeds: u32,
    /// Mutated dialogues for each oracle.
    pub mutations: u32,
    pub seed: u64,
    pub jobs: usize,
}

/// A right dialogue, as lines that start with `<` or `>`.
#[derive(Clone)]
struct Dialogue {
    case: Case,
    lines: Vec<String>,
}

/// Checks all but the submissions. Gives the valid cases of the suite, for those.
pub fn plugin(
    problem: &Problem,
    setup: &Setup,
    effort: &Effort,
    findings: &mut Findings,
) -> Result<Vec<Case>> {
    let mut pool = Pool::start(setup.clone(), effort.jobs)?;
    let names = compare_names(problem, pool.names(), findings);
    let suite = inputs::suite(problem, &mut pool, findings)?;
    let generated = inputs::generated(problem, &names.generators, effort, &mut pool, findings)?;
    let cases = [suite.as_slice(), &generated].concat();
    inputs::reread(&cases, &mut pool, findings)?;
    if !names.oracles.contains(&setup.oracle) {
        return Ok(Vec::new());
    }
    let samples = samples::replay(problem, &suite, &mut pool, findings)?;

    for oracle in &names.oracles {
        let setup = Setup { oracle: oracle.clone(), ..setup.clone() };
        let time = (setup.limits.time * REPLAY_TIME_FACTOR).min(*SECONDS.end());
        let lenient = Setup { limits: Limits { time, ..setup.limits.clone() }, ..setup.clone() };
        let mut pool = Pool::start(setup, effort.jobs)?;
        let mut replays = Pool::start(lenient, effort.jobs)?;
        let mut dialogues = samples.clone();
        for strategy in &names.strategies {
            let won = strategies::play(problem, strategy, &cases, &mut pool, findings)?;
            let witness = &names.oracles[0];
            dialogues.extend(strategies::replay(strategy, witness, &won, &mut replays, findings)?);
        }
        junk::feed(&cases, &dialogues, &mut pool, findings)?;
        junk::feed_mutations(&dialogues, effort, &mut pool, findings)?;
    }
    Ok(suite)
}

/// The names that both the manifest and the library have.
fn compare_names(problem: &Problem, library: &Names, findings: &mut Findings) -> Names {
    let mut compare = |kind: &str, described: Vec<&String>, offered: &[String]| {
        let mut seen = HashSet::new();
        for name in offered {
            let subject = format!("{kind} `{name}`");
            if !described.contains(&name) {
                // Not a fault, since one library may serve several problems.
                findings.note(format!("the library's {subject} is not in the manifest"));
            } else if !seen.insert(name) {
                findings.fail(Check::Manifest, subject, "the library registers it twice");
            }
        }
        let mut shared = Vec::new();
        for name in described {
            findings.tried(Check::Manifest, 1);
            if offered.contains(name) {
                shared.push(name.clone());
            } else {
                let advice = crate::names::advice(name, offered);
                let message = format!("the library does not have it. {advice}");
                findings.fail(Check::Manifest, format!("{kind} `{name}`"), message);
            }
        }
        shared
    };
    let manifest = &problem.manifest;
    Names {
        oracles: compare("oracle", manifest.oracles.keys().collect(), &library.oracles),
        strategies: compare("strategy", manifest.strategies.keys().collect(), &library.strategies),
        generators: compare("generator", manifest.generators.keys().collect(), &library.generators),
    }
}

impl Dialogue {
    /// The solver's lines, without their marks.
    fn solver_lines(&self) -> Vec<&str> {
        self.lines.iter().filter_map(|line| line.strip_prefix('>')).collect()
    }
}

/// Lines as a solver writes them.
fn script(lines: &[impl AsRef<[u8]>]) -> Vec<u8> {
    lines.iter().flat_map(|line| [line.as_ref(), b"\n"]).collect::<Vec<_>>().concat()
}
