//! The custom grader of a legacy ICPC package.

use std::collections::{BTreeMap, HashMap};
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use querent_core::text::excerpt;

use super::tool::Ready;
use super::{Amendments, Tool, Workshop, judge_limits};
use crate::process::{Confinement, Keeper};
use crate::record::Verdict;
use crate::scoring::Grade;
use crate::{Result, files};

const ANSWER_BYTES: u64 = 4096;

type Files = BTreeMap<PathBuf, String>;
type Answer = Result<(Verdict, f64), String>;

struct Grader {
    program: Ready,
    keeper: Keeper,
    /// Reports ask many times, and solvers often have the same results.
    answers: HashMap<(Vec<String>, String), Answer>,
}

/// The verdict and the score that the grader with these files gives to a group.
pub fn run_grader(files: &Files, args: &[String], members: &[Grade]) -> Result<(Verdict, f64)> {
    static GRADERS: LazyLock<Mutex<HashMap<Files, Result<Grader, String>>>> =
        LazyLock::new(Mutex::default);
    let mut graders = GRADERS.lock().expect("no holder panics");
    let grader = graders
        .entry(files.clone())
        .or_insert_with(|| Grader::build(files).map_err(|error| error.to_string()));
    let grader = grader.as_mut().map_err(|error| error.clone())?;
    let line = |member: &Grade| {
        let code = match member.verdict {
            Verdict::Mle => Verdict::Rte,
            Verdict::Ole => Verdict::Wa,
            Verdict::Idle => Verdict::Tle,
            other => other,
        };
        format!("{code} {}\n", member.score)
    };
    let question = (args.to_vec(), members.iter().map(line).collect::<String>());
    if !grader.answers.contains_key(&question) {
        let answer = grader.ask(args, &question.1).map_err(|error| error.to_string());
        grader.answers.insert(question.clone(), answer);
    }
    Ok(grader.answers[&question].clone()?)
}

impl Grader {
    fn build(sources: &Files) -> Result<Self> {
        let (folder, keeper) = Keeper::with_temporary_folder()?;
        let folder = folder.join("grader");
        for (name, text) in sources {
            // The names may come from a stored run.
            if !name.components().all(|part| matches!(part, std::path::Component::Normal(_))) {
                return Err(format!("the grader's file {} leads out of it", name.display()).into());
            }
            files::write(&folder.join(name), text)?;
        }
        let workshop =
            Workshop { amendments: &Amendments::default(), confinement: Confinement::On, jobs: 1 };
        let program = workshop.tools(&[&Tool::at(folder)], &judge_limits())?.remove(0);
        drop(keeper);
        Ok(Self { program, keeper: Keeper::new(Confinement::On)?, answers: HashMap::new() })
    }

    fn ask(&mut self, args: &[String], results: &str) -> Result<(Verdict, f64)> {
        let (mut input, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(results.as_bytes())?;
        input.rewind()?;
        let ending =
            self.program.run(&mut self.keeper, args, None, [Some(&input), Some(&output)])?;
        if !ending.is_clean() {
            return Err(format!("the grader {}", self.program.complaint(&ending)).into());
        }
        let mut answer = Vec::new();
        output.rewind()?;
        output.take(ANSWER_BYTES).read_to_end(&mut answer)?;
        let parsed = match String::from_utf8_lossy(&answer).split_whitespace().collect::<Vec<_>>()[..]
        {
            [verdict, score] => {
                let verdict = serde_json::from_value(verdict.into())
                    .ok()
                    .filter(|&verdict| verdict != Verdict::Je);
                verdict.zip(score.parse().ok().filter(|score: &f64| score.is_finite()))
            }
            _ => None,
        };
        let shown = excerpt(answer.trim_ascii(), 80);
        parsed.ok_or_else(|| {
            format!("the grader printed `{shown}`, not a verdict and a score").into()
        })
    }
}
