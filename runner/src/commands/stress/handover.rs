//! Handing over the input that a search ends with, and what got in its way.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Args;
use crate::catalog::Problem;
use crate::catalog::manifest::choose;
use crate::commands::options::{Replay, RuleArgs};
use crate::plan::Input;
use crate::record::Played;
use crate::report::style;
use crate::solver::{self, Solver};
use crate::stress::report::Exhibit;
use crate::stress::{self, Search};
use crate::worker::{Detail, Job, Keep, Pool, Setup};
use crate::{Result, Status, files};

pub(super) struct Handover<'a> {
    pub args: &'a Args,
    pub places: &'a [PathBuf],
    pub problem: &'a Problem,
    pub solver: &'a Arc<Solver>,
}

impl Handover<'_> {
    /// Saves an input, and gives `played` its whole dialogue if that was asked for. If --save
    /// cannot be written, the input goes to the cache and the error comes second.
    pub fn exhibit(
        &self,
        pool: &mut Pool,
        text: &str,
        played: &mut Played,
    ) -> Result<(Exhibit, Result<()>)> {
        let args = self.args;
        let default_oracle = choose("oracle", &self.problem.manifest.oracles, None)?;
        let is_other_oracle = pool.setup().oracle != default_oracle;
        let mut final_input = None;
        if args.transcript || is_other_oracle {
            let detail = if args.transcript { Detail::Whole } else { Detail::Failures };
            let keep = Keep { detail, final_input: is_other_oracle };
            if let Some(again) = self.repeat(pool, text, keep, played)? {
                (played.transcript, final_input) = (again.transcript, again.final_input);
            }
        }
        // A solver that makes random choices may have no trouble with the final input.
        if let Some(text) = &final_input {
            let setup = Setup { oracle: default_oracle.into(), ..pool.setup().clone() };
            if self.repeat(&mut Pool::start(setup, 1)?, text, Keep::default(), played)?.is_none() {
                final_input = None;
            }
        }
        let is_final_input = final_input.is_some();
        let text = final_input.unwrap_or_else(|| text.into());
        let saving = args.save.as_ref().map_or(Ok(()), |path| files::write(path, &text));
        let file = match &args.save {
            Some(path) if saving.is_ok() => path.clone(),
            _ => self.cache(&text)?,
        };
        let replay = self.replay(&file, is_final_input);
        Ok((Exhibit { text, file, replay, is_final_input }, saving.map_err(Into::into)))
    }

    /// Another match, if it ends as `like` did.
    fn repeat(
        &self,
        pool: &mut Pool,
        text: &str,
        keep: Keep,
        like: &Played,
    ) -> Result<Option<Played>> {
        let job = Job::Play { solver: self.solver.clone(), input: Input::Text(text.into()), keep };
        let again = pool.run_one(job)?.into_played(|| "the input that was found".into())?;
        Ok(Some(again)
            .filter(|again| (again.verdict, again.queries) == (like.verdict, like.queries)))
    }

    fn cache(&self, text: &str) -> Result<PathBuf> {
        let name =
            format!("{}-{}.in", self.problem.manifest.id, &solver::digest([text.as_bytes()])[..10]);
        let path = crate::cache::folder()?.join("stress").join(name);
        files::write(&path, text)?;
        Ok(path)
    }

    fn replay(&self, file: &Path, with_default_oracle: bool) -> String {
        let Args { problem, rules, resources, solvers, .. } = self.args;
        let oracle = rules.oracle.clone().filter(|_| !with_default_oracle);
        let rules = RuleArgs { oracle, ..*rules };
        let options = [rules.arguments(), resources.arguments(), solvers.programs.arguments()];
        let case = ["--input".into(), crate::words::word(file)];
        Replay::new(problem, self.places, options.concat()).command(self.solver, &case)
    }

    /// Tells of the tries that said nothing about the solver, and gives the status that they call for.
    pub fn tell_troubles(&self, search: &mut Search) -> Result<Status> {
        if search.tally.hiccups > 0 {
            style::note(format_args!(
                "not counted: {} that no replay repeated, so the machine may have been busy",
                style::count(search.tally.hiccups as usize, "time-out")
            ));
        }
        if let Some((input, message)) = search.tally.judge_error.clone() {
            let source = match (search.text(&input)?, &input) {
                (Some(text), _) => format!("\nreplay: {}", self.replay(&self.cache(&text)?, false)),
                (None, input) => format!("\nIt was on {}.", stress::report::source(input)),
            };
            let (times, tries) = (search.tally.unjudged, search.tally.tries);
            style::error(format_args!(
                "JE in {times} of {tries} tries, which is no fault of the solver. The first:\n{message}{source}"
            ));
            return Ok(Status::CouldNotJudge);
        }
        match (search.tally.matches(), &search.tally.refusal) {
            (0, Some(why)) => {
                Err(format!("the generators refused every try: {why}\nChange --param.").into())
            }
            (0, None) => Err("the search ended before any match did\nGive it longer.".into()),
            _ => Ok(Status::Accepted),
        }
    }
}
