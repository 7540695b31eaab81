//! One run of the solver against the interactor, and what follows from it.

use std::borrow::Cow;
use std::path::Path;

use querent_core::host::{Outcome, Received, Status, Topic};

use super::Referee;
use crate::process::{Ends, Keeper, Launch, Player, Relay, Report, Session, Stall};
use crate::record::{Played, Verdict};
use crate::solver::Program;
use crate::worker::interactor::convention::Ruling;
use crate::worker::interactor::dialogue::Dialogue;
use crate::worker::interactor::wiring::Wiring;
use crate::worker::interactor::{Afterwards, Convention, Interactor, Passes, Test};
use crate::worker::verdict;
use crate::{Result, files};

/// The most that an interactor may send in one pass.
const OUTPUT_MIB: u64 = 256;
const UNFINISHED: &str = "the interactor was waiting for more";

/// What follows a pass.
enum Next {
    End(Outcome),
    /// Another pass, on this input.
    Pass(Vec<u8>),
}

impl Referee<'_> {
    /// One pass, and the input of the next.
    pub(super) fn play_program(
        &mut self,
        program: &Program,
        test: &Test,
        pass: u32,
        input: &[u8],
        wiring: Wiring,
        dialogue: &mut Dialogue,
    ) -> Result<(Played, Option<Vec<u8>>)> {
        program.files.check()?;
        let launch = self.solver_launch(program, test)?;
        let is_plain = pass == 2 && self.interactor.passes == Passes::Twice { interactive: false };
        let traffic_before = self.traffic(wiring)?;
        let (mut solver, ruling) = if is_plain {
            let mut solver = self.starter.start(&launch, &self.setup.limits)?;
            dialogue.hear(Topic::JudgeSaid, input);
            solver.pipes().write(input);
            solver.pipes().close();
            (solver, Ok(None))
        } else {
            let (solver, judge) = self.converse(&launch, test, wiring, dialogue)?;
            (solver, self.ruling(judge)?)
        };
        let mut most_bytes = self.traffic(wiring)? - traffic_before;
        let mut output = Vec::new();
        if ruling.as_ref().is_ok_and(|ruling| ruling.as_ref().is_none_or(|ruling| ruling.accepted))
        {
            let mut buffer = [0; 1 << 14];
            while let Received::Bytes(count) =
                solver.read(&mut buffer, &mut self.starter.placement)?
            {
                dialogue.hear(Topic::SolverSaid, &buffer[..count]);
                most_bytes += count as u64;
                output.extend(is_plain.then_some(&buffer[..count]).into_iter().flatten());
            }
        }
        let report = self.starter.finish(solver, &launch)?;
        let judged = |outcome: Outcome| {
            // The rules ask only whether it has made a query, to word their advice.
            let outcome = Outcome { queries: dialogue.solver_spoke.into(), ..outcome };
            verdict::of_program(&outcome, &report, program, &self.setup.limits)
        };
        let next = match ruling {
            Err(failure) => Next::End(failed("interactor", &failure)),
            Ok(Some(ruling)) if !ruling.accepted => self.follow(ruling, test, pass)?,
            Ok(None) if !is_plain => Next::End(Outcome::new(Status::Unfinished, UNFINISHED)),
            // No checker is asked about the output of a solver that has failed.
            Ok(_) if has_failed(&report) => {
                let state =
                    if is_plain { "this run has no interactor" } else { "the interactor was done" };
                Next::End(Outcome::new(Status::Done, state))
            }
            Ok(Some(ruling)) => self.follow(ruling, test, pass)?,
            Ok(None) => {
                self.stage.put(&self.stage.output(), &output)?;
                Next::End(self.conclude(Outcome::new(Status::Done, ""), test)?)
            }
        };
        let (played, next) = match next {
            Next::End(outcome) => (judged(outcome), None),
            Next::Pass(input) => (judged(Outcome::new(Status::Done, "")), Some(input)),
        };
        let may_have_flooded = most_bytes > self.setup.limits.output.min(OUTPUT_MIB) << 20;
        match wiring == Wiring::Joined && may_have_flooded && played.verdict == Verdict::Ac {
            true => Err("the solver may have passed its output limit".into()),
            false => Ok((played, next)),
        }
    }

    /// Starts the solver and the interactor, and gives them back when the interactor has ended.
    fn converse(
        &mut self,
        launch: &Launch,
        test: &Test,
        wiring: Wiring,
        dialogue: &mut Dialogue,
    ) -> Result<(Session, Session)> {
        let limits = &self.setup.limits;
        let (mut judge, mut solver) = match wiring {
            Wiring::Relayed => {
                (self.start_interactor(test, Ends::to_us()?)?, self.starter.start(launch, limits)?)
            }
            Wiring::Joined => {
                let [solvers, judges] = Ends::joined()?;
                let judge = self.start_interactor(test, judges)?;
                (judge, self.starter.start_now(launch, solvers, limits)?)
            }
        };
        let relay =
            Relay::new(Player::Program(&mut solver), &mut judge, &mut self.starter.placement);
        match wiring {
            Wiring::Relayed => relay.run(|speaker, bytes| dialogue.hear(speaker, bytes))?,
            Wiring::Joined => relay.watch()?,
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

    pub(super) fn face_outsider(&mut self, test: &Test, dialogue: &mut Dialogue) -> Result<Played> {
        let mut pipes = self.stdio.take().ok_or("this worker has no stdio")?;
        let mut judge = self.start_interactor(test, Ends::to_us()?)?;
        let player =
            Player::Outsider { pipes: &mut pipes, bytes_left: self.setup.limits.output << 20 };
        Relay::new(player, &mut judge, &mut self.starter.placement)
            .run(|speaker, bytes| dialogue.hear(speaker, bytes))?;
        let outcome = match self.ruling(judge)? {
            Err(failure) => failed("interactor", &failure),
            Ok(None) => {
                return Ok(Played::new(Verdict::Ole, verdict::over_output(&self.setup.limits)));
            }
            Ok(Some(ruling)) => match self.follow(ruling, test, 1)? {
                Next::End(outcome) => outcome,
                Next::Pass(_) => {
                    return Err(
                        "the solver must now be run again, which only `runner play` can do".into(),
                    );
                }
            },
        };
        // A rejected solver may never read, and has no use for more replies.
        match outcome.status {
            Status::Done => pipes.flush()?,
            _ => drop(pipes.send()?),
        }
        Ok(verdict::of_outcome(&outcome))
    }

    fn solver_launch<'b>(&self, program: &'b Program, test: &Test) -> Result<Cow<'b, Launch>> {
        let mut launch = Cow::Borrowed(&program.launch);
        if !test.solver_args.is_empty() {
            launch.to_mut().command.extend(test.solver_args.iter().cloned());
        }
        let build =
            program.built_in.as_ref().filter(|_| self.interactor.shows_build).map(Path::new);
        if build.is_some() || test.files.is_some() {
            launch.to_mut().folder = Some(self.stage.solver_folder(build, test.files.as_deref())?);
        }
        Ok(launch)
    }

    fn keeper(&mut self) -> Result<Keeper> {
        let kept =
            self.keeper.take().and_then(|mut keeper| keeper.check_alive().ok().map(|()| keeper));
        Ok(kept.map_or_else(|| Keeper::new(self.setup.confinement), Ok)?)
    }

    fn start_interactor(&mut self, test: &Test, ends: Ends) -> Result<Session> {
        let Interactor { launch, convention, patience, .. } = self.interactor;
        let args = convention.arguments(&self.stage, test).into_iter();
        let launch = self.stage.launch(launch, args.chain(test.interactor_args.iter().cloned()));
        let (keeper, home) = (self.keeper()?, self.starter.placement.hold());
        Ok(Session::start(keeper, &launch, ends, home, *patience, OUTPUT_MIB << 20)?)
    }

    /// What the interactor said; `None` if it was left waiting. The inner error is its own failure.
    fn ruling(&mut self, judge: Session) -> Result<Result<Option<Ruling>, String>> {
        let (report, keeper) = judge.finish_beside()?;
        self.keeper = Some(keeper);
        let Interactor { launch, convention, .. } = self.interactor;
        Ok(match report.stall {
            Some(Stall::Idle) if report.ending.breach.is_none() => Ok(None),
            Some(Stall::Flooded) => Err(format!("wrote more than {OUTPUT_MIB} MiB")),
            _ => convention.ruling(&report.ending, launch.caps, &self.stage).map(Some),
        })
    }

    fn follow(&mut self, ruling: Ruling, test: &Test, pass: u32) -> Result<Next> {
        let refuse = |what: &str| Ok(Next::End(failed("interactor", what)));
        // testlib's points are a verdict, after which nothing more is run.
        let goes_on = ruling.accepted && ruling.points.is_none();
        match (self.interactor.convention, self.interactor.passes) {
            (Convention::Kattis, Passes::UpTo(most)) => {
                match self.stage.take(&self.stage.feedback("nextpass.in"))? {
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
                return Ok(Next::Pass(self.stage.take(&self.stage.output())?.unwrap_or_default()));
            }
            _ => {}
        }
        match ruling.outcome(test.worth) {
            Err(failure) => refuse(&failure),
            Ok(outcome) if goes_on => self.conclude(outcome, test).map(Next::End),
            Ok(outcome) => Ok(Next::End(outcome)),
        }
    }

    /// The last word on a match that has gone well `so_far`.
    fn conclude(&mut self, so_far: Outcome, test: &Test) -> Result<Outcome> {
        let checker = match &self.interactor.afterwards {
            Afterwards::Nothing => return Ok(so_far),
            Afterwards::Check(checker) => checker,
            Afterwards::Save => {
                let output = self.stage.take(&self.stage.output())?;
                files::write(&test.answer, output.unwrap_or_default())?;
                return Ok(so_far);
            }
        };
        if let Some(input) = &self.first_input {
            self.stage.put(&self.stage.input(), input)?;
        }
        if self.stage.output().symlink_metadata().is_err() {
            self.stage.put(&self.stage.output(), b"")?;
        }
        let launch = self.stage.launch(checker, Convention::Testlib.arguments(&self.stage, test));
        let mut keeper = self.keeper()?;
        let ending =
            keeper.run(&launch, None, None, 2 * launch.caps.cpu + self.interactor.patience)?;
        self.keeper = Some(keeper);
        let ruling = Convention::Testlib.ruling(&ending, launch.caps, &self.stage);
        let outcome = ruling.and_then(|ruling| ruling.outcome(test.worth));
        Ok(outcome.unwrap_or_else(|failure| failed("checker", &failure)))
    }
}

fn failed(program: &str, failure: &str) -> Outcome {
    Outcome::new(Status::Failed, format!("the {program} {failure}"))
}

fn has_failed(report: &Report) -> bool {
    report.stall.is_some() || !report.ending.is_clean()
}
