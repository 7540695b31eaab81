//! A worker's jobs, when its oracle is a plugin's.

use std::borrow::Cow;
use std::io;
use std::sync::atomic::Ordering;
use std::time::Instant;

use querent_core::abi::Library;
use querent_core::host::{Operation, Outcome, Request, Status};

use super::drafting::Drafter;
use super::hosts::{Arena, Outsider, Peer, Supervised, Workshop};
use super::starter::Starter;
use super::transcript::Transcript;
use super::trials::Stage;
use super::{Detail, Done, Job, Keep, Names, Setup, verdict};
use crate::Result;
use crate::files::{self, MAX_INPUT_MIB};
use crate::plan::Input;
use crate::process::{Board, Duplex, own_cpu_time};
use crate::record::{Played, Verdict, escape_lines, milliseconds};
use crate::solver::{Kind, Program, Solver};

pub(super) struct Worker<'a> {
    pub library: Library,
    pub setup: &'a Setup,
    pub board: &'a Board,
    pub starter: Starter,
    pub stdio: Option<Duplex>,
}

/// What a plugin's call for a match gave.
struct Called {
    outcome: Outcome,
    transcript: Transcript,
    final_input: Option<String>,
}

/// A job that could not be done.
pub(super) enum Halt {
    BadInput(String),
    Failed(String),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

pub(super) fn describe(library: Library, board: &Board) -> Result<Names, String> {
    let mut host = Workshop::new(0, None);
    let outcome = library.call(&Request::new(Operation::Describe), &mut host, &board.baton);
    if outcome.status == Status::Done { Ok(host.names) } else { Err(outcome.message) }
}

impl Worker<'_> {
    pub fn attempt(&mut self, job: &Job) -> Done {
        self.board.waiting.store(false, Ordering::Relaxed);
        self.run(job).unwrap_or_else(|halt| match halt {
            Halt::BadInput(message) => Done::BadInput(escape_lines(&message)),
            Halt::Failed(message) => Done::Failed(escape_lines(&message)),
        })
    }

    fn run(&mut self, job: &Job) -> Result<Done, Halt> {
        let played = match job {
            Job::Input { input, want_text } => {
                let text = self.validate(input)?;
                return Ok(Done::Input(if *want_text {
                    String::from_utf8_lossy(&text).into()
                } else {
                    String::new()
                }));
            }
            Job::Play { solver, input, keep } => self.play(solver, input, *keep)?,
            Job::Judge { input, keep } => {
                let text = self.text(input)?;
                self.face_outsider(
                    Request { input: &text, ..Request::new(Operation::Judge) },
                    *keep,
                )?
            }
            Job::Solve { strategy, keep } => {
                self.face_outsider(Request { strategy, ..Request::new(Operation::Solve) }, *keep)?
            }
            Job::Record(recipe) => return self.drafter().record(recipe).map(Done::Recorded),
            Job::Imitate { generator, choices, target } => {
                return self.drafter().imitate(generator, choices, target).map(Done::Recorded);
            }
            Job::Trial { input, trial } => {
                let Self { library, setup, board, .. } = &*self;
                let stage = Stage { library: *library, setup, baton: &board.baton };
                let again = || self.text(input).map(Cow::into_owned).unwrap_or_default();
                return Ok(stage.run(trial, &self.text(input)?, again));
            }
        };
        Ok(Done::Played(played))
    }

