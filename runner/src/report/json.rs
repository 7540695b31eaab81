//! JSON Lines: an object for each match, then one for each solver.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Stdout, Write};
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::Serialize;

use super::{Heading, Reporter, Summaries};
use crate::catalog::manifest::Params;
use crate::record::{Record, Verdict};

/// Lines are written in blocks, but a slow run's reader should not wait for a block to fill.
const FLUSH_EVERY: Duration = Duration::from_millis(20);

pub struct Json {
    out: BufWriter<Stdout>,
    problem: String,
    flushed: Instant,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "match")]
struct MatchLine<'a> {
    #[serde(flatten)]
    record: &'a Record,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "summary")]
struct SummaryLine<'a> {
    problem: &'a str,
    solver: &'a str,
    matches: usize,
    accepted: usize,
    verdicts: &'a BTreeMap<Verdict, usize>,
    min_queries: Option<u64>,
    mean_queries: Option<f64>,
    max_queries: Option<u64>,
    costliest_case: Option<&'a str>,
    max_cpu_ms: Option<f64>,
    max_memory_kib: Option<u64>,
    score: Option<f64>,
    max_score: Option<f64>,
    groups: IndexMap<&'a str, f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sweep: Vec<SweepPoint<'a>>,
}

#[derive(Serialize)]
struct SweepPoint<'a> {
    params: &'a Params,
    matches: usize,
    accepted: usize,
    mean_queries: Option<f64>,
    max_queries: Option<u64>,
    query_limit: Option<u64>,
}

impl Json {
    pub fn new(heading: &Heading) -> Self {
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        Self { out, problem: heading.problem.clone(), flushed: Instant::now() }
    }
}

fn write(out: &mut impl Write, line: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, line)?;
    out.write_all(b"\n")
}

impl Reporter for Json {
    fn record(&mut self, record: &Record, replay: &dyn Fn() -> String) -> io::Result<()> {
        let replay = (record.played.verdict != Verdict::Ac).then(replay);
        write(&mut self.out, &MatchLine { record, replay })?;
        if self.flushed.elapsed() > FLUSH_EVERY {
            self.out.flush()?;
            self.flushed = Instant::now();
        }
        Ok(())
    }

    fn finish(&mut self, summaries: &Summaries) -> io::Result<()> {
        for (solver, summary) in &summaries.solvers {
            let (score, max_score) = summary.score(&summaries.scoring).unzip();
            let groups = summary.points(&summaries.scoring).into_iter();
            let points = summaries.sweep.solvers.get(solver).into_iter().flatten();
            let sweep = points.map(|(params, summary)| SweepPoint {
                params,
                matches: summary.matches(),
                accepted: summary.accepted(),
                mean_queries: summary.mean_queries(),
                max_queries: summary.max_queries(),
                query_limit: summaries.sweep.limits.get(params).copied(),
            });
            let line = SummaryLine {
                problem: &self.problem,
                solver,
                matches: summary.matches(),
                accepted: summary.accepted(),
                verdicts: &summary.verdicts,
                min_queries: summary.min_queries,
                mean_queries: summary.mean_queries(),
                max_queries: summary.max_queries(),
                costliest_case: summary.costliest.as_ref().map(|costliest| costliest.case.as_str()),
                max_cpu_ms: summary.max_cpu_ms,
                max_memory_kib: summary.max_memory_kib,
                score,
                max_score,
                groups: groups.map(|(group, earned)| (group.name.as_str(), earned)).collect(),
                sweep: sweep.collect(),
            };
            write(&mut self.out, &line)?;
        }
        self.out.flush()
    }
}
