//! What a plugin sees of the worker during a call.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use querent_core::host::{Host, Received, Topic};

use super::transcript::Transcript;
use super::{Detail, Names};
use crate::catalog::manifest::Params;
use crate::plan::Stream;
use crate::process::{Duplex, Placement, Session};

/// For calls with no other side: describing, generating and validating.
pub(super) struct Workshop<'a> {
    pub draws: Stream,
    pub params: Option<&'a Params>,
    pub input: Vec<u8>,
    pub names: Names,
}

impl<'a> Workshop<'a> {
    pub fn new(seed: u64, params: Option<&'a Params>) -> Self {
        Self { draws: Stream::new(seed), params, input: Vec::new(), names: Names::default() }
    }
}

impl Host for Workshop<'_> {
    fn draw(&mut self, max: u64) -> u64 {
        self.draws.draw(max)
    }

    fn param(&mut self, name: &str) -> Option<i64> {
        self.params?.get(name).copied()
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        let names = match topic {
            Topic::Input => return self.input = bytes.into(),
            Topic::Oracle => &mut self.names.oracles,
            Topic::Strategy => &mut self.names.strategies,
            Topic::Generator => &mut self.names.generators,
            Topic::JudgeSaid | Topic::SolverSaid => return,
        };
        names.push(String::from_utf8_lossy(bytes).into());
    }
}

/// The other side of a match that is played as text.
pub(super) trait Peer {
    fn pipes(&mut self) -> &mut Duplex;
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<Received>;
}

/// For a match.
pub(super) struct Arena<'a> {
    peer: Option<&'a mut dyn Peer>,
    draws: Stream,
    /// Tells the runner that the time spent is not the plugin's.
    waiting: &'a AtomicBool,
    pub transcript: Transcript,
    pub final_input: Option<String>,
    /// Our own failure to talk to the peer, which the plugin saw only as a cut.
    pub failure: Option<io::Error>,
}

impl<'a> Arena<'a> {
    pub fn new(
        peer: Option<&'a mut dyn Peer>,
        strategy_seed: u64,
        detail: Detail,
        waiting: &'a AtomicBool,
    ) -> Self {
        let (draws, transcript) = (Stream::for_strategy(strategy_seed), Transcript::new(detail));
        Self { peer, draws, waiting, transcript, final_input: None, failure: None }
    }
}

impl Host for Arena<'_> {
    fn draw(&mut self, max: u64) -> u64 {
        self.draws.draw(max)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Received {
        let Some(peer) = &mut self.peer else { return Received::End };
        self.waiting.store(true, Ordering::Relaxed);
        let received = peer.read(buffer);
        self.waiting.store(false, Ordering::Relaxed);
        received.unwrap_or_else(|error| {
            self.failure = Some(error);
            Received::Cut
        })
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Some(peer) = &mut self.peer {
            peer.pipes().write(bytes);
        }
    }

    fn close(&mut self) {
        if let Some(peer) = &mut self.peer {
            peer.pipes().close();
        }
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        match topic {
            Topic::Input => self.final_input = Some(String::from_utf8_lossy(bytes).into()),
            _ => self.transcript.note(topic, bytes),
        }
    }
}

/// A program under our limits.
pub(super) struct Supervised<'a> {
    pub session: &'a mut Session,
    pub placement: &'a mut Placement,
}

impl Peer for Supervised<'_> {
    fn pipes(&mut self) -> &mut Duplex {
        self.session.pipes()
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<Received> {
        self.session.read(buffer, self.placement)
    }
}

/// Whoever is at the other end of the user's stdin and stdout.
pub(super) struct Outsider {
    pub pipes: Duplex,
    /// What it may still write. The rest is cut off.
    pub bytes_left: u64,
    pub flooded: bool,
}

/// How long output is waited for after the end of a match. Some tools never close the pipe.
const LAST_WORDS: Duration = Duration::from_millis(500);

impl Peer for Outsider {
    fn pipes(&mut self) -> &mut Duplex {
        &mut self.pipes
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<Received> {
        if self.pipes.is_closing() {
            let patience = if self.pipes.input_is_terminal() { Duration::ZERO } else { LAST_WORDS };
            if !self.pipes.send()? && !self.pipes.has_input(patience)? {
                return Ok(Received::End);
            }
        }
        let count = self.pipes.read(buffer)?;
        self.flooded = count as u64 > self.bytes_left;
        self.bytes_left = self.bytes_left.saturating_sub(count as u64);
        Ok(match count {
            _ if self.flooded => Received::Cut,
            0 => Received::End,
            count => Received::Bytes(count),
        })
    }
}
