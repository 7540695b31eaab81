//! Scoring, by a tree of groups.
//!
//! Names make the tree: a case or a group belongs to the deepest group whose name is a folder of its
//! own. The root's name is empty, and it holds only groups.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

use super::Verdict;

pub const SAMPLE: &str = "sample";
/// Scores pass through text, with as few as six decimals.
const SLACK: f64 = 1e-6;
const WORST_FIRST: [Verdict; 7] = {
    use Verdict::*;
    [Ce, Rte, Mle, Tle, Idle, Ole, Wa]
};

/// The root first, or nothing for a problem with no groups that score.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Group>", into = "Vec<Group>")]
pub struct ScoreTree(IndexMap<String, Group>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    /// The most that it can score, which may be infinite.
    #[serde(deserialize_with = "points_or_unbounded")]
    pub points: f64,
    /// Whether a [share](Total::Share) is rounded down.
    pub whole_points: bool,
    #[serde(default = "Rule::share", skip_serializing_if = "Rule::is_share")]
    pub rule: Rule,
}

/// Gives the verdict and the score of a group, from the arguments in its rule and its members.
pub type AskGrader<'a> = dyn FnMut(&[String], &[Grade]) -> Result<(Verdict, f64), String> + 'a;

/// How a group's grade follows from its members'.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    pub total: Total,
    /// A group that is not accepted scores nothing, unless it `keeps_score`.
    pub verdict: Overall,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keeps_score: bool,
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
    /// In the root: whether solvers are compared by their scores, and not by their queries.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_objective: bool,
    /// In the root: whether they are ranked by their shares of the best score on each case.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relative: bool,
    /// In the root: whether each group stands alone. It then takes any case in a folder of its name,
    /// wherever that is, and a run of only some groups is scored out of those.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub independent: bool,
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
    /// The group's points times its lowest score, whatever the verdicts.
    Share,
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
    /// By position in the tree, for each group that has had a match.
    groups: Vec<Option<Grade>>,
    /// Why a group is `JE` although none of its cases is.
    pub fault: Option<String>,
}

impl Total {
    /// Before the group's points are applied, where they are.
    pub fn of(self, scores: &[f64]) -> f64 {
        let all = scores.iter().copied();
        match self {
            Self::Min | Self::Share => all.reduce(f64::min).unwrap_or(0.0),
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

/// Whether a score is past a bound by more than rounding explains.
pub fn exceeds(score: f64, bound: f64) -> bool {
    score - bound > SLACK * score.abs().min(bound.abs()).max(1.0)
}

/// JSON has no infinity, and writes it as `null`.
fn points_or_unbounded<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::INFINITY))
}

/// The folders of a name, deepest first.
pub fn folders(name: &str) -> impl Iterator<Item = &str> {
    name.rmatch_indices('/').map(|(end, _)| &name[..end])
}

impl Rule {
    pub fn share() -> Self {
        Self { total: Total::Share, ..Self::default() }
    }

    fn is_share(&self) -> bool {
        *self == Self::share()
    }
}

impl Group {
    pub fn new(name: &str, points: f64, rule: Rule) -> Self {
        Self { name: name.into(), points, whole_points: false, rule }
    }

    /// The root that a list of groups has, unless it starts with its own.
    fn implied_root(groups: &[Self]) -> Self {
        let points = sum(groups.iter().map(|group| group.points));
        Self::new("", points, Rule { independent: true, ..Rule::default() })
    }
}

impl From<Vec<Group>> for ScoreTree {
    fn from(groups: Vec<Group>) -> Self {
        let root = groups
            .first()
            .filter(|first| !first.name.is_empty())
            .map(|_| Group::implied_root(&groups));
        Self(root.into_iter().chain(groups).map(|group| (group.name.clone(), group)).collect())
    }
}

impl From<ScoreTree> for Vec<Group> {
    fn from(tree: ScoreTree) -> Self {
        let groups = Vec::from_iter(tree.0.into_values());
        match groups.split_first() {
            Some((root, rest)) if *root == Group::implied_root(rest) => rest.into(),
            _ => groups,
        }
    }
}

impl std::ops::Index<usize> for ScoreTree {
    type Output = Group;

