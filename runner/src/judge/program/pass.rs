//! One run of the solver against the interactor, and what follows from it.

use std::borrow::Cow;
use std::fs::File;

use querent_core::host::{Outcome, Status};

use super::convention::Ruling;
use super::interactor::{OUTPUT_MIB, PATIENCE, Parting};
use super::wiring::Wiring;
use super::{ProgramBackend, memory_file};
use crate::Result;
use crate::base::files;
use crate::base::words::escape_lines;
use crate::build::Program;
use crate::judge::listener::Listener;
use crate::judge::players::Players;
use crate::judge::verdict;
use crate::model::{Convention, Input, Passes, Played, Terms, Test, Verdict};
use crate::process::Launch;

/// What follows a pass.
enum Next {
    End(Outcome),
    /// Another pass, on this input.
    Pass(Vec<u8>),
}

impl Next {
    /// The outcome of this pass, and the input of the next.
    fn into_parts(self) -> (Outcome, Option<Vec<u8>>) {
        match self {
            Self::End(outcome) => (outcome, None),
            Self::Pass(input) => (Outcome::new(Status::Done, ""), Some(input)),
        }
    }
}

/// One go at a test.
pub(super) struct Match<'a, 'p> {
    pub test: &'a Test,
    /// That of the first pass.
    pub input: &'a [u8],
    pub players: &'a mut Players<'p>,
    pub wiring: Wiring,
    pub pass: u32,
    /// How often the solver has been heard.
    pub turns: u64,
}

impl<'a, 'p> Match<'a, 'p> {
    pub fn new(
        test: &'a Test,
        input: &'a [u8],
        wiring: Wiring,
        players: &'a mut Players<'p>,
    ) -> Self {
        Self { test, input, players, wiring, pass: 1, turns: 0 }
    }

    pub fn next_pass(&mut self) {
        self.pass += 1;
        self.players.minutes.next_pass();
    }
}

