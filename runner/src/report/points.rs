//! A solver's points, by group and in all, and whether they could still change.

use super::Summary;
use crate::catalog::manifest::Scoring;
use crate::record::Verdict;
use crate::scoring;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Points {
    /// `None` if no case was played.
    pub earned: Option<f64>,
    /// Infinite where a package sets no bound.
    pub most: f64,
    /// Cases that were not played, or that the judge failed on, could still change it.
    pub is_provisional: bool,
    /// Whether it is the mean score of cases that are in no group.
    pub is_mean: bool,
}

impl std::fmt::Display for Points {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Some(earned) = self.earned else { return formatter.write_str("-") };
        let mark = if self.is_provisional { "*" } else { "" };
        let most = if self.most.is_finite() { format!("/{}", self.most) } else { String::new() };
        write!(
            formatter,
            "{}{most}{mark}",
            scoring::shown(earned, self.most, if self.is_mean { 4 } else { 2 })
        )
    }
}

pub(super) struct Scored<'a> {
    pub groups: Vec<(&'a str, Points)>,
    pub total: Option<Points>,
    /// The total, turned so that more is better.
    pub merit: f64,
    /// Why the package's own rules could not score it.
    pub fault: Option<String>,
}

impl<'a> Scored<'a> {
    /// `judged` has the run's groups, each with whether no verdict in it is still to come. A solver that
    /// `was_stopped` can earn nothing more in a group where it has nothing.
    pub fn new(
        summary: &Summary,
        scoring: &'a [Scoring],
        judged: &[(&'a Scoring, bool)],
        was_stopped: bool,
    ) -> Self {
        let mut scored = Self::unrounded(summary, scoring, judged, was_stopped);
        for points in scored.groups.iter_mut().map(|group| &mut group.1).chain(&mut scored.total) {
            (points.earned, points.most) =
                (points.earned.map(scoring::rounded), scoring::rounded(points.most));
        }
        Self { merit: scoring::rounded(scored.merit), ..scored }
    }

    /// For a run with no scored group. A case that is not among the `cases` so far may change it.
    pub fn mean(
        summary: &Summary,
        scoring: &[Scoring],
        cases: usize,
        is_provisional: bool,
    ) -> Self {
        let earned =
            (cases > 0).then(|| scoring::rounded(summary.total_score.value() / cases as f64));
        let minimises =
            scoring.first().and_then(|root| root.rule.as_ref()).is_some_and(|rule| rule.minimises);
        let merit = match earned {
            Some(mean) if !minimises => mean,
            Some(mean) if summary.accepted() == cases => -mean,
            _ => f64::NEG_INFINITY,
        };
        let total = Points { earned, most: f64::INFINITY, is_provisional, is_mean: true };
        Self { groups: Vec::new(), total: Some(total), merit, fault: None }
    }

    fn unrounded(
        summary: &Summary,
        scoring: &'a [Scoring],
        judged: &[(&'a Scoring, bool)],
        was_stopped: bool,
    ) -> Self {
        let points = |&(group, is_whole): &(&'a Scoring, bool), earned: Option<f64>| {
            let is_lost = was_stopped && earned.unwrap_or(0.0) == 0.0;
            let is_provisional = !is_whole && !is_lost;
            (
                group.name.as_str(),
                Points { earned, most: group.points, is_provisional, is_mean: false },
            )
        };
        let Some(Scoring { rule: Some(rule), points: most, .. }) = scoring.first() else {
            let earned = summary.points(scoring);
            let of = |name: &str| earned.iter().find(|it| it.0.name == name).map(|it| it.1);
            return Self::sum(
                judged.iter().map(|group| points(group, of(&group.0.name))).collect(),
            );
        };

        let grades = scoring::grade(scoring, &summary.results);
        let of = |name: &str| grades.groups.get(name).map(|grade| grade.score);
        let mut groups: Vec<_> = judged.iter().map(|it| points(it, of(&it.0.name))).collect();
        let is_unsettled = groups.iter().any(|(_, points)| points.is_provisional);
        let listed: Vec<_> = scoring.iter().filter(|it| scoring::is_listed(it, scoring)).collect();
        groups.retain(|(name, _)| listed.iter().any(|group| group.name == *name));
        let is_provisional = is_unsettled || groups.len() < listed.len() || grades.fault.is_some();
        let total = Points { earned: of(""), most: *most, is_provisional, is_mean: false };
        let accepted = grades.groups.get("").filter(|grade| grade.verdict == Verdict::Ac);
        let sign = if rule.minimises { -1.0 } else { 1.0 };
        let merit = accepted.map_or(f64::NEG_INFINITY, |grade| sign * grade.score);
        Self { groups, total: (!judged.is_empty()).then_some(total), merit, fault: grades.fault }
    }

    fn sum(groups: Vec<(&'a str, Points)>) -> Self {
        let add = |sum: Points, group: Points| Points {
            earned: [sum.earned, group.earned].into_iter().flatten().reduce(|a, b| a + b),
            most: sum.most + group.most,
            is_provisional: sum.is_provisional || group.is_provisional,
            is_mean: false,
        };
        let total = groups.iter().map(|&(_, points)| points).reduce(add).map(|total| Points {
            earned: total.earned.or((!total.is_provisional).then_some(0.0)),
            ..total
        });
        let merit = total.and_then(|total| total.earned).unwrap_or(0.0);
        Self { groups, total, merit, fault: None }
    }
}
