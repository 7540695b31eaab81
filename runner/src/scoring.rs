//! Scoring by a tree of groups, as packages have it.
//!
//! Names make the tree: a case or a group belongs to the deepest group whose name is a folder of its
//! own. The root's name is empty, and it holds only groups.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

use crate::catalog::manifest::Scoring;
use crate::package::run_grader;
use crate::record::Verdict;

pub const SAMPLE: &str = "sample";
/// Scores pass through text, with as few as six decimals.
const SLACK: f64 = 1e-6;
const WORST_FIRST: [Verdict; 7] = {
    use Verdict::*;
    [Ce, Rte, Mle, Tle, Idle, Ole, Wa]
};

/// The verdict and score of each case, by name.
pub type Results = BTreeMap<String, (Verdict, f64)>;

/// How a group's grade follows from its members'.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub total: Total,
    /// A group that is not accepted scores nothing.
    pub verdict: Overall,
    pub accept_if_any: bool,
    pub ignore_sample: bool,
    /// The members after the first failure do not count.
    pub stop_at_failure: bool,
    /// The score of a case that fails.
    pub failure_score: f64,
    /// Groups that must be passed in full for this one to score.
    pub requires: Vec<String>,
    /// A score outside these is the judge's error.
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// If set, the package's own grader decides, with these arguments.
    pub grader_args: Option<Vec<String>>,
    /// In the root: whether a lower score is better.
    pub minimises: bool,
    /// In the root: the text of that grader, so that a stored run needs no package.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub grader: BTreeMap<PathBuf, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Total {
    #[default]
    Sum,
    Mean,
    Min,
    Max,
    /// The group's points if every case is accepted.
    AllOrNothing,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Overall {
    #[default]
    AlwaysAccept,
    WorstError,
    FirstError,
}

/// The result of a case or a group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Grade {
    pub verdict: Verdict,
    pub score: f64,
    /// Whether every case in it was accepted, and counted.
    pub passed: bool,
}

/// The grades of one solver.
#[derive(Debug, Clone, Default)]
pub struct Grades {
    /// By name, for each group that has had a match.
    pub groups: HashMap<String, Grade>,
    /// Why a group is `JE` although none of its cases is.
    pub fault: Option<String>,
}

impl Total {
    /// For any but [`AllOrNothing`](Self::AllOrNothing).
    pub fn of(self, scores: &[f64]) -> f64 {
        let all = scores.iter().copied();
        match self {
            Self::Min => all.reduce(f64::min).unwrap_or(0.0),
            Self::Max => all.reduce(f64::max).unwrap_or(0.0),
            Self::Mean => Self::Sum.of(scores) / scores.len().max(1) as f64,
            Self::Sum | Self::AllOrNothing => sum(all),
        }
    }
}

/// Neumaier's sum, whose error does not grow with the number of terms.
pub fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = Sum::default();
    terms.into_iter().for_each(|term| sum.add(term));
    sum.value()
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Sum {
    total: f64,
    lost: f64,
}

impl Sum {
    pub fn add(&mut self, term: f64) {
        let (large, small) =
            if self.total.abs() >= term.abs() { (self.total, term) } else { (term, self.total) };
        self.total += term;
        self.lost += (large - self.total) + small;
    }

    pub fn value(self) -> f64 {
        if self.total.is_finite() { self.total + self.lost } else { self.total }
    }
}

/// A finished score, less the digits that depend on the order of its terms.
pub fn rounded(score: f64) -> f64 {
    format!("{score:.13e}").parse().unwrap_or(score)
}

/// With this many decimals, or with more if it would pass for a whole number or for the `most`.
pub fn shown(score: f64, most: f64, decimals: i32) -> f64 {
    let mut tries = (decimals..13)
        .map(|decimals| (score * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals));
    tries.find(|&near| near == score || (near.fract() != 0.0 && near != most)).unwrap_or(score)
}

/// Whether failing a case costs nothing: it is in a group that the package leaves out, or that has
/// no points and holds nothing back.
pub fn ignores(scoring: &[Scoring], case: &str) -> bool {
    let rule = |name: &str| {
        scoring
            .iter()
            .find(|it| it.name == name)
            .and_then(|it| Some((it.points, it.rule.as_ref()?)))
    };
    let (Some((_, root)), Some(top)) = (rule(""), folders(case).last()) else { return false };
    let is_required =
        scoring.iter().flat_map(|it| &it.rule).any(|it| it.requires.iter().any(|name| name == top));
    let only_adds = root.verdict == Overall::AlwaysAccept
        && root.total == Total::Sum
        && root.grader_args.is_none();
    let is_left_out = (root.ignore_sample && top == SAMPLE)
        || (only_adds && rule(top).is_some_and(|(points, _)| points == 0.0));
    is_left_out && !is_required && !root.stop_at_failure
}

/// Whether a score is past a bound by more than rounding explains.
pub fn exceeds(score: f64, bound: f64) -> bool {
    score - bound > SLACK * score.abs().min(bound.abs()).max(1.0)
}

/// JSON has no infinity, and writes it as `null`.
pub fn points_or_unbounded<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::INFINITY))
}

pub fn is_tree(scoring: &[Scoring]) -> bool {
    scoring.first().is_some_and(|root| root.rule.is_some())
}

/// The groups that a report lists: those with points to give, and no groups inside.
pub fn is_listed(group: &Scoring, scoring: &[Scoring]) -> bool {
    let holds = |other: &Scoring| folders(&other.name).any(|folder| folder == group.name);
    !group.name.is_empty() && group.points != 0.0 && !scoring.iter().any(holds)
}

