//! The worker's part of `runner check`: calls to a plugin with a script as the other side.
//!
//! Dialogues are compared here and not in the runner, because they can be many megabytes long.

use querent_core::abi::Library;
use querent_core::host::{Baton, Host, Operation, Outcome, Received, Request, Status, Topic};
use querent_core::text::quote;
use serde::{Deserialize, Serialize};

use super::transcript::Transcript;
use super::{Detail, Done, Setup, verdict};
use crate::plan::Stream;
use crate::record::{Played, escape_lines};

/// The most bytes of an input and its dialogue together that count as short.
const SHORT: usize = 8192;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Trial {
    /// The oracle against a solver that writes these bytes and exits. Gives [`Done::Played`].
    Script(Vec<u8>),
    /// Whether the input survives being read and written. Gives [`Done::Compared`].
    Reread { generated: bool },
    /// Whether a strategy's match is the same a second time, and as text. An adversary's final
    /// input is also played against the oracle `witness`. Gives [`Done::Compared`].
    Replay { strategy: String, witness: String },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Compared {
    pub difference: Option<(Difference, String)>,
    /// The dialogue as in [`Played::transcript`], if it and the input are short.
    pub short_dialogue: Option<Vec<String>>,
    /// Whether the oracle is an adversary that named its final input.
    pub adapted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Difference {
    /// The same seed gave something else.
    Unrepeatable,
    /// Something changed on its way through text.
    Garbled,
    /// An adversary's replies fit no input, or not the one that it names.
    Inconsistent,
}

pub(super) struct Stage<'a> {
    pub library: Library,
    pub setup: &'a Setup,
    pub baton: &'a Baton,
}

/// One call: the script that it heard, and all that it gave.
struct Take<'a> {
    draws: Stream,
    script: &'a [u8],
    messages: Vec<(Topic, Vec<u8>)>,
    input: Option<Vec<u8>>,
    outcome: Outcome,
}

type Found = Result<(), (Difference, String)>;

impl Done {
    /// What a trial found. The input was valid and the match won before, so any other result comes
    /// from the way through text.
    pub fn into_compared(self) -> Compared {
        let message = match self {
            Self::Compared(compared) => return compared,
            Self::Played(Played { message, .. }) | Self::Failed(message) => message,
            other => other.error("the input".into()).to_string(),
        };
        Compared { difference: Some((Difference::Garbled, message)), ..Compared::default() }
    }
}

impl Stage<'_> {
    /// `again` is the text of the input, got a second time. Only [`Trial::Reread`] needs it.
    pub fn run(&self, trial: &Trial, input: &[u8], again: impl FnOnce() -> Vec<u8>) -> Done {
        let compared = |found: Found| Compared {
            difference: found.err().map(|(kind, message)| (kind, escape_lines(&message))),
            ..Compared::default()
        };
        match trial {
            Trial::Script(script) => {
                let take = self.call(self.request(Operation::Judge, input), script);
                Done::Played(Played {
                    transcript: take.lines(),
                    ..verdict::of_outcome(&take.outcome)
                })
            }
            Trial::Reread { generated: true } if again() != input => {
                let message = "the same seed gave another input. Draw only through `Draw`";
                Done::Compared(compared(Err((Difference::Unrepeatable, message.into()))))
            }
            Trial::Reread { generated } => Done::Compared(compared(self.reread(input, *generated))),
            Trial::Replay { strategy, witness } => {
                let play = Request { strategy, ..self.request(Operation::Play, input) };
                let typed = self.call(play, b"");
                let size = typed.messages.iter().map(|message| message.1.len()).sum::<usize>();
                Done::Compared(Compared {
                    short_dialogue: (input.len() + size <= SHORT).then(|| typed.lines()),
                    adapted: typed.input.is_some(),
                    ..compared(self.replay(play, &typed, witness))
                })
            }
        }
    }

    fn reread(&self, input: &[u8], generated: bool) -> Found {
        let rewrite = |text| {
            let take = self.call(self.request(Operation::Validate, text), b"");
            let unreadable = format!("once written, it cannot be read: {}", take.outcome.message);
            take.input.ok_or((Difference::Garbled, unreadable))
        };
        // A generator's input is the plugin's own writing already; a file may have any layout.
        let written = if generated { input.into() } else { rewrite(input)? };
        let rewritten = rewrite(&written)?;
        if rewritten == written {
            return Ok(());
        }
        let (before, after) = (quote(written), quote(rewritten));
        Err((Difference::Garbled, format!("the input {before} is read back as {after}")))
    }

    fn replay(&self, play: Request, typed: &Take, witness: &str) -> Found {
        let differs = |kind, how: &str, difference: Option<String>| match difference {
            Some(difference) => Err((kind, format!("{how}, {difference}"))),
            None => Ok(()),
        };
        let again = self.call(play, b"");
        differs(Difference::Unrepeatable, "with the same seed", typed.contrast(&again, true))?;

        let (queries, replies) = (typed.said(Topic::SolverSaid), typed.said(Topic::JudgeSaid));
        let judge = Request { operation: Operation::Judge, ..play };
        let how = "when the oracle reads the strategy's messages as text";
        differs(Difference::Garbled, how, typed.contrast(&self.call(judge, &queries), true))?;
        let solve = Request { operation: Operation::Solve, ..play };
        let how = "when the strategy reads the judge's messages as text";
        differs(Difference::Garbled, how, typed.contrast(&self.call(solve, &replies), false))?;

        let Some(input) = &typed.input else { return Ok(()) };
        let fixed = self.call(Request { input, oracle: witness, ..judge }, &queries);
        // A witness that adapts as well proves nothing, except that the input is valid.
        let difference = typed.contrast(&fixed, true).filter(|_| fixed.input.is_none());
        let how = format!("against `{witness}` on the input it ends on, {}", quote(input));
        differs(Difference::Inconsistent, &how, difference)
    }

    fn request<'a>(&'a self, operation: Operation, input: &'a [u8]) -> Request<'a> {
        let request = Request::new(operation);
        self.setup.govern(Request { input, transcript: true, final_input: true, ..request })
    }

    fn call<'a>(&self, request: Request, script: &'a [u8]) -> Take<'a> {
        let mut take = Take {
            draws: Stream::for_strategy(self.setup.strategy_seed),
            script,
            messages: Vec::new(),
            input: None,
            outcome: Outcome::new(Status::Done, ""),
        };
        take.outcome = self.library.call(&request, &mut take, self.baton);
        take
    }
}

