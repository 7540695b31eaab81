//! One run of the solver against the interactor, and what follows from it.

use std::borrow::Cow;
use std::time::Duration;

use querent_core::host::{Outcome, Status, Topic};

use super::ProgramBackend;
use super::convention::Ruling;
use super::wiring::Wiring;
use crate::Result;
use crate::base::files;
use crate::build::Program;
use crate::judge::players::Players;
use crate::model::{Convention, Passes, Played, Terms, Test, Verdict};
use crate::process::{Ends, Keeper, Launch, Player, Relay, Session, Stall};

/// The most that an interactor may send in one pass.
const OUTPUT_MIB: u64 = 256;
/// How long it may sleep without reading while the solver waits, however much CPU time it may use.
const PATIENCE: Duration = Duration::from_secs(10);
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
    wiring: Wiring,
    pub pass: u32,
    /// How often the solver has been heard: in all, and before this pass.
    pub turns: u64,
    earlier_turns: u64,
}

impl<'a, 'p> Match<'a, 'p> {
    pub fn new(
        test: &'a Test,
        input: &'a [u8],
        wiring: Wiring,
        players: &'a mut Players<'p>,
    ) -> Self {
        Self { test, input, players, wiring, pass: 1, turns: 0, earlier_turns: 0 }
    }

    pub fn next_pass(&mut self) {
        (self.pass, self.earlier_turns) = (self.pass + 1, self.turns);
        self.players.scribe.next_pass();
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
        let is_plain =
            game.pass == 2 && self.protocol.passes == Passes::Twice { interactive: false };
        let traffic_before = self.traffic(game.wiring)?;
        let (mut solver, ruling) = if is_plain {
            let mut solver = game.players.start(launch.as_deref(), None)?;
            game.players.scribe.hear(Topic::JudgeSaid, input);
            solver.pipes().write(input);
            solver.pipes().close();
            (solver, Ok(None))
        } else {
            let (solver, judge) = self.converse(game, launch.as_deref())?;
            (solver, self.ruling(judge)?)
        };
        let (mut most_bytes, mut output) =
            (self.traffic(game.wiring)? - traffic_before, Vec::new());
        let goes_well =
            ruling.as_ref().is_ok_and(|it| it.as_ref().is_none_or(|ruling| ruling.accepted));
        if goes_well {
            game.players.drain(&mut solver, |scribe, bytes| {
                scribe.hear(Topic::SolverSaid, bytes);
                (game.turns, most_bytes) = (game.turns + 1, most_bytes + bytes.len() as u64);
                output.extend(is_plain.then_some(bytes).into_iter().flatten());
            })?;
        }
        let exited = game.players.finish(solver, goes_well)?;
        let next = match ruling {
            Err(failure) => Next::End(failed("interactor", &failure)),
            Ok(Some(ruling)) if !ruling.accepted => self.follow(ruling, game)?,
            Ok(None) if !is_plain => Next::End(Outcome::new(Status::Unfinished, UNFINISHED)),
            // No checker is asked about the output of a solver that has failed.
            Ok(_) if exited.has_failed() => {
                let state =
                    if is_plain { "this run has no interactor" } else { "the interactor was done" };
                Next::End(Outcome::new(Status::Done, state))
            }
            Ok(Some(ruling)) => self.follow(ruling, game)?,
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
        let played = game
            .players
            .verdict(&Outcome { queries: game.turns - game.earlier_turns, ..outcome }, &exited);
        let may_have_flooded = most_bytes > self.setup.limits.output.min(OUTPUT_MIB) << 20;
        match game.wiring == Wiring::Joined && may_have_flooded && played.verdict == Verdict::Ac {
            true => Err("the solver may have passed its output limit".into()),
            false => Ok((played, next)),
        }
    }

    /// Starts the solver and the interactor, and gives them back when the interactor has ended.
    fn converse(&mut self, game: &mut Match, launch: Option<&Launch>) -> Result<(Player, Player)> {
        let (solvers, judges) = match game.wiring {
            Wiring::Relayed => (None, Ends::to_us()?),
            Wiring::Joined => Ends::joined().map(|[solvers, judges]| (Some(solvers), judges))?,
        };
        let mut judge = self.start_interactor(game, judges)?;
        let mut solver = game.players.start(launch, solvers)?;
        let Players { starter, scribe, .. } = &mut *game.players;
        let relay = Relay::new(&mut solver, &mut judge, &mut starter.placement);
        match game.wiring {
            Wiring::Joined => relay.watch()?,
            Wiring::Relayed => relay.run(|speaker, bytes| {
                game.turns += u64::from(speaker == Topic::SolverSaid && !bytes.is_empty());
                scribe.hear(speaker, bytes)
            })?,
        }
        Ok((solver, judge))
    }

    /// A running total that covers all the bytes that interactors have exchanged unseen.
    fn traffic(&self, wiring: Wiring) -> Result<u64> {
        match wiring {
            Wiring::Relayed => Ok(0),
            Wiring::Joined => {
                Ok(self.keeper.as_ref().and_then(Keeper::traffic).ok_or("bytes are not counted")?)
            }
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

    fn start_interactor(&mut self, game: &mut Match, ends: Ends) -> Result<Player> {
        let args = self.protocol.convention.arguments(&self.folder, game.test).into_iter();
        let launch = self
            .folder
            .launch(&self.interactor.launch, args.chain(game.test.terms.interactor_args.clone()));
        let (keeper, home) = (self.keeper()?, game.players.starter.placement.hold());
        let patience = launch.caps.cpu.min(PATIENCE);
        Ok(Player::Program(
            Session::start(keeper, &launch, ends, home, patience, OUTPUT_MIB << 20)?.into(),
        ))
    }

    /// What the interactor said; `None` if it was left waiting. The inner error is its own failure.
    fn ruling(&mut self, judge: Player) -> Result<Result<Option<Ruling>, String>> {
        let Player::Program(judge) = judge else { return Ok(Ok(None)) };
        let (conduct, keeper) = judge.finish(None)?;
        self.keeper = Some(keeper);
        let (launch, convention) = (&self.interactor.launch, self.protocol.convention);
        Ok(match conduct.stall {
            Some(Stall::Idle) if conduct.ending.breach.is_none() => Ok(None),
            Some(Stall::Flooded) => Err(format!("wrote more than {OUTPUT_MIB} MiB")),
            _ => convention.ruling(&conduct.ending, launch.caps, &self.folder).map(Some),
        })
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
        let launch = self
            .folder
            .launch(&checker.launch, Convention::Testlib.arguments(&self.folder, game.test));
        let mut keeper = self.keeper()?;
        let ending = keeper.run(&launch, None, None, 2 * launch.caps.cpu + PATIENCE)?;
        self.keeper = Some(keeper);
        let ruling = Convention::Testlib.ruling(&ending, launch.caps, &self.folder);
        let outcome = ruling.and_then(|ruling| ruling.outcome(game.test.terms.score));
        Ok(outcome.unwrap_or_else(|failure| failed("checker", &failure)))
    }
}

fn failed(program: &str, failure: &str) -> Outcome {
    Outcome::new(Status::Failed, format!("the {program} {failure}"))
}
