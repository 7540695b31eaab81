//! Playing a plugin inside its own `cargo test`, with no runner.

use crate::host::{Baton, Host, Operation, Outcome, Received, Request, Status, Topic};
use crate::{Plugin, Problem};

/// All that came of one call.
#[derive(Debug, Clone, PartialEq)]
pub struct Played {
    /// The status, queries, score and message.
    pub outcome: Outcome,
    /// The dialogue, if it was asked for: `<` starts the judge's lines and `>` the solver's.
    pub transcript: String,
    /// The text that was written to the other side.
    pub written: String,
    /// The input that was generated or validated, or that an adversary ended on.
    pub input: Option<String>,
}

impl Played {
    /// The outcome. Panics with its message unless all went well.
    #[track_caller]
    pub fn accepted(&self) -> &Outcome {
        assert_eq!(self.outcome.status, Status::Done, "{}", self.outcome.message);
        &self.outcome
    }
}

/// Plays a strategy against the first oracle, with no transcript and only the problem's own limit.
pub fn play<P: Problem>(plugin: &Plugin<P>, strategy: &str, input: &str) -> Played {
    let request = Request { strategy, input: input.as_bytes(), ..Request::new(Operation::Play) };
    Script::default().call(plugin, &request)
}

/// Plays a strategy against an oracle, keeping the transcript and an adversary's final input.
pub fn record<P: Problem>(plugin: &Plugin<P>, oracle: &str, strategy: &str, input: &str) -> Played {
    let request = Request {
        oracle,
        strategy,
        input: input.as_bytes(),
        transcript: true,
        final_input: true,
        ..Request::new(Operation::Play)
    };
    Script::default().call(plugin, &request)
}

/// Has the first oracle judge a solver that writes `output` and exits cleanly.
pub fn judge<P: Problem>(plugin: &Plugin<P>, input: &str, output: impl AsRef<[u8]>) -> Played {
    let request =
        Request { input: input.as_bytes(), transcript: true, ..Request::new(Operation::Judge) };
    let incoming = output.as_ref();
    Script { incoming, ..Script::default() }.call(plugin, &request)
}

/// Runs a strategy against a judge that writes `replies`.
pub fn solve<P: Problem>(plugin: &Plugin<P>, strategy: &str, replies: &str) -> Played {
    let request = Request { strategy, transcript: true, ..Request::new(Operation::Solve) };
    let incoming = replies.as_bytes();
    Script { incoming, ..Script::default() }.call(plugin, &request)
}

/// Generates an input, or panics. The seeds are not the runner's.
#[track_caller]
pub fn generate<P: Problem>(
    plugin: &Plugin<P>,
    generator: &str,
    params: &[(&str, i64)],
    seed: u64,
) -> String {
    let request = Request { generator, ..Request::new(Operation::Generate) };
    let played = Script { params, seed, ..Script::default() }.call(plugin, &request);
    played.accepted();
    played.input.unwrap_or_default()
}

/// The canonical form of an input, or why it is invalid.
pub fn validate<P: Problem>(plugin: &Plugin<P>, input: &str) -> Result<String, String> {
    let request = Request { input: input.as_bytes(), ..Request::new(Operation::Validate) };
    let played = Script::default().call(plugin, &request);
    played.input.ok_or(played.outcome.message)
}

/// A host whose behaviour is fixed in advance, for calls that the functions above do not cover.
#[derive(Debug, Clone, Default)]
pub struct Script<'a> {
    /// Seeds the draws.
    pub seed: u64,
    /// A generator's parameters.
    pub params: &'a [(&'a str, i64)],
    /// All that the other side writes.
    pub incoming: &'a [u8],
    /// The most bytes that one read gives; 0 for no limit.
    pub chunk: usize,
    /// Whether the other side crashes after writing, rather than exiting cleanly.
    pub crashes: bool,
}

impl Script<'_> {
    /// Makes one call.
    pub fn call<P: Problem>(self, plugin: &Plugin<P>, request: &Request) -> Played {
        self.run(|host, baton| plugin.call(request, host, baton))
    }

    /// Hosts any call, such as one through the ABI.
    pub fn run(self, call: impl FnOnce(&mut dyn Host, &Baton) -> Outcome) -> Played {
        let mut running = Running {
            script: self,
            played: Played {
                outcome: Outcome::new(Status::Done, ""),
                transcript: String::new(),
                written: String::new(),
                input: None,
            },
        };
        running.played.outcome = call(&mut running, &Baton::default());
        running.played
    }
}

struct Running<'a> {
    script: Script<'a>,
    played: Played,
}

impl Host for Running<'_> {
    /// SplitMix64, here because a plugin should build with no dependency but this crate.
    fn draw(&mut self, max: u64) -> u64 {
        let mut chance = crate::Chance(self.script.seed);
        let value = crate::draw::Source::draw(&mut chance, max);
        self.script.seed = chance.0;
        value
    }

    fn param(&mut self, name: &str) -> Option<i64> {
        let found = self.script.params.iter().find(|param| param.0 == name);
        found.map(|param| param.1)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Received {
        let Script { incoming, chunk, crashes, .. } = &mut self.script;
        let most = if *chunk == 0 { usize::MAX } else { *chunk };
        let (now, later) = incoming.split_at(incoming.len().min(buffer.len()).min(most));
        buffer[..now.len()].copy_from_slice(now);
        *incoming = later;
        match now.len() {
            0 if *crashes => Received::Cut,
            0 => Received::End,
            count => Received::Bytes(count),
        }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.played.written += &String::from_utf8_lossy(bytes);
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let mark = match topic {
            Topic::JudgeSaid => "<",
            Topic::SolverSaid => ">",
            Topic::Input => return self.played.input = Some(text.into_owned()),
            _ => return,
        };
        for line in text.lines() {
            self.played.transcript.extend([mark, line, "\n"]);
        }
    }
}
