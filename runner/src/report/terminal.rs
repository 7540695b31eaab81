//! The report for a person: failures as they come, then the solvers side by side.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use indexmap::IndexSet;

use super::style::{self, BAD, BOLD, DIM, GOOD, plain};
use super::{Heading, Progress, Reporter, Summaries, Summary, Table};
use crate::record::{Played, Record, Verdict};

/// How much of a failure's dialogue, and of its stderr, is shown unasked.
const LAST_LINES: usize = 4;
const LAST_STDERR_LINES: usize = 8;

pub struct Terminal {
    heading: Heading,
    progress: Progress,
    transcripts: bool,
    /// Only a solver's first failure of each kind is told in full.
    told: HashSet<(String, Verdict)>,
    untold: usize,
}

fn stdout() -> impl Write {
    BufWriter::new(anstream::stdout())
}

impl Terminal {
    /// Prints the heading. With `transcripts`, every match is shown with its whole dialogue.
    pub fn new(heading: &Heading, progress: Progress, transcripts: bool) -> io::Result<Self> {
        let (problem, title, cases) =
            (plain(&heading.problem), plain(&heading.title), plain(&heading.cases));
        let limits = plain(&heading.limits);
        progress.aside(|| {
            writeln!(
                anstream::stdout(),
                "{BOLD}{problem}: {title}{BOLD:#}\n{cases}; limits: {limits}\n"
            )
        })?;
        Ok(Self {
            heading: heading.clone(),
            progress,
            transcripts,
            told: HashSet::new(),
            untold: 0,
        })
    }

    fn write_results(&self, out: &mut impl Write, summaries: &Summaries) -> io::Result<()> {
        let titles = [
            "solver",
            ">accepted",
            "failed",
            ">queries: least",
            ">mean",
            ">most",
            ">limit",
            "costliest case",
        ];
        let mut table = Table::new(titles.into_iter().chain([">max CPU", ">max memory"]));
        for (solver, summary) in &summaries.solvers {
            let failed = summary.verdicts.iter().filter(|(verdict, _)| **verdict != Verdict::Ac);
            let failed: Vec<_> =
                failed.map(|(verdict, count)| format!("{count} {verdict}")).collect();
            let costliest = summary.costliest.as_ref();
            let limit = costliest.and_then(|costliest| {
                costliest.query_limit.or(self.heading.limits.queries.number())
            });
            table.row([
                solver.clone(),
                format!("{}/{}", summary.accepted(), summary.matches()),
                failed.join(", "),
                cell(summary.min_queries),
                cell(summary.mean_queries().map(|mean| format!("{mean:.1}"))),
                cell(summary.max_queries()),
                cell(limit),
                cell(costliest.map(|costliest| &costliest.case)),
                cell(summary.max_cpu_ms.map(|ms| format!("{ms:.*} ms", usize::from(ms < 100.0)))),
                cell(summary.max_memory_kib.map(|kib| format!("{:.1} MiB", kib as f64 / 1024.0))),
            ]);
            table.style(1, if failed.is_empty() { GOOD } else { BAD });
        }
        table.write(out)
    }
}

fn cell(figure: Option<impl ToString>) -> String {
    figure.map(|figure| figure.to_string()).unwrap_or_default()
}

fn write_scores(out: &mut impl Write, summaries: &Summaries) -> io::Result<()> {
    let points = |summary: &Summary| summary.points(&summaries.scoring);
    let played: IndexSet<_> =
        summaries.solvers.values().flat_map(points).map(|(group, _)| &group.name).collect();
    if played.is_empty() {
        return Ok(());
    }
    let out_of =
        |(earned, most): (f64, f64)| format!("{}/{most}", (earned * 100.0).round() / 100.0);
    let groups = played.iter().map(|name| format!(">{name}"));
    let mut table = Table::new(["solver".into(), ">score".into()].into_iter().chain(groups));
    for (solver, summary) in &summaries.solvers {
        let points = points(summary);
        let groups = played.iter().map(|&name| {
            let found = points.iter().find(|(group, _)| group.name == *name);
            cell(found.map(|(group, earned)| out_of((*earned, group.points))))
        });
        table.row(
            [solver.clone(), cell(summary.score(&summaries.scoring).map(out_of))]
                .into_iter()
                .chain(groups),
        );
        table.style(1, BOLD);
    }
    writeln!(out)?;
    table.write(out)
}