impl Take<'_> {
    /// All that one side wrote.
    fn said(&self, side: Topic) -> Vec<u8> {
        let mut text = Vec::new();
        for (_, message) in self.messages.iter().filter(|message| message.0 == side) {
            text.extend_from_slice(message);
            text.push(b'\n');
        }
        text
    }

    fn lines(&self) -> Vec<String> {
        let mut transcript = Transcript::new(Detail::Whole);
        self.messages.iter().for_each(|(topic, message)| transcript.note(*topic, message));
        transcript.into_lines()
    }

    /// How another take departs from this one. Only an oracle gives a score.
    fn contrast(&self, other: &Take, scored: bool) -> Option<String> {
        let (ours, theirs) = (&self.outcome, &other.outcome);
        let shown = |message: Option<&(Topic, Vec<u8>)>| match message {
            Some((Topic::JudgeSaid, text)) => format!("the judge's {}", quote(text)),
            Some((_, text)) => format!("the solver's {}", quote(text)),
            None => "the end".into(),
        };
        let pairs = self.messages.iter().zip(&other.messages);
        let same = pairs.take_while(|(ours, theirs)| ours == theirs).count();
        let (expected, found) = (self.messages.get(same), other.messages.get(same));
        if found.is_none() && ours.status != theirs.status {
            let ending = if theirs.message.is_empty() { "it is won" } else { &theirs.message };
            Some(format!("the match ends otherwise: {ending}"))
        } else if expected != found {
            let last = same.checked_sub(1).map(|last| shown(self.messages.get(last)));
            let place = last.map_or("at the start".into(), |last| format!("after {last}"));
            Some(format!("{place} comes {} and not {}", shown(found), shown(expected)))
        } else if scored && ours.score != theirs.score {
            Some(format!("the score is {} and not {}", theirs.score, ours.score))
        } else {
            None
        }
    }
}

impl Host for Take<'_> {
    fn draw(&mut self, max: u64) -> u64 {
        self.draws.draw(max)
    }

    fn read(&mut self, buffer: &mut [u8]) -> Received {
        match std::io::Read::read(&mut self.script, buffer) {
            Ok(count @ 1..) => Received::Bytes(count),
            _ => Received::End,
        }
    }

    fn emit(&mut self, topic: Topic, bytes: &[u8]) {
        match topic {
            Topic::Input => self.input = Some(bytes.into()),
            _ => self.messages.push((topic, bytes.into())),
        }
    }
}