    fn index(&self, position: usize) -> &Group {
        &self.0[position]
    }
}

impl ScoreTree {
    pub fn root(&self) -> Option<&Group> {
        self.0.values().next()
    }

    pub fn is_objective(&self) -> bool {
        self.root().is_some_and(|root| root.rule.is_objective)
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.0.values()
    }

    pub fn get(&self, name: &str) -> Option<&Group> {
        self.0.get(name)
    }

    /// The position of the group that a case, or another group, belongs to. It is never the root.
    pub fn group_of(&self, name: &str) -> Option<usize> {
        let is_anywhere = self.root()?.rule.independent;
        let named = |folder| match is_anywhere {
            true => str::rsplit(folder, '/').next().unwrap_or(folder),
            false => folder,
        };
        folders(name).find_map(|folder| self.0.get_index_of(named(folder)).filter(|&at| at > 0))
    }

    /// The positions of the groups that have points, and no groups inside.
    pub fn leaves(&self) -> BTreeSet<usize> {
        let parents: HashSet<_> = self.0.keys().filter_map(|name| self.group_of(name)).collect();
        (1..self.0.len()).filter(|at| self[*at].points != 0.0 && !parents.contains(at)).collect()
    }

    /// The group under which a report shows this one. That is the outermost subtask around it that does
    /// not simply add its members up, since the figures inside such a one are not points.
    pub fn shown_as(&self, position: usize) -> usize {
        let is_opaque = |group: &Group| {
            group.name.contains('/')
                && (group.rule.grader_args.is_some() || group.rule.total != Total::Sum)
        };
        let around = folders(&self[position].name).filter_map(|folder| self.0.get_index_of(folder));
        around.filter(|&at| is_opaque(&self[at])).last().unwrap_or(position)
    }

    /// Whether failing a case costs nothing: it is in a group that is left out, or that has no
    /// points and holds nothing back.
    pub fn ignores(&self, case: &str) -> bool {
        let (Some(Group { rule: root, .. }), Some(top)) = (self.root(), folders(case).last())
        else {
            return false;
        };
        let is_required = self.groups().any(|it| it.rule.requires.iter().any(|name| name == top));
        let only_adds = root.verdict == Overall::AlwaysAccept
            && root.total == Total::Sum
            && root.grader_args.is_none();
        let is_left_out = (root.ignore_sample && top == SAMPLE)
            || (only_adds && self.get(top).is_some_and(|group| group.points == 0.0));
        is_left_out && !is_required && !root.stop_at_failure
    }

    /// Grades one solver, from the name, the verdict and the score of each of its cases.
    pub fn grade<'a>(
        &'a self,
        results: impl IntoIterator<Item = (&'a str, Verdict, f64)>,
        grader: &mut AskGrader,
    ) -> Grades {
        let mut members = vec![Vec::new(); self.0.len()];
        for (name, verdict, score) in results {
            if let Some(group) = self.group_of(name) {
                members[group].push((name, Member::Case(verdict, score)));
            }
        }
        for (position, name) in self.0.keys().enumerate().skip(1) {
            members[self.group_of(name).unwrap_or(0)].push((name, Member::Group(position)));
        }
        let grades = Grades { groups: vec![None; members.len()], fault: None };
        let mut grading = Grading { tree: self, members, grader, grades };
        // A group after the first failure has no say, but is still shown.
        (0..self.0.len()).for_each(|group| _ = grading.grade(group));
        grading.grades.groups.iter_mut().flatten().for_each(|it| it.score = rounded(it.score));
        grading.grades
    }
}

impl Grades {
    pub fn of(&self, group: usize) -> Option<Grade> {
        *self.groups.get(group)?
    }

    pub fn whole(&self) -> Option<Grade> {
        self.of(0)
    }
}

#[derive(Clone, Copy)]
enum Member {
    Case(Verdict, f64),
    Group(usize),
}

