//! The samples' dialogues, against the first oracle.

use querent_core::text::{escape, quote};

use super::{Check, Dialogue, Findings, script};
use crate::Result;
use crate::catalog::Problem;
use crate::plan::{self, Case};
use crate::record::Verdict;
use crate::worker::{Job, Pool, Trial};

/// Gives the dialogues that replay. `suite` is the valid cases.
pub(super) fn replay(
    problem: &Problem,
    suite: &[Case],
    pool: &mut Pool,
    findings: &mut Findings,
) -> Result<Vec<Dialogue>> {
    let samples = plan::samples(problem)?;
    if samples.is_empty() {
        findings.note("there is no sample in samples/");
    }
    let mut replayed = Vec::new();
    for sample in samples {
        let name = format!("sample/{}", sample.file_stem().unwrap_or_default().display());
        let file = sample.with_extension("interaction");
        let Some(case) = suite.iter().find(|case| case.name == name) else { continue };
        if !problem.folder.contains(&file) {
            findings.note(format!("{} has no dialogue in {}", sample.display(), file.display()));
            continue;
        }
        findings.tried(Check::Samples, 1);
        let tried = problem.folder.read(&file).map_err(Into::into).and_then(|text| {
            let lines = text.lines().map(|line| line.trim().to_owned()).collect();
            let dialogue = Dialogue { case: case.clone(), lines };
            compare(&dialogue, pool).map(|()| dialogue)
        });
        match tried {
            Ok(dialogue) => replayed.push(dialogue),
            Err(error) => drop(findings.fail(Check::Samples, file.display(), error)),
        }
    }
    Ok(replayed)
}

fn compare(dialogue: &Dialogue, pool: &mut Pool) -> Result<()> {
    let is_stray = |line: &String| !line.is_empty() && !line.starts_with(['<', '>']);
    if let Some(index) = dialogue.lines.iter().position(is_stray) {
        let number = index + 1;
        return Err(format!("line {number} must start with `<` (judge) or `>` (solver)").into());
    }
    let trial = Trial::Script(script(&dialogue.solver_lines()));
    let job = Job::Trial { input: dialogue.case.input.clone(), trial };
    let played = pool.run_one(job)?.into_played(|| dialogue.case.origin())?;

    let (written, heard) = (tokens(&dialogue.lines), tokens(&played.transcript));
    let same = written.iter().zip(&heard).take_while(|(ours, theirs)| ours.1 == theirs.1).count();
    let shown = |lines: &[String], token: Option<&(usize, String)>| {
        token.map_or("nothing more".into(), |token| quote(&lines[token.0]))
    };
    if same == heard.len() && played.verdict != Verdict::Ac {
        Err(format!("it gets {}: {}", played.verdict, played.message).into())
    } else if same < written.len().max(heard.len()) {
        let number = written.get(same).map_or(dialogue.lines.len(), |token| token.0) + 1;
        let found = shown(&dialogue.lines, written.get(same));
        let due = shown(&played.transcript, heard.get(same));
        Err(format!("line {number} has {found}, but the oracle's dialogue has {due}").into())
    } else {
        Ok(())
    }
}

/// Each token after its side's mark, with the index of its line. How lines are broken is free.
fn tokens(lines: &[String]) -> Vec<(usize, String)> {
    let mut tokens = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some((mark, text)) = line.split_at_checked(1) else { continue };
        let marked = |token: &str| (index, format!("{mark}{}", escape(token.as_bytes())));
        tokens.extend(text.split_ascii_whitespace().map(marked));
    }
    tokens
}
