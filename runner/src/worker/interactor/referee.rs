//! A worker's jobs, when its oracle is an interactor.

use std::borrow::Cow;
use std::path::Path;

use querent_core::host::{Outcome, Received, Status, Topic};

use super::convention::Ruling;
use super::dialogue::Dialogue;
use super::stage::Stage;
use super::{Afterwards, Convention, Interactor, Passes, Test, Worth};
use crate::Result;
use crate::files::{self, MAX_INPUT_MIB};
use crate::plan::Input;
use crate::process::{Confinement, Duplex, Keeper, Launch, Player, Relay, Report, Session, Stall};
use crate::record::{Played, Verdict, escape_lines};
use crate::solver::{Kind, Program};
use crate::worker::starter::Starter;
use crate::worker::{Detail, Done, Job, Keep, Setup, verdict};

/// The most that an interactor may send in one pass.
const OUTPUT_MIB: u64 = 256;
const UNFINISHED: &str = "the interactor was waiting for more";

pub(in crate::worker) struct Referee<'a> {
    interactor: &'a Interactor,
    setup: &'a Setup,
    starter: Starter,
    stdio: Option<Duplex>,
    stage: Stage,
    /// Runs the interactor and the checker. It is replaced after a failure of ours.
    keeper: Option<Keeper>,
    /// After two runs, the checker gets this and not the input of the second.
    first_input: Option<Vec<u8>>,
}

/// What follows a pass.
enum Next {
    End(Outcome),
    /// Another pass, on this input.
    Pass(Vec<u8>),
}

impl<'a> Referee<'a> {
    pub fn new(
        interactor: &'a Interactor,
        setup: &'a Setup,
        starter: Starter,
        stdio: Option<Duplex>,
    ) -> Result<Self> {
        let stage = Stage::new(&interactor.workspace)?;
        Ok(Self { interactor, setup, starter, stdio, stage, keeper: None, first_input: None })
    }

    pub fn run(&mut self, job: &Job) -> Done {
        let (input, program, keep) = match job {
            Job::Input { want_text: false, .. } => return Done::Input(String::new()),
            Job::Input { input, .. } => (input, None, None),
            Job::Judge { input, keep } => (input, None, Some(*keep)),
            Job::Play { solver, input, keep } => match &solver.kind {
                Kind::Program(program) => (input, Some(&**program), Some(*keep)),
                Kind::Uncompiled(message) => {
                    return Done::Played(Played::new(Verdict::Ce, message));
                }
                Kind::Strategy => return Done::Failed("a package has no strategies".into()),
            },
            _ => return Done::Failed("that needs a plugin, and this is a package".into()),
        };
        let (test, text) = match self.test(input) {
            Ok(found) => found,
            Err(error) => return Done::BadInput(escape_lines(&error.to_string())),
        };
        let Some(keep) = keep else { return Done::Input(String::from_utf8_lossy(&text).into()) };
        Done::Played(
            self.play(program, &test, text, keep)
                .unwrap_or_else(|error| Played::new(Verdict::Je, escape_lines(&error.to_string()))),
        )
    }

