//! A package's submissions, against the verdicts and scores that it expects of them.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::Result;
use crate::check::{Check, Findings};
use crate::package::{Expectation, Package, Submission, Workshop};
use crate::process::Secrets;
use crate::record::{Played, Verdict};
use crate::report::Progress;
use crate::scoring::{self, Grades, exceeds};
use crate::solver::{Hidden, Kind, Solver, Wanted};
use crate::worker::{Job, Keep, Pool, Setup};

/// All that one submission got.
struct Run<'a> {
    package: &'a Package,
    matches: Vec<(String, Played)>,
    grades: Grades,
}

pub fn check(
    package: &Package,
    workshop: &Workshop,
    setup: &Setup,
    wanted: &Wanted,
    findings: &mut Findings,
) -> Result<()> {
    let submissions: Vec<_> = match &package.submissions {
        Ok(submissions) => submissions.iter().collect(),
        Err(fault) => {
            findings.fail(Check::Submissions, "their description", fault);
            return Ok(());
        }
    };
    let mut secrets = Secrets::default();
    package.hide(&mut secrets)?;
    let solvers = workshop.submissions(&submissions, wanted, Hidden::new(secrets))?;
    let mut pool = Pool::start(setup.clone(), workshop.jobs)?;
    let progress = Progress::new("judging", submissions.len() * package.tests.len());
    let mut any_played = false;
    for (submission, solver) in submissions.into_iter().zip(solvers) {
        let name = &submission.name;
        let solver = match solver {
            Ok(solver) => solver,
            Err(reason) => {
                findings.note(format!("{name} was not played: {reason}"));
                continue;
            }
        };
        any_played = true;
        findings.tried(Check::Submissions, 1);
        let run = play(package, submission, &solver, &mut pool, &progress)?;
        let faults =
            submission.expectations.iter().filter_map(|expectation| run.unmet(expectation));
        if let Some(fault) = run.breakdown(submission).into_iter().chain(faults).next() {
            findings.fail(Check::Submissions, name, fault);
        }
        if run.matches.iter().all(|(_, played)| played.verdict == Verdict::Ac) {
            run.matches.iter().for_each(|(_, played)| findings.measure(name, played));
        }
        if let Some(whole) = run.grades.groups.get("") {
            findings.note(format!("{name} scores {}", (whole.score * 1e6).round() / 1e6));
        }
    }
    progress.clear();
    if !any_played {
        findings.fail(
            Check::Submissions,
            "the package",
            "it has no submission that can be played here",
        );
    }
    Ok(())
}