impl ProgramBackend<'_> {
    /// One pass, and the input of the next.
    pub(super) fn play_pass(
        &mut self,
        game: &mut Match,
        input: &[u8],
    ) -> Result<(Played, Option<Vec<u8>>)> {
        let launch = game
            .players
            .program()
            .map(|it| self.solver_launch(it, &game.test.terms))
            .transpose()?;
        let is_plain = !self.protocol.is_interactive
            || (game.pass == 2 && self.protocol.passes == Passes::Twice { interactive: false });
        match is_plain {
            true => self.plain_pass(game, launch.as_deref(), input),
            false => self.interactive_pass(game, launch.as_deref()),
        }
    }

    /// The solver reads the whole input, and only then is its output judged.
    fn plain_pass(
        &mut self,
        game: &mut Match,
        launch: Option<&Launch>,
        input: &[u8],
    ) -> Result<(Played, Option<Vec<u8>>)> {
        let (exited, output) = game.players.run_on(launch, input)?;
        let next = if exited.has_failed() {
            Next::End(Outcome::new(Status::Unfinished, ""))
        } else if self.protocol.is_interactive {
            self.folder.put(&self.folder.output(), &output)?;
            Next::End(self.conclude(Outcome::new(Status::Done, ""), game)?)
        } else {
            match self.review(&output, game)? {
                Ok(ruling) => self.follow(ruling, game)?,
                Err(failure) => Next::End(failed(self.protocol.role(), &failure)),
            }
        };
        let (outcome, next) = next.into_parts();
        let played = game.players.verdict(&outcome, &exited);
        Ok((Played { line_unknown: played.verdict == Verdict::Wa, queries: None, ..played }, next))
    }

    fn interactive_pass(
        &mut self,
        game: &mut Match,
        launch: Option<&Launch>,
    ) -> Result<(Played, Option<Vec<u8>>)> {
        let traffic_before = self.traffic(game.wiring)?;
        let mut listener = Listener::new(self.setup, &game.test.terms);
        let (mut processes, Parting { ruling, stderr, has_crashed }) =
            self.converse(game, launch, &mut listener)?;
        let over_limit = listener.queries.rejection().filter(|_| matches!(ruling, Ok(None)));
        let line_unknown = over_limit.is_none();
        let mut most_bytes = self.traffic(game.wiring)? - traffic_before;
        let goes_well = over_limit.is_none()
            && ruling.as_ref().is_ok_and(|it| it.as_ref().is_none_or(|ruling| ruling.accepted));
        for process in processes.iter_mut().filter(|_| goes_well) {
            game.players.drain(process, |minutes, bytes| {
                minutes.hear_solver(bytes);
                (listener.turns, most_bytes) =
                    (listener.turns + 1, most_bytes + bytes.len() as u64);
            })?;
            if process.has_failed() {
                break;
            }
        }
        let exited = game.players.finish_all(processes, goes_well)?;
        let role = self.protocol.role();
        let has_crashed_unfed = game.test.input == Input::Absent && !listener.judge_spoke;
        let ended = |status, message: String| Next::End(Outcome::new(status, message));
        let next = match (ruling, over_limit) {
            (Err(failure), _) if has_crashed_unfed => {
                let advice =
                    "If it reads a test from a file, give --input PATH or --generator FILE";
                Next::End(failed(role, &format!("{failure}\nIt was given no input. {advice}")))
            }
            (Err(failure), _) => Next::End(failed(role, &failure)),
            (_, Some(rejection)) => Next::End(rejection),
            (Ok(None), _) if exited.has_failed() => ended(Status::Unfinished, String::new()),
            (Ok(None), _) => ended(Status::Unfinished, format!("the {role} was waiting for more")),
            // No checker is asked about the output of a solver that has failed.
            (Ok(Some(ruling)), _) if ruling.accepted && exited.has_failed() => {
                ended(Status::Done, format!("that was after the {role} had ended"))
            }
            (Ok(Some(ruling)), _) => self.follow(ruling, game)?,
        };
        let (outcome, next) = next.into_parts();
        // The verdict rules use `queries` only to word their advice, so the count of turns will do.
        let mut played =
            game.players.verdict(&Outcome { queries: listener.turns, ..outcome }, &exited);
        game.turns += listener.turns;
        if played.verdict == Verdict::Idle {
            verdict::doubt_interactor(
                &mut played,
                listener.solver_spoke_last,
                listener.judge_spoke,
            );
        }
        let stderr = escape_lines(stderr.trim());
        let is_told = played.message.contains(stderr.lines().last().unwrap_or_default())
            || (self.protocol.has_manager()
                && stderr.starts_with("translate:")
                && !stderr.contains('\n'));
        let played = Played {
            judge_stderr: if is_told { String::new() } else { stderr },
            judge_crashed: has_crashed,
            line_unknown: line_unknown && played.verdict == Verdict::Wa,
            queries: None,
            ..played
        };
        let played = if self.protocol.counts_queries { listener.counted(played) } else { played };
        let may_have_flooded = most_bytes > self.setup.limits.output.min(OUTPUT_MIB) << 20;
        match game.wiring == Wiring::Joined && may_have_flooded && played.verdict == Verdict::Ac {
            true => Err("the solver may have passed its output limit".into()),
            false => Ok((played, next)),
        }
    }

    fn solver_launch<'b>(&self, program: &'b Program, terms: &Terms) -> Result<Cow<'b, Launch>> {
        let mut launch = Cow::Borrowed(&program.launch);
        if !terms.solver_args.is_empty() {
            launch.to_mut().command.extend(terms.solver_args.iter().cloned());
        }
        let build = program.built_in.as_deref().filter(|_| self.jury.shows_build);
        if build.is_some() || terms.files.is_some() {
            launch.to_mut().folder = Some(self.folder.furnished(build, terms.files.as_deref())?);
        }
        Ok(launch)
    }

    /// Has the jury's program read a finished solver's output. The inner error is its own failure.
    fn review(&mut self, output: &[u8], game: &Match) -> Result<Result<Ruling, String>> {
        let (launch, convention) = (self.interactor_launch(game.test), self.protocol.convention);
        if convention != Convention::Kattis {
            self.folder.put(&self.folder.output(), output)?;
        }
        let stdout = (convention == Convention::Cms)
            .then(|| File::create(self.folder.printed()))
            .transpose()?;
        let mut keeper = self.keepers.take(self.interactor)?;
        let ending = keeper.run(
            &launch,
            Some(&memory_file(output)?),
            stdout.as_ref(),
            2 * launch.caps.cpu + PATIENCE,
        )?;
        self.keepers.put(self.interactor, keeper);
        Ok(convention.ruling(
            &ending,
            launch.caps,
            &self.folder,
            game.test.terms.score,
            &self.protocol.phrases,
        ))
    }

    fn follow(&mut self, ruling: Ruling, game: &Match) -> Result<Next> {
        let pass = game.pass;
        let role = self.protocol.role();
        let refuse = |what: &str| Ok(Next::End(failed(role, what)));
        // testlib's points are a verdict, after which nothing more is run.
        let goes_on = ruling.accepted && ruling.points.is_none();
        match (self.protocol.convention, self.protocol.passes) {
            (Convention::Kattis, Passes::UpTo(most)) => {
                match self.folder.take(&self.folder.feedback("nextpass.in"))? {
                    None => {}
                    Some(_) if !ruling.accepted => {
                        return refuse("rejected, but wrote nextpass.in");
                    }
                    Some(_) if pass >= most => {
                        return refuse(&format!(
                            "asked for pass {}, but the limit is {most}",
                            pass + 1
                        ));
                    }
                    Some(input) => return Ok(Next::Pass(input)),
                }
            }
            (_, Passes::Twice { .. }) if goes_on && pass == 1 => {
                return Ok(Next::Pass(
                    self.folder.take(&self.folder.output())?.unwrap_or_default(),
                ));
            }
            _ => {}
        }
        match ruling.outcome(game.test.terms.score) {
            Err(failure) => refuse(&failure),
            Ok(outcome) if goes_on => self.conclude(outcome, game).map(Next::End),
            Ok(outcome) => Ok(Next::End(outcome)),
        }
    }

    /// The last word on a match that has gone well `so_far`.
    fn conclude(&mut self, so_far: Outcome, game: &Match) -> Result<Outcome> {
        if let Some(answer) = game.test.terms.answer.as_ref().filter(|_| self.jury.saves_answers) {
            files::write(answer, self.folder.take(&self.folder.output())?.unwrap_or_default())?;
            return Ok(so_far);
        }
        let Some(checker) = &self.jury.programs.checker else { return Ok(so_far) };
        if game.pass > 1 {
            self.folder.put(&self.folder.input(), game.input)?;
        }
        if self.folder.output().symlink_metadata().is_err() {
            self.folder.put(&self.folder.output(), b"")?;
        }
        let launch = self.folder.launch(
            &checker.launch,
            Convention::Testlib.arguments(&checker.args, &self.folder, game.test),
        );
        let mut keeper = self.keepers.take(checker)?;
        let ending = keeper.run(&launch, None, None, 2 * launch.caps.cpu + PATIENCE)?;
        self.keepers.put(checker, keeper);
        let ruling = Convention::Testlib.ruling(
            &ending,
            launch.caps,
            &self.folder,
            game.test.terms.score,
            &[],
        );
        let outcome = ruling.and_then(|ruling| ruling.outcome(game.test.terms.score));
        Ok(outcome.unwrap_or_else(|failure| failed("checker", &failure)))
    }
}

fn failed(program: &str, failure: &str) -> Outcome {
    Outcome::new(Status::Failed, format!("the {program} {failure}"))
}