    /// The test, and the contents of its input.
    fn test<'b>(&self, input: &'b Input) -> Result<(Cow<'b, Test>, Vec<u8>)> {
        let loose = Test {
            interactor_args: self.interactor.args.clone(),
            worth: Worth::Open { full: 1.0, per_point: Some(1.0) },
            ..Test::default()
        };
        let test = match input {
            Input::Test(test) => Cow::Borrowed(&**test),
            Input::File(path) => {
                let answer = crate::package::answer_beside(path);
                Cow::Owned(Test { input: path.clone(), answer, ..loose })
            }
            Input::Text(text) => return Ok((Cow::Owned(loose), text.clone().into())),
            Input::Generated { .. } | Input::Drawn(_) => {
                return Err("a package has no generators of ours".into());
            }
        };
        let text = files::read_data(&test.input, MAX_INPUT_MIB)?;
        Ok((test, text))
    }

    fn play(
        &mut self,
        program: Option<&Program>,
        test: &Test,
        mut input: Vec<u8>,
        keep: Keep,
    ) -> Result<Played> {
        if self.stage.clear().is_err() {
            self.stage = Stage::new(&self.interactor.workspace)?;
            self.stage.clear()?;
        }
        self.stage.put(&self.stage.answer(), &test.read_answer()?)?;
        self.first_input =
            matches!(self.interactor.passes, Passes::Twice { .. }).then(|| input.clone());
        let mut dialogue = Dialogue::new(keep.detail);
        let mut played = Played::new(Verdict::Ac, "");
        for pass in 1.. {
            self.stage.put(&self.stage.input(), &input)?;
            let (this, next) = match program {
                Some(program) => self.play_program(program, test, pass, &input, &mut dialogue)?,
                None => (self.face_outsider(test, &mut dialogue)?, None),
            };
            played = after(played, this);
            match next {
                Some(next) if played.verdict == Verdict::Ac => input = next,
                _ if pass > 1 && played.verdict != Verdict::Ac => {
                    played.message = format!("pass {pass}: {}", played.message);
                    break;
                }
                _ => break,
            }
            dialogue.next_pass();
        }
        if played.verdict != Verdict::Ac || keep.detail == Detail::Whole {
            played.transcript = dialogue.into_lines();
        } else {
            played.stderr.clear();
        }
        Ok(played)
    }

    /// One pass, and the input of the next.
    fn play_program(
        &mut self,
        program: &Program,
        test: &Test,
        pass: u32,
        input: &[u8],
        dialogue: &mut Dialogue,
    ) -> Result<(Played, Option<Vec<u8>>)> {
        let launch = self.solver_launch(program, test)?;
        let is_plain = pass == 2 && self.interactor.passes == Passes::Twice { interactive: false };
        let judge = (!is_plain).then(|| self.start_interactor(test)).transpose()?;
        let mut solver = self.starter.start(&launch, &self.setup.limits)?;
        let ruling = match judge {
            Some(mut judge) => {
                Relay::new(Player::Program(&mut solver), &mut judge, &mut self.starter.placement)
                    .run(|speaker, bytes| dialogue.hear(speaker, bytes))?;
                self.ruling(judge)?
            }
            None => {
                dialogue.hear(Topic::JudgeSaid, input);
                solver.pipes().write(input);
                solver.pipes().close();
                Ok(None)
            }
        };
        let mut output = Vec::new();
        if ruling.as_ref().is_ok_and(|ruling| ruling.as_ref().is_none_or(|ruling| ruling.accepted))
        {
            let mut buffer = [0; 1 << 14];
            while let Received::Bytes(count) =
                solver.read(&mut buffer, &mut self.starter.placement)?
            {
                dialogue.hear(Topic::SolverSaid, &buffer[..count]);
                output.extend(is_plain.then_some(&buffer[..count]).into_iter().flatten());
            }
        }
        let report = self.starter.finish(solver, &launch)?;
        let judged = |outcome: Outcome| {
            // The rules ask only whether it has made a query, to word their advice.
            let outcome = Outcome { queries: dialogue.solver_spoke.into(), ..outcome };
            let confined = self.setup.confinement != Confinement::Off;
            verdict::of_program(&outcome, &report, program, &self.setup.limits, confined)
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
        Ok(match next {
            Next::End(outcome) => (judged(outcome), None),
            Next::Pass(input) => (judged(Outcome::new(Status::Done, "")), Some(input)),
        })
    }

    fn face_outsider(&mut self, test: &Test, dialogue: &mut Dialogue) -> Result<Played> {
        let mut pipes = self.stdio.take().ok_or("this worker has no stdio")?;
        let mut judge = self.start_interactor(test)?;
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
        Ok(self.keeper.take().map_or_else(|| Keeper::new(self.setup.confinement), Ok)?)
    }

    fn start_interactor(&mut self, test: &Test) -> Result<Session> {
        let Interactor { launch, convention, patience, .. } = self.interactor;
        let args = convention.arguments(&self.stage, test).into_iter();
        let launch = self.stage.launch(launch, args.chain(test.interactor_args.iter().cloned()));
        let (keeper, home) = (self.keeper()?, self.starter.placement.hold());
        Ok(Session::start(keeper, &launch, home, *patience, OUTPUT_MIB << 20)?)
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

/// A match's figures are the highest of any pass, since the limits hold for each.
fn after(earlier: Played, last: Played) -> Played {
    let higher = |a: Option<f64>, b| [a, b].into_iter().flatten().reduce(f64::max);
    Played {
        queries: None,
        cpu_ms: higher(earlier.cpu_ms, last.cpu_ms),
        wall_ms: higher(earlier.wall_ms, last.wall_ms),
        memory_kib: earlier.memory_kib.max(last.memory_kib),
        ..last
    }
}
