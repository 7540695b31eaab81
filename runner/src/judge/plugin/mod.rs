//! The back end whose oracles, generators and strategies are a library's.

mod hosts;
mod stopwatch;
mod trials;

use std::sync::atomic::Ordering;

use querent_core::abi::Library;
use querent_core::host::{Host, Operation, Outcome, Request, Status};

pub use trials::{Compared, Difference, Trial};

use super::backend::{Backend, Opened};
use super::players::Players;
use super::{Abilities, Halt, Setup, verdict};
use crate::Result;
use crate::build::plugin::Location;
use crate::model::{Detail, Played, Recipe, Recording, Stream, Tape, Test, milliseconds};
use crate::process::{Player, WorkerStatus};
use hosts::{Arena, Desk};
use stopwatch::Stopwatch;

pub(super) struct PluginBackend<'a> {
    library: Library,
    setup: &'a Setup,
    status: &'a WorkerStatus,
    stopwatch: Stopwatch,
}

impl<'a> PluginBackend<'a> {
    pub fn open(
        location: &Location,
        setup: &'a Setup,
        status: &'a WorkerStatus,
    ) -> Result<Opened<'a>> {
        let (backend, mut host) = (
            Self { library: location.load()?, setup, status, stopwatch: Stopwatch::new() },
            Desk::default(),
        );
        backend.make(&Request::new(Operation::Describe), &mut host)?;
        let abilities = Abilities { validates: true, rewrites: true, ..host.names };
        Ok((Box::new(backend), abilities))
    }

    /// Calls the library under the pool's rules.
    fn call(&self, request: &Request, host: &mut dyn Host) -> Outcome {
        let Setup { oracle, limits, force_limit, .. } = self.setup;
        let request = Request {
            oracle: if request.oracle.is_empty() { oracle } else { request.oracle },
            query_limit: limits.queries.number().unwrap_or(u64::MAX),
            force_limit: *force_limit,
            ..*request
        };
        self.status.waiting.store(false, Ordering::Relaxed);
        let outcome = self.library.call(&request, host, &self.status.baton);
        self.status.waiting.store(true, Ordering::Relaxed);
        outcome
    }

    fn make(&self, request: &Request, host: &mut Desk) -> Result<(), Halt> {
        match self.call(request, host) {
            Outcome { status: Status::Done, .. } => Ok(()),
            Outcome { status: Status::BadInput, message, .. } => Err(Halt::BadInput(message)),
            Outcome { message, .. } => Err(Halt::Failed(message)),
        }
    }

    /// Gives the outcome, and the input that an adversary ended on.
    fn play(
        &self,
        request: Request,
        players: &mut Players,
        peer: Option<&mut Player>,
    ) -> Result<(Outcome, Option<String>), Halt> {
        let request = Request { final_input: players.keep.final_input, ..request };
        let (draws, waiting) =
            (Stream::for_strategy(self.setup.strategy_seed), &self.status.waiting);
        let mut host = Arena { players, peer, draws, waiting, final_input: None, failure: None };
        let outcome = self.call(&request, &mut host);
        match (host.failure, outcome.status) {
            (Some(error), _) => Err(error.into()),
            (None, Status::BadInput) => Err(Halt::BadInput(outcome.message)),
            (None, _) => Ok((outcome, host.final_input)),
        }
    }

    fn play_strategy(
        &mut self,
        strategy: &str,
        input: &[u8],
        players: &mut Players,
    ) -> Result<Played, Halt> {
        players.starter.rest()?;
        let transcript = players.keep.detail == Detail::Whole;
        let request = Request { strategy, input, transcript, ..Request::new(Operation::Play) };
        self.stopwatch.start();
        let (outcome, final_input) = self.play(request, players, None)?;
        let (wall, cpu) = self.stopwatch.wall_and_cpu();
        // Recording costs more than a typed query, so a failure is played again instead, unless the
        // second go would bring it near the time limit.
        let is_missed = players.keep.detail == Detail::Failures && outcome.status != Status::Done;
        if is_missed && wall < self.setup.limits.cpu() / 8 {
            self.play(Request { transcript: true, ..request }, players, None)?;
        }
        let (cpu_ms, wall_ms) = (Some(milliseconds(cpu)), Some(milliseconds(wall)));
        Ok(Played { cpu_ms, wall_ms, final_input, ..verdict::of_outcome(&outcome) })
    }

    fn converse(
        &self,
        request: Request,
        mut peer: Player,
        players: &mut Players,
    ) -> Result<Played, Halt> {
        let request = Request { transcript: players.keep.detail != Detail::Least, ..request };
        let (outcome, final_input) = self.play(request, players, Some(&mut peer))?;
        if !verdict::is_settled(&outcome) {
            players.drain(&mut peer, |_, _| {})?;
        }
        let exited = players.finish(peer, outcome.status == Status::Done)?;
        Ok(Played { final_input, ..players.verdict(&outcome, &exited) })
    }
}

impl Backend for PluginBackend<'_> {
    fn generate(&mut self, recipe: &Recipe, room: usize) -> Result<Recording, Halt> {
        let mut host =
            Desk { recipe: Some((Tape::new(recipe), &recipe.params)), room, ..Desk::default() };
        self.make(
            &Request { generator: &recipe.generator, ..Request::new(Operation::Generate) },
            &mut host,
        )?;
        Ok(Recording {
            params: recipe.params.clone(),
            text: String::from_utf8_lossy(&host.input).into(),
            ..host.recording
        })
    }

    fn validate(&mut self, input: &[u8]) -> Result<Vec<u8>, Halt> {
        let mut host = Desk::default();
        self.make(&Request { input, ..Request::new(Operation::Validate) }, &mut host)?;
        Ok(host.input)
    }

    fn judge(&mut self, _: &Test, input: &[u8], players: &mut Players) -> Result<Played, Halt> {
        match players.strategy() {
            Some(strategy) => self.play_strategy(strategy, input, players),
            None => self.converse(
                Request { input, ..Request::new(Operation::Judge) },
                players.start(None, None)?,
                players,
            ),
        }
    }

    fn solve(&mut self, strategy: &str, players: &mut Players) -> Result<Played, Halt> {
        let mut judge = players.start(None, None)?;
        if let Player::Outsider(judge) = &mut judge {
            judge.bytes_left = Some(u64::MAX);
        }
        self.converse(Request { strategy, ..Request::new(Operation::Solve) }, judge, players)
    }

    fn trial(&mut self, trial: &Trial, input: &[u8]) -> Result<Compared, Halt> {
        Ok(self.compare(trial, input))
    }
}
