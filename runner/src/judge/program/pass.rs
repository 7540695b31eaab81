//! One run of the solver against the interactor, and what follows from it.

use std::borrow::Cow;

use querent_core::host::{Outcome, Status, Topic};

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
use crate::model::{Convention, Passes, Played, Terms, Test, Verdict};
use crate::process::Launch;

const UNFINISHED: &str = "the interactor was waiting for more";

/// What follows a pass.
enum Next {
    End(Outcome),
    /// Another pass, on this input.
    Pass(Vec<u8>),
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
        let traffic_before = self.traffic(game.wiring)?;
        let mut listener = Listener::new(self.setup, &game.test.terms);
        let (mut solver, Parting { ruling, stderr, has_crashed }) = if is_plain {
            let mut solver = game.players.start(launch.as_deref(), None)?;
            game.players.minutes.hear(Topic::JudgeSaid, input);
            solver.pipes().write(input);
            solver.pipes().close();
            (solver, Parting { ruling: Ok(None), stderr: String::new(), has_crashed: false })
        } else {
            self.converse(game, launch.as_deref(), &mut listener)?
        };
        let over_limit = listener.queries.rejection().filter(|_| matches!(ruling, Ok(None)));
        let line_unknown = over_limit.is_none();
        let (mut most_bytes, mut output) =
            (self.traffic(game.wiring)? - traffic_before, Vec::new());
        let goes_well = over_limit.is_none()
            && ruling.as_ref().is_ok_and(|it| it.as_ref().is_none_or(|ruling| ruling.accepted));
        if goes_well {
            game.players.drain(&mut solver, |minutes, bytes| {
                if minutes.has_stderr() {
                    minutes.write_stderr();
                }
                minutes.hear(Topic::SolverSaid, bytes);
                (listener.turns, most_bytes) =
                    (listener.turns + 1, most_bytes + bytes.len() as u64);
                output.extend(is_plain.then_some(bytes).into_iter().flatten());
            })?;
        }
        let exited = game.players.finish(solver, goes_well)?;
        let next = match ruling {
            Err(failure) => Next::End(failed("interactor", &failure)),
            Ok(Some(ruling)) if !ruling.accepted => self.follow(ruling, game)?,
            Ok(None) if !is_plain => {
                Next::End(over_limit.unwrap_or(Outcome::new(Status::Unfinished, UNFINISHED)))
            }
            // No checker is asked about the output of a solver that has failed.
            Ok(_) if exited.has_failed() => {
                let state =
                    if is_plain { "this run has no interactor" } else { "the interactor was done" };
                Next::End(Outcome::new(Status::Done, state))
            }
            Ok(Some(ruling)) => self.follow(ruling, game)?,
            Ok(None) if !self.protocol.is_interactive => match self.review(&output, game)? {
                Ok(ruling) => self.follow(ruling, game)?,
                Err(failure) => Next::End(failed("output validator", &failure)),
            },
            Ok(None) => {
                self.folder.put(&self.folder.output(), &output)?;
                Next::End(self.conclude(Outcome::new(Status::Done, ""), game)?)
            }
        };
        let (outcome, next) = match next {
            Next::End(outcome) => (outcome, None),
            Next::Pass(input) => (Outcome::new(Status::Done, ""), Some(input)),
        };
        // The rules ask only whether it has made a query, to word their advice.
        let mut played =
            game.players.verdict(&Outcome { queries: listener.turns, ..outcome }, &exited);
        game.turns += listener.turns;
        if played.verdict == Verdict::Idle && !is_plain {
            verdict::doubt_interactor(
                &mut played,
                listener.solver_spoke_last,
                listener.judge_spoke,
            );
        }
        let stderr = escape_lines(stderr.trim());
        let played = Played {
            judge_stderr: if played.message.contains(stderr.lines().last().unwrap_or_default()) {
                String::new()
            } else {
                stderr
            },
            judge_crashed: has_crashed,
            line_unknown: line_unknown && played.verdict == Verdict::Wa,
            queries: None,
            ..played
        };
        let played = if self.protocol.counts_queries && self.protocol.is_interactive {
            listener.counted(played)
        } else {
            played
        };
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

    /// Has the interactor read a finished solver's output. The inner error is its own failure.
    fn review(&mut self, output: &[u8], game: &Match) -> Result<Result<Ruling, String>> {
        let (launch, mut keeper) =
            (self.interactor_launch(game.test), self.keepers.take(self.interactor)?);
        let ending = keeper.run(
            &launch,
            Some(&memory_file(output)?),
            None,
            2 * launch.caps.cpu + PATIENCE,
        )?;
        self.keepers.put(self.interactor, keeper);
        Ok(self.protocol.convention.ruling(&ending, launch.caps, &self.folder))
    }

    fn follow(&mut self, ruling: Ruling, game: &Match) -> Result<Next> {
        let pass = game.pass;
        let refuse = |what: &str| Ok(Next::End(failed("interactor", what)));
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
        let ruling = Convention::Testlib.ruling(&ending, launch.caps, &self.folder);
        let outcome = ruling.and_then(|ruling| ruling.outcome(game.test.terms.score));
        Ok(outcome.unwrap_or_else(|failure| failed("checker", &failure)))
    }
}

fn failed(program: &str, failure: &str) -> Outcome {
    Outcome::new(Status::Failed, format!("the {program} {failure}"))
}
