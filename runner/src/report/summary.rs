//! Each solver's totals, in memory that does not grow with its matches.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::Sweep;
use crate::Status;
use crate::catalog::manifest::Scoring;
use crate::record::{Record, Verdict};
use crate::scoring;

/// Query figures are over the accepted matches, since a failure stops counting early.
#[derive(Debug, Clone, Default)]
pub struct Summary {
    pub verdicts: BTreeMap<Verdict, usize>,
    counted: u64,
    total_queries: u128,
    pub min_queries: Option<u64>,
    /// The first accepted match with the most queries.
    pub costliest: Option<Costliest>,
    pub max_cpu_ms: Option<f64>,
    pub max_memory_kib: Option<u64>,
    /// Whether the true figure may be lower.
    pub memory_is_bound: bool,
    pub total_score: scoring::Sum,
    /// Whether an accepted match has had any score but 1.
    pub has_own_scores: bool,
    /// The lowest score so far in each group of the scoring that has had a match.
    lowest_scores: BTreeMap<usize, f64>,
    /// In place of those, for a package: the result of each of its tests.
    pub results: scoring::Results,
}

#[derive(Debug, Clone)]
pub struct Costliest {
    pub case: String,
    pub queries: u64,
    pub query_limit: Option<u64>,
}

impl Summary {
    pub fn matches(&self) -> usize {
        self.verdicts.values().sum()
    }

    pub fn accepted(&self) -> usize {
        self.verdicts.get(&Verdict::Ac).copied().unwrap_or(0)
    }

    pub fn status(&self) -> Status {
        self.verdicts.keys().map(|verdict| verdict.status()).max().unwrap_or_default()
    }

    pub fn mean_queries(&self) -> Option<f64> {
        (self.counted > 0).then(|| self.total_queries as f64 / self.counted as f64)
    }

    pub fn max_queries(&self) -> Option<u64> {
        self.costliest.as_ref().map(|costliest| costliest.queries)
    }

    /// The points earned in each group that was played.
    pub fn points<'a>(&self, scoring: &'a [Scoring]) -> Vec<(&'a Scoring, f64)> {
        let earned =
            |(&index, &lowest): (&usize, &f64)| (&scoring[index], scoring[index].earned(lowest));
        self.lowest_scores.iter().map(earned).collect()
    }

    pub fn add(&mut self, record: &Record, scoring: &[Scoring]) {
        let played = &record.played;
        *self.verdicts.entry(played.verdict).or_default() += 1;
        self.max_cpu_ms = [self.max_cpu_ms, played.cpu_ms].into_iter().flatten().reduce(f64::max);
        if played.memory_kib > self.max_memory_kib {
            (self.max_memory_kib, self.memory_is_bound) =
                (played.memory_kib, played.memory_is_bound);
        }
        self.total_score.add(played.score);
        self.has_own_scores |= played.verdict == Verdict::Ac && played.score != 1.0;
        if let (Verdict::Ac, Some(queries)) = (played.verdict, played.queries) {
            self.counted += 1;
            self.total_queries += u128::from(queries);
            self.min_queries = Some(self.min_queries.map_or(queries, |least| least.min(queries)));
            if Some(queries) > self.max_queries() {
                self.costliest = Some(Costliest {
                    case: record.case.clone(),
                    queries,
                    query_limit: played.query_limit,
                });
            }
        }
        let Some(group) = group_of(&record.case, scoring) else { return };
        if scoring::is_tree(scoring) {
            self.results.insert(record.case.clone(), (played.verdict, played.score));
        } else {
            let lowest = self.lowest_scores.entry(group).or_insert(played.score);
            *lowest = lowest.min(played.score);
        }
    }
}

/// The position of a case's group: that of the innermost folder in its name that gives points.
pub(super) fn group_of(case: &str, scoring: &[Scoring]) -> Option<usize> {
    if scoring::is_tree(scoring) {
        let position = |folder| scoring.iter().position(|group| group.name == folder);
        return scoring::folders(case).filter(|folder| !folder.is_empty()).find_map(position);
    }
    let mut folders = case.rsplit('/').skip(1);
    folders.find_map(|folder| scoring.iter().position(|group| group.name == folder))
}

/// By solver, in the order of their first records.
#[derive(Debug, Clone)]
pub struct Summaries {
    pub scoring: Vec<Scoring>,
    pub solvers: IndexMap<String, Summary>,
    pub sweep: Sweep,
}

impl Summaries {
    pub fn new(scoring: Vec<Scoring>) -> Self {
        Self { scoring, solvers: IndexMap::new(), sweep: Sweep::default() }
    }

    pub fn add(&mut self, record: &Record) {
        let summary = match self.solvers.get_mut(&record.solver) {
            Some(summary) => summary,
            None => self.solvers.entry(record.solver.clone()).or_default(),
        };
        summary.add(record, &self.scoring);
        self.sweep.add(record);
    }

    pub fn status(&self) -> Status {
        self.solvers.values().map(Summary::status).max().unwrap_or_default()
    }
}
