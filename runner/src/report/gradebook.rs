//! CSV with one row for each solver, for a spreadsheet.

use std::path::PathBuf;

use super::leaderboard::cell;
use super::points::Points;
use super::style::plain;
use super::{Reporter, Standing, Standings};
use crate::Result;
use crate::base::files;
use crate::model::{Verdict, scoring};

/// A spreadsheet takes a cell that starts with one of these as a formula. Tabs and returns would do
/// too, but they are spelt out.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub struct Gradebook(pub PathBuf);

impl Reporter for Gradebook {
    fn finish(&mut self, standings: &Standings) -> Result<()> {
        let mut rows: Vec<_> = standings.rows.iter().collect();
        rows.sort_by_key(|row| row.position);
        let mut csv = csv::Writer::from_writer(Vec::new());
        for row in rows {
            let (titles, cells): (Vec<_>, Vec<_>) = columns(row, standings).into_iter().unzip();
            if row.position == 0 {
                csv.write_record(titles)?;
            }
            csv.write_record(cells)?;
        }
        Ok(files::write(&self.0, csv.into_inner()?)?)
    }
}

fn columns(row: &Standing, standings: &Standings) -> Vec<(String, String)> {
    let (summary, failure, compared) = (row.summary, row.first_failure, row.comparison.as_ref());
    let rounded = |figure: Option<f64>| cell(figure.map(|figure| (figure * 1e4).round() / 1e4));
    let earned =
        |points: Points| points.earned.map(|earned| scoring::shown(earned, points.most, 4));
    let reason = failure.map(|failure| failure.message.as_str()).or(row.not_played);
    let verdict = match (failure, row.is_complete, summary.verdicts.contains_key(&Verdict::Je)) {
        (Some(failure), ..) => Some(failure.verdict),
        (None, _, true) => Some(Verdict::Je),
        (None, is_complete, false) => is_complete.then_some(Verdict::Ac),
    };
    let leading = [
        ("solver", text(row.name)),
        ("rank", row.rank.to_string()),
        ("verdict", cell(verdict)),
        ("score", cell(row.score.and_then(earned))),
        ("max_score", rounded(row.score.map(|score| score.most).filter(|most| most.is_finite()))),
        ("final", if row.is_final() { "yes" } else { "no" }.into()),
        ("accepted", summary.accepted().to_string()),
        ("matches", summary.matches().to_string()),
        ("unplayed", row.unplayed.to_string()),
    ];
    let groups = row
        .groups
        .iter()
        .map(|(name, points)| (text(&format!("score: {name}")), cell(earned(*points))));
    let failures = Verdict::ALL[1..].iter().map(|verdict| {
        (verdict.to_string(), summary.verdicts.get(verdict).unwrap_or(&0).to_string())
    });
    let interval = compared.and_then(|compared| compared.interval);
    let trailing = [
        ("min_queries", cell(summary.min_queries)),
        ("mean_queries", rounded(summary.mean_queries())),
        ("max_queries", cell(summary.max_queries())),
        ("max_cpu_ms", rounded(summary.max_cpu_ms)),
        ("max_memory_kib", cell(summary.max_memory_kib)),
        ("baseline", cell(compared.and(standings.baseline).map(text))),
        ("mean_difference", rounded(compared.map(|compared| compared.mean_difference))),
        ("interval_low", rounded(interval.map(|(low, _)| low))),
        ("interval_high", rounded(interval.map(|(_, high)| high))),
        ("wins", cell(compared.map(|compared| compared.wins))),
        ("ties", cell(compared.map(|compared| compared.ties))),
        ("losses", cell(compared.map(|compared| compared.losses))),
        ("first_failure", cell(row.failed_case().map(text))),
        ("message", cell(reason.map(|reason| text(&reason.replace('\n', " "))))),
        ("memory_is_bound", cell(summary.memory_is_bound.then_some("yes"))),
    ];
    let owned = |(title, cell): (&str, String)| (title.to_owned(), cell);
    leading
        .map(owned)
        .into_iter()
        .chain(groups)
        .chain(failures)
        .chain(trailing.map(owned))
        .collect()
}

/// Text that stays text: an apostrophe goes before whatever would start a formula. That includes
/// the part after a semicolon, where a spreadsheet in many locales starts a new cell.
pub(super) fn text(text: &str) -> String {
    let defuse = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(FORMULA_STARTS)
    {
        true => format!("'{part}"),
        false => part.into(),
    };
    plain(text).split(';').map(defuse).collect::<Vec<_>>().join(";")
}
