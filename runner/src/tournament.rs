//! Solvers against cases: which matches are played, and how stored ones join them.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::Result;
use crate::plan::{Cases, Place, Shard};
use crate::record::{Played, Record, Verdict};
use crate::report::{Progress, style};
use crate::solver::Solver;
use crate::store::{Reader, Recorder};
use crate::worker::{Done, Job, Keep, Pool, Sieve};

pub struct Tournament<'a> {
    pub problem: &'a str,
    pub solvers: &'a [Arc<Solver>],
    pub cases: &'a Cases,
    pub shard: Shard,
    pub stop_at_failure: bool,
    pub keep: Keep,
}

/// Each solver's earliest case that is known to have failed, when solvers stop there.
///
/// A later case may fail sooner by the clock. But no case before the earliest failure is ever
/// dropped, and results are delivered in order, so the outcome does not depend on the workers.
pub struct Stops(Vec<Cell<usize>>);

impl Stops {
    pub fn new(solvers: usize, stop_at_failure: bool) -> Self {
        Self(vec![Cell::new(usize::MAX); if stop_at_failure { solvers } else { 0 }])
    }

    pub fn note(&self, place: Place, verdict: Verdict) {
        if let Some(stop) = self.0.get(place.solver).filter(|_| verdict.is_solvers_failure()) {
            stop.set(stop.get().min(place.case));
        }
    }

    pub fn allow(&self, place: Place) -> bool {
        self.0.get(place.solver).is_none_or(|stop| place.case <= stop.get())
    }
}

impl Sieve<(Place, String)> for Stops {
    fn finished(&self, (place, _): &(Place, String), done: &Done) {
        if let Done::Played(played) = done {
            self.note(*place, played.verdict);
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
        let stops = Stops::new(self.solvers.len(), self.stop_at_failure);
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
                let played = done.into_played(|| self.cases.get(place.case).origin())?;
                let record = self.record(place, case, played);
                recorder.as_mut().map(|recorder| recorder.append(place, &record)).transpose()?;
                deliver(place, &record)?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        recorder.map(Recorder::finish).transpose()?;
        deliver_stored(None, &mut deliver)
    }

    fn places<'a>(&'a self, stops: &'a Stops) -> impl Iterator<Item = Place> + 'a {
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
            if is_settled {
                stops.note(place, played.verdict);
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