/// Leaves out the matches that cannot bear on the result, since each may cost a time limit.
fn play<'a>(
    package: &'a Package,
    submission: &Submission,
    solver: &Arc<Solver>,
    pool: &mut Pool,
    progress: &Progress,
) -> Result<Run<'a>> {
    let by_whole = match &submission.expectations[..] {
        [only] => Some(only).filter(|only| only.by_overall_verdict),
        _ => None,
    };
    let (cases, ended) = (package.cases(), RefCell::new(HashSet::new()));
    let group = |case: &str| scoring::folders(case).next().unwrap_or_default().to_owned();
    let open = cases.iter().filter(|case| !ended.borrow().contains(&group(&case.name)));
    let jobs = open.map(|case| {
        (
            case,
            Job::Play { solver: solver.clone(), input: case.input.clone(), keep: Keep::default() },
        )
    });
    let mut matches: Vec<(String, Played)> = Vec::new();
    pool.run(jobs, |case, done| {
        let (played, group) = (done.into_played(|| case.origin())?, group(&case.name));
        progress.advance();
        // It was under way when its group ended.
        if ended.borrow().contains(&group) {
            return Ok(ControlFlow::Continue(()));
        }
        let mut is_settled = matches!(solver.kind, Kind::Uncompiled(_));
        if let Some(expectation) = by_whole.filter(|_| played.verdict != Verdict::Ac) {
            let rule =
                package.scoring.iter().find(|it| it.name == group).and_then(|it| it.rule.as_ref());
            ended
                .borrow_mut()
                .extend(rule.is_some_and(|rule| rule.stop_at_failure).then_some(group));
            is_settled |= package.scoring.is_empty()
                && expectation
                    .required
                    .iter()
                    .flatten()
                    .any(|&required| required == played.verdict);
        }
        matches.push((case.name.clone(), played));
        Ok(if is_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    let results =
        matches.iter().map(|(name, played)| (name.clone(), (played.verdict, played.score)));
    let grades = scoring::grade(&package.scoring, &results.collect());
    Ok(Run { package, matches, grades })
}

fn tell((case, played): &(String, Played)) -> String {
    match played.verdict {
        Verdict::Ce => format!("it does not compile:\n{}", played.message),
        verdict => format!("it gets {verdict} on {case}: {}", played.message),
    }
}

impl Run<'_> {
    /// A `JE` or a `CE` that nothing expects.
    fn breakdown(&self, submission: &Submission) -> Option<String> {
        let required = submission.expectations.iter().flat_map(|it| it.required.iter().flatten());
        let is_fault = |verdict| {
            matches!(verdict, Verdict::Je | Verdict::Ce)
                && !required.clone().any(|&it| it == verdict)
        };
        self.matches
            .iter()
            .find(|(_, played)| is_fault(played.verdict))
            .map(tell)
            .or(self.grades.fault.clone())
    }

    fn overall_verdict(&self) -> Verdict {
        let mut verdicts = self.matches.iter().map(|(_, played)| played.verdict);
        let first_failure = verdicts.find(|&verdict| verdict != Verdict::Ac).unwrap_or(Verdict::Ac);
        self.grades.groups.get("").map_or(first_failure, |whole| whole.verdict)
    }

    /// `None` for a problem with no scores.
    fn has_best_score(&self) -> Option<bool> {
        let (root, score) = (self.package.scoring.first()?, self.grades.groups.get("")?.score);
        Some(match root.rule.as_ref().filter(|rule| rule.minimises) {
            Some(rule) => rule.least.is_some_and(|least| !exceeds(score, least)),
            None => !exceeds(root.points, score),
        })
    }

    fn unmet(&self, expectation: &Expectation) -> Option<String> {
        let Expectation { permitted, required, .. } = expectation;
        let matches = self.matches.iter().filter(|(case, _)| expectation.covers(case));
        let place =
            expectation.scope.as_ref().map(|scope| format!(" in {scope}")).unwrap_or_default();
        let is_required =
            |verdict| required.as_ref().is_some_and(|required| required.contains(&verdict));
        let is_excused = (expectation.by_overall_verdict && is_required(self.overall_verdict()))
            || (expectation.or_partial && self.has_best_score() == Some(false));
        let is_forbidden =
            |verdict| permitted.as_ref().is_some_and(|permitted| !permitted.contains(&verdict));
        if !is_excused {
            if let Some(found) = matches.clone().find(|(_, played)| is_forbidden(played.verdict)) {
                return Some(tell(found));
            } else if let Some(required) = required
                && !matches.clone().any(|(_, played)| is_required(played.verdict))
            {
                let verdicts: Vec<_> = required.iter().map(Verdict::to_string).collect();
                return Some(format!("no case{place} gives it {}", verdicts.join(" or ")));
            }
        }
        if let Some(message) = &expectation.message
            && !matches.clone().any(|(_, played)| played.message.contains(message))
        {
            return Some(format!("no case{place} gives it the message `{message}`"));
        }
        match (expectation.partial, self.has_best_score(), self.overall_verdict()) {
            (false, ..) => self.wrong_score(expectation),
            (_, None, _) => Some("only a problem with scores can accept it in part".into()),
            (_, Some(false), Verdict::Ac) => self.wrong_score(expectation),
            (_, Some(true), Verdict::Ac) => Some("it gets the best score".into()),
            (_, _, verdict) => Some(format!("it gets {verdict} as a whole")),
        }
    }

    fn wrong_score(&self, expectation: &Expectation) -> Option<String> {
        let (least, most) = expectation.score?;
        let groups = self
            .package
            .scoring
            .iter()
            .filter_map(|it| Some((&it.name, self.grades.groups.get(&it.name)?.score)));
        let cases = self.matches.iter().map(|(case, played)| (case, played.score));
        let mut scores = groups.chain(cases).filter(|(name, _)| expectation.names(name)).peekable();
        if scores.peek().is_none() {
            return Some("it expects a score, where the package gives none".into());
        }
        let (name, score) =
            scores.find(|&(_, score)| exceeds(score, most) || exceeds(least, score))?;
        let place = if name.is_empty() { String::new() } else { format!(" in {name}") };
        let expected = if least == most { least.to_string() } else { format!("{least} to {most}") };
        Some(format!("it scores {score}{place}, not {expected}"))
    }
}
