//! Splitting a stream into tokens, however its bytes arrive.

use std::ops::{Range, RangeInclusive};

use super::{DEFAULT_LONGEST_WORD, integer};
use crate::host::{Host, Received};
use crate::text::{is_space, quote};
use crate::{Fault, Integer, Wire};

const LONGEST_INTEGER: usize = "-9223372036854775808".len();
const FIRST_BUFFER: usize = 4096;

/// Tokens from an input file, a solver or a judge.
///
/// Each method takes `what`, a name for the expected token such as `"N"` or `"a guess"`, to use in
/// its error.
pub struct Reader<'a> {
    host: Option<&'a mut dyn Host>,
    /// Holds the current message from its first byte, so that it can be shown if it is rejected.
    buffer: Vec<u8>,
    filled: usize,
    position: usize,
    token_start: usize,
    /// How the stream ended, once it has.
    ending: Option<Received>,
    /// Where the current message starts, once it has a token.
    message_start: Option<usize>,
    starved: bool,
    longest_word: usize,
    pub(crate) any_case: bool,
}

impl<'a> Reader<'a> {
    /// Reads a complete text.
    pub fn new(text: &[u8]) -> Self {
        Self {
            host: None,
            buffer: text.to_vec(),
            filled: text.len(),
            position: 0,
            token_start: 0,
            ending: Some(Received::End),
            message_start: None,
            starved: false,
            any_case: false,
            longest_word: text.len().max(DEFAULT_LONGEST_WORD),
        }
    }

    /// Reads any [`Wire`] value that needs no context.
    #[inline]
    pub fn read<T: Wire>(&mut self) -> Result<T, Fault> {
        T::read(self, &())
    }

    /// Reads an integer that must lie in `range`.
    #[inline]
    pub fn int<T: Integer>(&mut self, what: &str, range: RangeInclusive<T>) -> Result<T, Fault> {
        let token = self.token(what, LONGEST_INTEGER)?;
        let value = integer::parse(token);
        match value.and_then(T::narrow) {
            Some(value) if range.contains(&value) => Ok(value),
            _ => Err(Fault::new(match value {
                None => format!("{what} must be an integer, not {}", quote(token)),
                Some(_) => {
                    let (low, high) = (range.start().widen(), range.end().widen());
                    format!("{what} must be from {low} to {high}, not {}", quote(token))
                }
            })),
        }
    }

    /// Reads `count` items. Memory grows with what is really there, whatever the count claims.
    #[inline]
    pub fn list<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::with_capacity(count.min(self.filled - self.position));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads `count` tokens whose valid forms all have `WIDTH` bytes, several times faster than
    /// [`list`](Self::list). `parse` must refuse any other token, and any that holds whitespace.
    #[inline]
    pub fn fixed_width_list<const WIDTH: usize, T>(
        &mut self,
        what: &str,
        count: usize,
        parse: impl Fn(&[u8]) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::with_capacity(count.min(self.filled - self.position));
        while items.len() < count {
            items.push(parse(self.token(what, WIDTH)?)?);
            // Take the run that single spaces separate. The last token of all, and anything
            // unusual, is left to the line above, which keeps track of its place.
            let before = items.len();
            let windows = self.buffer[self.position..self.filled].windows(WIDTH + 2);
            let run = windows.step_by(WIDTH + 1).take(count.saturating_sub(before + 1));
            items.extend(run.map_while(|window| match window {
                [b' ', token @ .., b' '] => parse(token).ok(),
                _ => None,
            }));
            self.position += (items.len() - before) * (WIDTH + 1);
        }
        Ok(items)
    }

    /// Reads a token of the length that [`Problem::longest_word`](crate::Problem) allows.
    #[inline]
    pub fn word(&mut self, what: &str) -> Result<&[u8], Fault> {
        self.token(what, self.longest_word)
    }

    /// Reads one token. If it grows far past `longest`, the length of the longest valid one, it is
    /// refused without waiting for its end. Checking the exact length is up to the caller.
    #[inline]
    pub fn token(&mut self, what: &str, longest: usize) -> Result<&[u8], Fault> {
        let token = self.scan(what, longest)?;
        Ok(&self.buffer[token])
    }