/// The folders of a name, deepest first.
pub fn folders(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('/').map(|(end, _)| &name[..end])
}

pub fn grade(scoring: &[Scoring], results: &Results) -> Grades {
    let groups: HashMap<_, _> = scoring.iter().map(|group| (group.name.as_str(), group)).collect();
    let parent = |name| folders(name).find(|at| !at.is_empty() && groups.contains_key(at));
    let mut members: HashMap<_, Vec<_>> = HashMap::new();
    for (name, &result) in results {
        if let Some(group) = parent(name) {
            members.entry(group).or_default().push((name.as_str(), Some(result)));
        }
    }
    for &name in groups.keys().filter(|name| !name.is_empty()) {
        members.entry(parent(name).unwrap_or_default()).or_default().push((name, None));
    }
    members
        .values_mut()
        .for_each(|members| members.sort_by_key(|member| (member.0, member.1.is_none())));
    let mut tree = Tree { groups: &groups, members, grades: Grades::default() };
    tree.grade("");
    // A group after the first failure has no say, but is still shown.
    for group in scoring {
        tree.grade(&group.name);
    }
    tree.grades.groups.values_mut().for_each(|grade| grade.score = rounded(grade.score));
    tree.grades
}

/// A name, with its result if it is a case's.
type Member<'a> = (&'a str, Option<(Verdict, f64)>);

struct Tree<'a> {
    groups: &'a HashMap<&'a str, &'a Scoring>,
    /// A group's are taken out when its turn comes, so a circle of requirements ends.
    members: HashMap<&'a str, Vec<Member<'a>>>,
    grades: Grades,
}

impl Tree<'_> {
    fn grade(&mut self, name: &str) -> Option<Grade> {
        let Some(members) = self.members.remove(name) else {
            return self.grades.groups.get(name).copied();
        };
        let group = *self.groups.get(name)?;
        let rule = group.rule.as_ref()?;
        let mut counted: Vec<(&str, Grade)> = Vec::new();
        for (member, result) in members {
            let grade = match result {
                Some((Verdict::Ac, score)) => {
                    Some(Grade { verdict: Verdict::Ac, score, passed: true })
                }
                Some((verdict, _)) => {
                    Some(Grade { verdict, score: rule.failure_score, passed: false })
                }
                None => self.grade(member),
            };
            counted.extend(grade.map(|grade| (member, grade)));
            if rule.stop_at_failure && grade.is_some_and(|grade| grade.verdict != Verdict::Ac) {
                break;
            }
        }
        if rule.ignore_sample && counted.len() > 1 {
            counted.retain(|(member, _)| *member != SAMPLE);
        }
        let counted: Vec<_> = counted.into_iter().map(|(_, grade)| grade).collect();
        if counted.is_empty() {
            return None;
        }
        let mut grade = self.combine(group, rule, &counted).unwrap_or_else(|fault| {
            let name = if name.is_empty() { "the whole" } else { name };
            self.grades.fault.get_or_insert(format!("cannot score {name}: {fault}"));
            Grade { verdict: Verdict::Je, score: 0.0, passed: false }
        });
        if !rule.requires.iter().all(|required| self.is_met(required)) {
            grade = Grade { score: 0.0, passed: false, ..grade };
        }
        self.grades.groups.insert(name.into(), grade);
        Some(grade)
    }

    /// A group that was not played holds nothing back.
    fn is_met(&mut self, required: &str) -> bool {
        let Some(grade) = self.grade(required) else { return true };
        grade.passed && !exceeds(self.groups[required].points, grade.score)
    }

    fn combine(&self, group: &Scoring, rule: &Rule, members: &[Grade]) -> crate::Result<Grade> {
        let passed = members.iter().all(|member| member.passed);
        let any = |verdict| members.iter().any(|member| member.verdict == verdict);
        if let Some(verdict) = [Verdict::Je, Verdict::Ce].into_iter().find(|&verdict| any(verdict))
        {
            return Ok(Grade { verdict, score: 0.0, passed });
        }
        let (verdict, score) = match (&rule.grader_args, self.groups.get("")) {
            (Some(args), Some(Scoring { rule: Some(root), .. })) => {
                run_grader(&root.grader, args, members)?
            }
            _ => {
                let mut verdicts = members.iter().map(|member| member.verdict);
                let failure = match rule.verdict {
                    _ if rule.accept_if_any && any(Verdict::Ac) => None,
                    Overall::AlwaysAccept => None,
                    Overall::WorstError => WORST_FIRST.into_iter().find(|&verdict| any(verdict)),
                    Overall::FirstError => verdicts.find(|&verdict| verdict != Verdict::Ac),
                };
                let score = match rule.total {
                    Total::AllOrNothing if passed => group.points,
                    Total::AllOrNothing => 0.0,
                    total => {
                        total.of(&members.iter().map(|member| member.score).collect::<Vec<_>>())
                    }
                };
                (failure.unwrap_or(Verdict::Ac), score)
            }
        };
        if verdict != Verdict::Ac {
            Ok(Grade { verdict, score: 0.0, passed })
        } else if rule.most.is_some_and(|most| exceeds(score, most))
            || rule.least.is_some_and(|least| exceeds(least, score))
        {
            Err(format!("{score} is outside the range that the package gives it").into())
        } else {
            Ok(Grade { verdict, score, passed })
        }
    }
}