    /// The text of an input, not yet validated.
    fn text<'a>(&self, input: &'a Input) -> Result<Cow<'a, [u8]>, Halt> {
        match input {
            Input::Text(text) => Ok(text.as_bytes().into()),
            Input::File(path) => match files::read_text(path, MAX_INPUT_MIB) {
                Ok(text) => Ok(text.into_bytes().into()),
                Err(error) => Err(Halt::BadInput(error.source.to_string())),
            },
            Input::Test(_) => Err(Halt::Failed("a plugin was given a package's test".into())),
            Input::Drawn(recipe) => self.drafter().text(recipe).map(Cow::from),
            Input::Generated { generator, params, seed } => {
                let request = Request { generator, ..Request::new(Operation::Generate) };
                self.make(&request, Workshop::new(*seed, Some(params))).map(Cow::from)
            }
        }
    }

    fn drafter(&self) -> Drafter<'_> {
        Drafter { library: self.library, baton: &self.board.baton }
    }

    fn validate(&self, input: &Input) -> Result<Vec<u8>, Halt> {
        let request = Request { input: &self.text(input)?, ..Request::new(Operation::Validate) };
        self.make(&request, Workshop::new(0, None)).map_err(|halt| blame_generator(halt, input))
    }

    fn make(&self, request: &Request, mut host: Workshop) -> Result<Vec<u8>, Halt> {
        let outcome = self.library.call(request, &mut host, &self.board.baton);
        match outcome.status {
            Status::Done => Ok(host.input),
            Status::BadInput => Err(Halt::BadInput(outcome.message)),
            _ => Err(Halt::Failed(outcome.message)),
        }
    }

    fn play(&mut self, solver: &Solver, input: &Input, keep: Keep) -> Result<Played, Halt> {
        let played = match &solver.kind {
            Kind::Uncompiled(message) => return Ok(Played::new(Verdict::Ce, message)),
            Kind::Strategy => self.play_strategy(&solver.name, &self.text(input)?, keep),
            Kind::Program(program) => self.play_program(program, &self.text(input)?, keep),
        };
        played.map_err(|halt| blame_generator(halt, input))
    }

    fn play_strategy(&mut self, strategy: &str, input: &[u8], keep: Keep) -> Result<Played, Halt> {
        self.starter.rest()?;
        let transcript = keep.detail == Detail::Whole;
        let request = Request { strategy, input, transcript, ..Request::new(Operation::Play) };
        let (began, cpu_before) = (Instant::now(), own_cpu_time());
        let mut called = call(self.library, self.setup, self.board, request, keep, None)?;
        let (wall, cpu) = (began.elapsed(), own_cpu_time().saturating_sub(cpu_before));
        let played = Played {
            cpu_ms: Some(milliseconds(cpu)),
            wall_ms: Some(milliseconds(wall)),
            ..verdict::of_outcome(&called.outcome)
        };
        // Recording costs more than a typed query, so a failure is played again instead, unless the
        // second go would bring it near the time limit.
        if keep.detail == Detail::Failures
            && played.verdict != Verdict::Ac
            && wall < self.setup.limits.cpu() / 8
        {
            let again = Request { transcript: true, ..request };
            called.transcript =
                call(self.library, self.setup, self.board, again, keep, None)?.transcript;
        }
        Ok(called.attach_to(played, keep))
    }

    fn play_program(
        &mut self,
        program: &Program,
        input: &[u8],
        keep: Keep,
    ) -> Result<Played, Halt> {
        let Self { library, setup, board, starter, .. } = self;
        let request = Request {
            input,
            transcript: keep.detail != Detail::Least,
            ..Request::new(Operation::Judge)
        };
        board.waiting.store(true, Ordering::Relaxed);
        program.files.check().map_err(Halt::Failed)?;
        let mut session = starter.start(&program.launch, &setup.limits)?;
        let mut peer = Supervised { session: &mut session, placement: &mut starter.placement };
        let called = call(*library, setup, board, request, keep, Some(&mut peer))?;
        if !verdict::is_settled(&called.outcome) {
            session.drain(&mut starter.placement)?;
        }
        let report = starter.finish(session, &program.launch)?;
        let played = verdict::of_program(&called.outcome, &report, program, &setup.limits);
        Ok(called.attach_to(played, keep))
    }

    fn face_outsider(&mut self, request: Request, keep: Keep) -> Result<Played, Halt> {
        let pipes =
            self.stdio.take().ok_or_else(|| Halt::Failed("this worker has no stdio".into()))?;
        let limits = &self.setup.limits;
        let bytes_left =
            if request.operation == Operation::Judge { limits.output << 20 } else { u64::MAX };
        let mut outsider = Outsider { pipes, bytes_left, flooded: false };
        let request = Request { transcript: keep.detail == Detail::Whole, ..request };
        let called =
            call(self.library, self.setup, self.board, request, keep, Some(&mut outsider))?;
        // A rejected solver may never read, and has no use for more replies.
        match called.outcome.status {
            Status::Done => outsider.pipes.flush()?,
            _ => drop(outsider.pipes.send()?),
        }
        let played = match outsider.flooded {
            true => Played::new(Verdict::Ole, verdict::over_output(limits)),
            false => verdict::of_outcome(&called.outcome),
        };
        Ok(called.attach_to(played, keep))
    }
}

/// Plays a match under the pool's rules.
fn call<'a>(
    library: Library,
    setup: &Setup,
    board: &'a Board,
    request: Request,
    keep: Keep,
    peer: Option<&'a mut dyn Peer>,
) -> Result<Called, Halt> {
    let request = setup.govern(Request { final_input: keep.final_input, ..request });
    let mut host = Arena::new(peer, setup.strategy_seed, keep.detail, &board.waiting);
    board.waiting.store(false, Ordering::Relaxed);
    let outcome = library.call(&request, &mut host, &board.baton);
    board.waiting.store(true, Ordering::Relaxed);
    match (host.failure, outcome.status) {
        (Some(error), _) => Err(error.into()),
        (None, Status::BadInput) => Err(Halt::BadInput(outcome.message)),
        (None, _) => {
            Ok(Called { outcome, transcript: host.transcript, final_input: host.final_input })
        }
    }
}

/// For a fault found in the text of an input: if a generator wrote that, the fault is the plugin's.
fn blame_generator(halt: Halt, input: &Input) -> Halt {
    let generator = match input {
        Input::Generated { generator, .. } => Some(generator),
        Input::Drawn(recipe) => Some(&recipe.generator),
        _ => None,
    };
    match (halt, generator) {
        (Halt::BadInput(message), Some(generator)) => {
            Halt::Failed(format!("the generator `{generator}` made an invalid input: {message}"))
        }
        (halt, _) => halt,
    }
}

impl Called {
    fn attach_to(self, mut played: Played, keep: Keep) -> Played {
        if played.verdict != Verdict::Ac || keep.detail == Detail::Whole {
            played.transcript = self.transcript.into_lines();
        } else {
            played.stderr.clear();
        }
        Played { final_input: self.final_input, ..played }
    }
}
