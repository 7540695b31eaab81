//! The three ways to run a match: both sides here, only the oracle, or only the strategy.

mod judge;
mod play;
mod solve;

pub(crate) use judge::judge;
pub(crate) use play::play;
pub(crate) use solve::{hear_pass, solve};

use crate::host::{Host, Topic};
use crate::{Wire, Writer};

/// Turns our own messages into text, for the other side and the transcript.
struct MessageWriter {
    line: Writer,
    transcript: bool,
}

impl MessageWriter {
    fn new(transcript: bool) -> Self {
        let line = Writer::default();
        Self { line, transcript }
    }

    #[inline]
    fn send<C>(&mut self, host: &mut dyn Host, topic: Topic, mark: &str, value: &impl Wire<C>) {
        let text = self.line.message(mark, value);
        host.write(text);
        if self.transcript {
            note(host, topic, text.trim_ascii_end());
        }
    }

    /// Like `send`, for a message that travels as a typed value.
    #[inline]
    fn record<C>(&mut self, host: &mut dyn Host, topic: Topic, mark: &str, value: &impl Wire<C>) {
        if self.transcript {
            note(host, topic, self.line.message(mark, value).trim_ascii_end());
        }
    }
}

#[inline]
fn note(host: &mut dyn Host, topic: Topic, message: &[u8]) {
    if !message.is_empty() {
        host.emit(topic, message);
    }
}
