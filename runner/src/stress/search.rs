//! What every search shares: the workers, the solver, the bounds, and the count of what was tried.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::plan::Input;
use crate::record::{Played, Verdict};
use crate::report::{Progress, style};
use crate::solver::Solver;
use crate::worker::{Detail, Done, Job, Keep, Pool};
use crate::{Result, process};

/// For a search with neither bound.
const DEFAULT_TIME: Duration = Duration::from_secs(15);
/// What shrinking may take after such a search.
const DEFAULT_SHRINKING: Duration = Duration::from_secs(45);
/// The most for one round of replays, in a search that has a deadline.
const REPLAYING: Duration = Duration::from_secs(3);
/// The least time between lines of progress in a log.
const LOG_EVERY: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub time: Option<Duration>,
    pub tries: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Time,
    Interrupt,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Clock {
    began: Instant,
    deadline: Option<Duration>,
}

impl Clock {
    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn ending(&self) -> Option<Ending> {
        match self.deadline {
            _ if process::interrupted() => Some(Ending::Interrupt),
            Some(deadline) if self.elapsed() >= deadline => Some(Ending::Time),
            _ => None,
        }
    }

    pub fn flow(&self) -> ControlFlow<()> {
        self.ending().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    }
}

/// What a search tried, apart from its shrinking.
#[derive(Debug, Default)]
pub struct Tally {
    pub tries: u64,
    /// Tries whose parameters their generator refused, and the first reason.
    pub refused: u64,
    pub refusal: Option<String>,
    /// Tries that the judge failed on, and the first of them.
    pub unjudged: u64,
    pub judge_error: Option<(Input, String)>,
    /// Matches that ran out of time once, and never again on the same input.
    pub hiccups: u64,
    /// The matches on each generator's inputs.
    pub generators: IndexMap<String, u64>,
    /// The least and the greatest value that each parameter had in a match.
    pub reach: BTreeMap<String, (i64, i64)>,
    pub most_queries: Option<u64>,
}

impl Tally {
    pub fn matches(&self) -> u64 {
        self.tries - self.refused - self.unjudged
    }

    /// Counts a try, and gives its match if that says anything about the solver.
    pub(super) fn count(&mut self, input: &Input, done: Done) -> Option<Played> {
        self.tries += 1;
        let played = match done {
            Done::BadInput(reason) => {
                self.refused += 1;
                self.refusal.get_or_insert(reason);
                return None;
            }
            done => done
                .into_played(|| "an input".into())
                .unwrap_or_else(|error| Played::new(Verdict::Je, error.to_string())),
        };
        if played.verdict == Verdict::Je {
            self.unjudged += 1;
            self.judge_error.get_or_insert_with(|| (input.clone(), played.message));
            return None;
        }
        if let Input::Drawn(recipe) = input {
            match self.generators.get_mut(&recipe.generator) {
                Some(matches) => *matches += 1,
                None => drop(self.generators.insert(recipe.generator.clone(), 1)),
            }
            for (name, &value) in &recipe.params {
                match self.reach.get_mut(name) {
                    Some(reach) => *reach = (reach.0.min(value), reach.1.max(value)),
                    None => drop(self.reach.insert(name.clone(), (value, value))),
                }
            }
        }
        self.most_queries = self.most_queries.max(played.queries);
        Some(played)
    }
}

/// A line on the terminal that says how a search stands; without a terminal, a line now and then.
pub(super) struct Status {
    progress: Progress,
    logged: Instant,
    unlogged: Option<String>,
}

impl Status {
    pub fn advance(&mut self) {
        self.progress.advance();
        self.log();
    }

    pub fn show(&mut self, news: String) {
        match self.progress.bar().is_hidden() {
            true => self.unlogged = Some(news),
            false => self.progress.bar().set_message(news),
        }
        self.log();
    }

    fn log(&mut self) {
        if let Some(news) = self.unlogged.take_if(|_| self.logged.elapsed() >= LOG_EVERY) {
            self.logged = Instant::now();
            style::note(news);
        }
    }
}

pub struct Search {
    pub(super) pool: Pool,
    pub(super) solver: Arc<Solver>,
    pub(super) jobs: usize,
    pub(super) clock: Clock,
    pub(super) status: Status,
    bounds: Bounds,
    pub tally: Tally,
}

impl Search {
    /// Starts the clock.
    pub fn new(pool: Pool, solver: Arc<Solver>, jobs: usize, bounds: Bounds) -> Self {
        let began = Instant::now();
        let deadline = bounds.time.or(bounds.tries.is_none().then_some(DEFAULT_TIME));
        let status =
            Status { progress: Progress::endless("searching"), logged: began, unlogged: None };
        let clock = Clock { began, deadline };
        Self { pool, solver, jobs, clock, status, bounds, tally: Tally::default() }
    }

    pub fn elapsed(&self) -> Duration {
        self.clock.elapsed()
    }

    pub fn finish(&self) {
        self.status.progress.clear();
    }

    pub(super) fn tries_left(&self) -> u64 {
        self.bounds.tries.unwrap_or(u64::MAX).saturating_sub(self.tally.tries)
    }

    /// Moves the deadline so that even a failure found at the last moment is shrunk.
    pub(super) fn allow_shrinking(&mut self) {
        let extra = self.bounds.time.map_or(DEFAULT_SHRINKING, |time| time / 2);
        let until = self.clock.elapsed() + extra;
        self.clock.deadline = self.clock.deadline.map(|deadline| deadline.max(until));
    }

    /// Does all the jobs, or the first few if the clock runs out.
    pub(super) fn run(&mut self, jobs: impl IntoIterator<Item = Job>) -> Result<Vec<Done>> {
        self.run_under(self.clock, jobs)
    }

    fn run_under(
        &mut self,
        clock: Clock,
        jobs: impl IntoIterator<Item = Job>,
    ) -> Result<Vec<Done>> {
        let mut results = Vec::new();
        let jobs = jobs.into_iter().take_while(|_| clock.ending().is_none());
        self.pool.run(jobs.map(|job| ((), job)), |(), done| {
            if matches!(done, Done::Played(_)) {
                self.status.advance();
            }
            results.push(done);
            Ok(clock.flow())
        })?;
        Ok(results)
    }

    /// Up to `times` more matches on one input, less any that the judge failed on. They have a
    /// short time of their own, so that they neither crowd out shrinking nor are lost after it.
    pub(super) fn replay(&mut self, text: &str, times: usize) -> Result<Vec<Played>> {
        let job = play(&self.solver, Input::Text(text.into()));
        let deadline = self.clock.deadline.map(|all| (all / 8).min(REPLAYING));
        let clock = Clock { began: Instant::now(), deadline };
        let results = self.run_under(clock, std::iter::repeat_n(job, times))?;
        Ok(results.into_iter().filter_map(judged).collect())
    }

    /// The canonical text of an input, if it is valid.
    pub fn text(&mut self, input: &Input) -> Result<Option<String>> {
        let done = self.pool.run_one(Job::Input { input: input.clone(), want_text: true })?;
        Ok(if let Done::Input(text) = done { Some(text) } else { None })
    }

    pub fn pool(&mut self) -> &mut Pool {
        &mut self.pool
    }
}

pub(super) fn play(solver: &Arc<Solver>, input: Input) -> Job {
    let keep = Keep { detail: Detail::Failures, final_input: false };
    Job::Play { solver: solver.clone(), input, keep }
}

/// The match, unless there was none or the judge failed in it.
pub(super) fn judged(done: Done) -> Option<Played> {
    match done {
        Done::Played(played) if played.verdict != Verdict::Je => Some(played),
        _ => None,
    }
}