struct Grading<'a, 'g> {
    tree: &'a ScoreTree,
    /// A group's are taken out when its turn comes, so a circle of requirements ends.
    members: Vec<Vec<(&'a str, Member)>>,
    grader: &'a mut AskGrader<'g>,
    grades: Grades,
}

impl Grading<'_, '_> {
    fn grade(&mut self, position: usize) -> Option<Grade> {
        let (group, mut members) =
            (&self.tree[position], std::mem::take(&mut self.members[position]));
        members.sort_by_key(|&(name, member)| (name, matches!(member, Member::Group(_))));
        let (rule, mut counted) = (&group.rule, Vec::new());
        for (name, member) in members {
            let grade = match member {
                Member::Case(Verdict::Ac, score) => {
                    Some(Grade { verdict: Verdict::Ac, score, passed: true })
                }
                Member::Case(verdict, _) => {
                    Some(Grade { verdict, score: rule.failure_score, passed: false })
                }
                Member::Group(inner) => self.grade(inner),
            };
            counted.extend(grade.map(|grade| (name, grade)));
            if rule.stop_at_failure && grade.is_some_and(|grade| grade.verdict != Verdict::Ac) {
                break;
            }
        }
        if rule.ignore_sample && counted.len() > 1 {
            counted.retain(|(member, _)| *member != SAMPLE);
        }
        let counted: Vec<_> = counted.into_iter().map(|(_, grade)| grade).collect();
        if counted.is_empty() {
            return self.grades.of(position);
        }
        let mut grade = self.combine(group, &counted).unwrap_or_else(|fault| {
            let name = if position == 0 { "the whole" } else { &group.name };
            self.grades.fault.get_or_insert(format!("cannot score {name}: {fault}"));
            Grade { verdict: Verdict::Je, score: 0.0, passed: false }
        });
        if !rule.requires.iter().all(|required| self.is_met(required)) {
            grade = Grade { score: 0.0, passed: false, ..grade };
        }
        Some(*self.grades.groups[position].insert(grade))
    }

    /// A group that was not played holds nothing back.
    fn is_met(&mut self, required: &str) -> bool {
        let Some((position, _, group)) = self.tree.0.get_full(required) else { return true };
        self.grade(position).is_none_or(|grade| grade.passed && !exceeds(group.points, grade.score))
    }

    fn combine(&mut self, group: &Group, members: &[Grade]) -> Result<Grade, String> {
        /// Keeps 15 × (666/999) from rounding down to 9.
        const ROUNDING_SLACK: f64 = 1e-9;
        let (rule, passed) = (&group.rule, members.iter().all(|member| member.passed));
        let any = |verdict| members.iter().any(|member| member.verdict == verdict);
        let breakdown = [Verdict::Je, Verdict::Ce].into_iter().find(|&verdict| any(verdict));
        if let Some(verdict) = breakdown.filter(|_| rule.total != Total::Share) {
            return Ok(Grade { verdict, score: 0.0, passed });
        }
        let mut verdicts = members.iter().map(|member| member.verdict);
        let failure = match rule.verdict {
            _ if rule.accept_if_any && any(Verdict::Ac) => None,
            Overall::AlwaysAccept => None,
            Overall::WorstError => WORST_FIRST.into_iter().find(|&verdict| any(verdict)),
            Overall::FirstError => verdicts.find(|&verdict| verdict != Verdict::Ac),
        };
        let total = rule.total.of(&members.iter().map(|member| member.score).collect::<Vec<_>>());
        let score = match rule.total {
            Total::AllOrNothing if passed => group.points,
            Total::AllOrNothing => 0.0,
            Total::Share if group.whole_points => (group.points * total + ROUNDING_SLACK).floor(),
            Total::Share => group.points * total,
            _ => total,
        };
        let (verdict, score) = match &rule.grader_args {
            Some(args) => (self.grader)(args, members)?,
            None => (failure.unwrap_or(Verdict::Ac), score),
        };
        if verdict != Verdict::Ac {
            Ok(Grade { verdict, score: if rule.keeps_score { score } else { 0.0 }, passed })
        } else if rule.most.is_some_and(|most| exceeds(score, most))
            || rule.least.is_some_and(|least| exceeds(least, score))
        {
            Err(format!("{score} is outside the range that the package gives it"))
        } else {
            Ok(Grade { verdict, score, passed })
        }
    }
}