impl Reporter for Terminal {
    fn record(&mut self, record: &Record, replay: &dyn Fn() -> String) -> io::Result<()> {
        let verdict = record.played.verdict;
        let is_first_failure =
            verdict != Verdict::Ac && self.told.insert((record.solver.clone(), verdict));
        if !is_first_failure && (!self.transcripts || verdict == Verdict::Ce) {
            self.untold += usize::from(!matches!(verdict, Verdict::Ac | Verdict::Ce));
            return Ok(());
        }
        self.progress.aside(|| {
            let mut out = stdout();
            let replay = (!matches!(verdict, Verdict::Ac | Verdict::Ce)).then(replay);
            write_failure(&mut out, record, replay.as_deref(), self.transcripts)?;
            writeln!(out)?;
            out.flush()
        })
    }

    fn finish(&mut self, summaries: &Summaries) -> io::Result<()> {
        self.progress.clear();
        let mut out = stdout();
        if self.untold > 0 {
            writeln!(
                out,
                "{DIM}{} of the same kinds; --json lists every match.{DIM:#}\n",
                style::count(self.untold, "more failure")
            )?;
        }
        summaries.sweep.write(&mut out)?;
        self.write_results(&mut out, summaries)?;
        write_scores(&mut out, summaries)?;
        out.flush()
    }
}

/// One match: its verdict and why, the end of its dialogue and stderr or the `whole` of them, and
/// the command that replays it.
pub fn write_failure(
    out: &mut impl Write,
    record: &Record,
    replay: Option<&str>,
    whole: bool,
) -> io::Result<()> {
    let Played { verdict, message, transcript, stderr, .. } = &record.played;
    let colour = style::of_verdict(*verdict);
    write!(out, "{colour}{verdict}{colour:#} {BOLD}{}{BOLD:#}", plain(&record.solver))?;
    match (verdict, record.played.queries) {
        (Verdict::Ce, _) => writeln!(out)?,
        (Verdict::Ac, Some(queries)) => {
            writeln!(out, " on {}, queries: {queries}", plain(&record.case))?
        }
        _ => writeln!(out, " on {}", plain(&record.case))?,
    }
    let shown = |length: usize, last: usize| if whole { 0 } else { length.saturating_sub(last) };
    if whole {
        write_transcript(out, transcript, "")?;
    }
    for line in message.lines() {
        writeln!(out, "  {}", plain(line))?;
    }
    if !whole && !transcript.is_empty() {
        writeln!(out, "  {DIM}the dialogue ends (< judge, > solver):{DIM:#}")?;
        write_transcript(out, &transcript[shown(transcript.len(), LAST_LINES)..], "    ")?;
    }
    let stderr: Vec<_> = stderr.lines().collect();
    if !stderr.is_empty() {
        writeln!(out, "  {DIM}stderr ends:{DIM:#}")?;
    }
    for line in &stderr[shown(stderr.len(), LAST_STDERR_LINES)..] {
        let width = if whole { usize::MAX } else { 300 };
        writeln!(out, "    {}", plain(line.chars().take(width).collect::<String>()))?;
    }
    match replay {
        Some(command) => writeln!(out, "  {DIM}replay:{DIM:#} {}", plain(command)),
        None => Ok(()),
    }
}

pub fn write_transcript(out: &mut impl Write, lines: &[String], indent: &str) -> io::Result<()> {
    for line in lines {
        match line.split_at_checked(1) {
            Some((mark @ ("<" | ">"), text)) => {
                writeln!(out, "{indent}{DIM}{mark}{DIM:#} {}", plain(text))?
            }
            _ => writeln!(out, "{indent}{DIM}{}{DIM:#}", plain(line))?,
        }
    }
    Ok(())
}
