//! Solvers against cases: which matches are played, and how stored ones join them.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::Result;
use crate::catalog::manifest::Scoring;
use crate::plan::{Case, Cases, Place, Shard};
use crate::process::Stamp;
use crate::record::{Played, Record, Verdict, escape_lines};
use crate::report::{Progress, style};
use crate::scoring;
use crate::solver::{Kind, Solver};
use crate::store::{Reader, Recorder};
use crate::worker::{Done, Job, Keep, Pool, Sieve};

pub struct Tournament<'a> {
    pub problem: &'a str,
    pub solvers: &'a [Arc<Solver>],
    pub cases: &'a Cases,
    pub shard: Shard,
    pub stop_at_failure: bool,
    pub keep: Keep,
    pub scoring: &'a [Scoring],
    /// The code that programs may load beside their own.
    pub granted: &'a Stamp,
}

/// Each solver's earliest case that is known to have failed, when solvers stop there.
///
/// A later case may fail sooner by the clock. But no case before the earliest failure is ever
/// dropped, and results are delivered in order, so the outcome does not depend on the workers.
pub struct Stops<'a> {
    earliest: Vec<Cell<usize>>,
    scoring: &'a [Scoring],
    /// Whether a result has arrived since this was last cleared.
    has_news: Cell<bool>,
}

impl<'a> Stops<'a> {
    pub fn new(solvers: usize, stop_at_failure: bool, scoring: &'a [Scoring]) -> Self {
        let earliest = vec![Cell::new(usize::MAX); if stop_at_failure { solvers } else { 0 }];
        Self { earliest, scoring, has_news: Cell::new(false) }
    }

    pub fn note(&self, place: Place, case: &str, verdict: Verdict) {
        if let Some(stop) = self.earliest.get(place.solver)
            && verdict.is_solvers_failure()
            && !scoring::ignores(self.scoring, case)
        {
            stop.set(stop.get().min(place.case));
        }
    }

    pub fn allow(&self, place: Place) -> bool {
        self.earliest.get(place.solver).is_none_or(|stop| place.case <= stop.get())
    }
}

impl Sieve<(Place, String)> for Stops<'_> {
    fn finished(&self, (place, case): &(Place, String), done: &Done) {
        self.has_news.set(true);
        if let Done::Played(played) = done {
            self.note(*place, case, played.verdict);
        }
    }

    fn wants(&self, (place, _): &(Place, String)) -> bool {
        self.allow(*place)
    }
}

impl Tournament<'_> {
    pub fn matches(&self) -> usize {
        self.shard.matches(self.solvers.len(), self.cases.len())
    }

    /// Delivers each match in order. With a store, one that it holds is not played again, and a
    /// new one is written before it is delivered.
    pub fn play(
        &self,
        pool: &mut Pool,
        store: Option<(Reader, Recorder)>,
        progress: &Progress,
        mut deliver: impl FnMut(Place, &Record) -> Result<()>,
    ) -> Result<()> {
        let stops = Stops::new(self.solvers.len(), self.stop_at_failure, self.scoring);
        let inputs: Vec<_> = match self.cases {
            Cases::Listed(cases) => cases.iter().map(Case::stamp).collect(),
            Cases::Generated { .. } => Vec::new(),
        };
        let mut granted = Ok(());
        let (mut stored, mut recorder) =
            store.map_or((Reader::default(), None), |(stored, recorder)| (stored, Some(recorder)));
        let kept = progress.aside(|| self.keep_settled(&mut stored, &stops))?;
        let mut deliver_stored = |before: Option<Place>, deliver: &mut Deliver| {
            while let Some((place, played)) = stored.next_before(before)? {
                if stops.allow(place) {
                    deliver(place, &self.record(place, self.cases.get(place.case).name, played))?;
                }
            }
            Ok(())
        };

        let jobs = self
            .places(&stops)
            .filter(|place| kept.binary_search(place).is_err())
            // The bound lets the pool share the last jobs out evenly.
            .take(self.matches() - kept.len())
            .map(|place| {
                let (solver, case) =
                    (self.solvers[place.solver].clone(), self.cases.get(place.case));
                ((place, case.name), Job::Play { solver, input: case.input, keep: self.keep })
            });
        deliver_stored(
            self.places(&stops).find(|place| kept.binary_search(place).is_err()),
            &mut deliver,
        )?;
        pool.run_sifted(jobs, Some(&stops), |(place, case), done| {
            deliver_stored(Some(place), &mut deliver)?;
            if stops.allow(place) {
                let mut played = done.into_played(|| self.cases.get(place.case).origin())?;
                // It may be thousands of files, so one look serves all the results that have arrived.
                if stops.has_news.take() && granted.is_ok() {
                    granted = self.granted.check();
                }
                let is_program = self.solvers[place.solver].kind != Kind::Strategy;
                let input = inputs.get(place.case).map_or(Ok(()), Stamp::check);
                if let Some(why) = input.err().or(granted.clone().err().filter(|_| is_program)) {
                    played = Played::new(Verdict::Je, escape_lines(&why));
                }
                let record = self.record(place, case, played);
                recorder.as_mut().map(|recorder| recorder.append(place, &record)).transpose()?;
                deliver(place, &record)?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        recorder.map(Recorder::finish).transpose()?;
        deliver_stored(None, &mut deliver)
    }

    fn places<'a>(&'a self, stops: &'a Stops<'a>) -> impl Iterator<Item = Place> + 'a {
        (0..self.solvers.len()).flat_map(move |solver| {
            let cases = self.shard.cases(solver, self.cases.len());
            cases.map(move |case| Place { solver, case }).take_while(|&place| stops.allow(place))
        })
    }

    /// Leaves in `stored` only the matches that need no playing, and returns their places.
    fn keep_settled(&self, stored: &mut Reader, stops: &Stops) -> Result<Vec<Place>> {
        let kept = stored.retain(|place, played| {
            // The judge's failure may have been the machine's, and says nothing of the solver.
            let is_settled =
                played.verdict != Verdict::Je && self.shard.holds(place, self.cases.len());
            if is_settled && self.stop_at_failure {
                stops.note(place, &self.cases.get(place.case).name, played.verdict);
            }
            is_settled
        })?;
        if !kept.is_empty() {
            let (stored, all) = (kept.len(), self.matches());
            style::note(format_args!("resuming: {stored} of {all} matches are stored"));
        }
        Ok(kept)
    }

    fn record(&self, place: Place, case: String, played: Played) -> Record {
        let (problem, solver) = (self.problem.into(), self.solvers[place.solver].name.clone());
        Record { problem, solver, case, params: self.cases.swept(place.case), played }
    }
}

type Deliver<'a> = dyn FnMut(Place, &Record) -> Result<()> + 'a;
