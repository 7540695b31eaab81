//! `data/`: the samples, the groups, and how they score.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::destination::Draft;
use super::naming::Names;
use super::{Format, Shape};
use crate::Result;
use crate::catalog::Problem;
use crate::catalog::manifest::Scoring;
use crate::plan::{self, Case};
use crate::record::Verdict;
use crate::report::style;
use crate::solver::Solver;
use crate::worker::{Detail, Job, Keep, Pool};

/// A problem's cases under their names in the package, in the order that a judge plays them.
pub struct Suite {
    pub samples: Group,
    pub secret: Vec<Group>,
}

pub struct Group {
    folder: String,
    pub scoring: Scoring,
    /// Each with the path of its files, less their endings.
    pub cases: Vec<(String, Case)>,
}

impl Group {
    fn new(folder: String, scoring: Scoring, cases: impl Iterator<Item = Case>) -> Self {
        let mut names = Names::default();
        let place = |case: Case| {
            let stem = case.name.split_once('/').map_or(case.name.as_str(), |parts| parts.1);
            (format!("{folder}/{}", names.take(stem)), case)
        };
        let mut cases: Vec<_> = cases.map(place).collect();
        cases.sort_by(|a, b| a.0.cmp(&b.0));
        Self { folder, scoring, cases }
    }

    /// What `c/interactor.c` needs to score a case.
    fn answer(&self, shape: Shape) -> String {
        let Scoring { points, whole_points, .. } = self.scoring;
        match shape.scored && points > 0.0 {
            true => format!("{points}{}\n", if whole_points { " whole" } else { "" }),
            false => String::new(),
        }
    }
}

impl Suite {
    pub fn of(problem: &Problem) -> Result<Self> {
        let mut cases = plan::suite(problem)?;
        let no_points =
            Scoring { name: "sample".into(), points: 0.0, whole_points: false, rule: None };
        let samples = cases.drain(..plan::samples(problem)?.len());
        let samples = Group::new("data/sample".into(), no_points, samples);
        let (mut secret, mut names) = (Vec::new(), Names::default());
        for group in &problem.manifest.groups {
            let (name, points, whole_points) = (&group.name, group.points, group.whole_points);
            let prefix = format!("{name}/");
            secret.push(Group::new(
                format!("data/secret/{}", names.take(name)),
                Scoring { name: name.clone(), points, whole_points, rule: None },
                cases.extract_if(.., |case| case.name.starts_with(&prefix)),
            ));
        }
        secret.retain(|group| !group.cases.is_empty());
        secret.sort_by(|a, b| a.folder.cmp(&b.folder));
        if secret.is_empty() {
            let advice = "Add a [[group]] of cases to its problem.toml.";
            let id = &problem.manifest.id;
            return Err(
                format!("`{id}` has no secret case, which a package needs\n{advice}").into()
            );
        }
        Ok(Self { samples, secret })
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        [&self.samples].into_iter().chain(&self.secret)
    }

    pub fn cases(&self) -> impl Iterator<Item = (&Group, &str, &Case)> {
        self.groups().flat_map(|group| {
            group.cases.iter().map(move |(path, case)| (group, path.as_str(), case))
        })
    }

    pub fn write(
        &self,
        problem: &Problem,
        shape: Shape,
        pool: &mut Pool,
        draft: &mut Draft,
    ) -> Result<()> {
        let jobs = self
            .cases()
            .map(|placed| (placed, Job::Input { input: placed.2.input.clone(), want_text: true }));
        pool.run(jobs, |(group, path, case), done| {
            let text = done.into_input(|| case.origin())?;
            draft.add(format!("{path}.in"), &text)?;
            draft.add(format!("{path}.ans"), group.answer(shape))?;
            if shape.format == Format::V2025 && group.folder == self.samples.folder {
                draft.add(format!("{path}.in.download"), &text)?;
                draft.add(format!("{path}.ans.download"), "")?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let files = plan::samples(problem)?;
        for (path, case) in &self.samples.cases {
            let stem = Path::new(&case.name).file_name();
            let file = files.iter().find(|file| file.file_stem() == stem);
            let dialogue = match file.map(|file| file.with_extension("interaction")) {
                Some(file) if problem.folder.contains(&file) => problem.folder.read(&file)?,
                _ => played_dialogue(problem, case, pool)?,
            };
            let lines: Vec<_> = dialogue.lines().filter(|line| !line.trim().is_empty()).collect();
            draft.add_text(format!("{path}.interaction"), &lines.join("\n"))?;
        }
        match (shape.scored, shape.format) {
            (false, _) => Ok(()),
            (true, Format::Legacy) => self.write_legacy_scoring(draft),
            (true, Format::V2025) => self.write_scoring(draft),
        }
    }

    fn write_legacy_scoring(&self, draft: &mut Draft) -> Result<()> {
        // The default grader keeps six decimals, and its result must be in the range.
        let rounded = |points: f64| (points * 1e6).round() / 1e6;
        let mut add = |folder: &str, on_reject: &str, flags: &str, most: f64| {
            let most = rounded(most);
            let yaml = format!("on_reject: {on_reject}\ngrader_flags: {flags}\nrange: 0 {most}\n");
            draft.add(format!("{folder}/testdata.yaml"), yaml)
        };
        let total = self.secret.iter().map(|group| rounded(group.scoring.points)).sum();
        let root = if self.samples.cases.is_empty() { "sum" } else { "ignore_sample" };
        add("data", "continue", root, total)?;
        // In this version a rejected submission has no score, so one group must be enough.
        add("data/secret", "continue", "sum accept_if_any_accepted", total)?;
        let mut groups = self.groups().filter(|group| !group.cases.is_empty());
        groups.try_for_each(|group| add(&group.folder, "break", "min", group.scoring.points))
    }

    fn write_scoring(&self, draft: &mut Draft) -> Result<()> {
        let mut add = |folder: &str, aggregation: &str, most: f64| {
            let yaml = format!("max_score: {most}\nscore_aggregation: {aggregation}\n");
            draft.add(format!("{folder}/test_group.yaml"), yaml)
        };
        // A maximum must be whole. It is only a bound: the interactor gives the true points.
        let most = |group: &Group| group.scoring.points.ceil();
        add("data/secret", "sum", self.secret.iter().map(most).sum())?;
        self.secret.iter().try_for_each(|group| add(&group.folder, "min", most(group)))
    }
}

/// For a sample with no dialogue of its own: that of the best strategy.
fn played_dialogue(problem: &Problem, case: &Case, pool: &mut Pool) -> Result<String> {
    let missing = format!("{} has no .interaction file", case.origin());
    for name in problem.manifest.strategies.keys() {
        let (solver, input) = (Arc::new(Solver::strategy(name)), case.input.clone());
        let keep = Keep { detail: Detail::Whole, ..Keep::default() };
        let played = pool.run_one(Job::Play { solver, input, keep })?;
        let played = played.into_played(|| case.origin())?;
        if played.verdict == Verdict::Ac {
            style::note(format_args!("{missing}, so the package shows how `{name}` plays it"));
            return Ok(played.transcript.join("\n"));
        }
    }
    let advice = "Write one beside it: `<` starts each of the judge's lines, and `>` the solver's.";
    Err(format!("{missing}, which a package needs\n{advice}").into())
}