    #[inline]
    fn scan(&mut self, what: &str, longest: usize) -> Result<Range<usize>, Fault> {
        if !self.has_token() {
            return Err(self.starve(what));
        }
        let limit = longest.saturating_mul(2).saturating_add(64);
        loop {
            let rest = &self.buffer[self.position..self.filled];
            let length = token_length(rest);
            let delimited = length < rest.len();
            self.position += length;
            if self.position - self.token_start > limit {
                // Where the scan stopped depends on how the writes were split; the verdict must not.
                self.position = self.token_start + limit;
                return Err(Fault::new(format!("{what} is far too long: over {limit} bytes")));
            }
            if delimited || (!self.fill() && self.ending == Some(Received::End)) {
                return Ok(self.token_start..self.position);
            }
            if self.ending.is_some() {
                return Err(self.starve(what));
            }
        }
    }

    /// Skips whitespace, and says whether a token starts there.
    #[inline]
    pub(crate) fn has_token(&mut self) -> bool {
        loop {
            let rest = &self.buffer[self.position..self.filled];
            if let Some(skipped) = rest.iter().position(|&byte| !is_space(byte)) {
                self.position += skipped;
                self.token_start = self.position;
                self.message_start.get_or_insert(self.position);
                return true;
            }
            self.position = self.filled;
            if !self.fill() {
                return false;
            }
        }
    }

    /// Waits for more bytes; false at the end of the stream.
    fn fill(&mut self) -> bool {
        let (None, Some(host)) = (self.ending, &mut self.host) else {
            return false;
        };
        let done_with = self.message_start.unwrap_or(self.position);
        if done_with > 0 {
            self.buffer.copy_within(done_with..self.filled, 0);
            self.filled -= done_with;
            self.position -= done_with;
            self.token_start = self.token_start.saturating_sub(done_with);
            self.message_start = self.message_start.map(|_| 0);
        }
        if self.filled * 2 >= self.buffer.len() {
            self.buffer.resize((self.buffer.len() * 2).max(FIRST_BUFFER), 0);
        }
        match host.read(&mut self.buffer[self.filled..]) {
            Received::Bytes(count) => self.filled += count,
            ending => self.ending = Some(ending),
        }
        self.ending.is_none()
    }

    #[cold]
    fn starve(&mut self, what: &str) -> Fault {
        self.starved = true;
        Fault::new(format!("{what} is missing"))
    }

    pub(crate) fn from_host(host: &'a mut dyn Host) -> Self {
        Self { host: Some(host), ending: None, ..Self::new(b"") }
    }

    /// The host that this reads from, beside the current message as far as it was read.
    pub(crate) fn host_and_message(&mut self) -> (&mut dyn Host, &[u8]) {
        let start = self.message_start.unwrap_or(self.position);
        let host = self.host.as_deref_mut().expect("a dialogue has a host");
        (host, self.buffer[start..self.position].trim_ascii_end())
    }

    pub(crate) fn start_message(&mut self, longest_word: usize) {
        self.message_start = None;
        self.longest_word = longest_word;
    }

    /// Puts back the token that was just read.
    pub(crate) fn unread(&mut self) {
        self.position = self.token_start;
    }

    /// Whether a read failed because the stream had ended.
    pub(crate) fn starved(&self) -> bool {
        self.starved
    }

    /// The offset of the latest token, in a complete text.
    pub(crate) fn token_start(&self) -> usize {
        self.token_start
    }
}

/// The number of bytes before the first whitespace.
#[inline]
fn token_length(bytes: &[u8]) -> usize {
    const STRIDE: usize = 16;
    let find = |part: &[u8]| part.iter().position(|&byte| is_space(byte));
    let (head, tail) = bytes.split_at(bytes.len().min(STRIDE / 2));
    if let Some(length) = find(head) {
        return length;
    }
    // With no early exit inside a block, the compiler tests it in one vector step.
    let is_plain =
        |block: &&[u8; STRIDE]| block.iter().fold(true, |all, &byte| all & (byte > b' '));
    let plain = head.len() + STRIDE * tail.as_chunks().0.iter().take_while(is_plain).count();
    find(&bytes[plain..]).map_or(bytes.len(), |more| plain + more)
}
