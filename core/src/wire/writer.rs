//! Laying tokens out as lines.

use crate::{Integer, Wire};

/// Builds a text, with one space between the tokens of a line.
#[derive(Debug, Default)]
pub struct Writer {
    text: Vec<u8>,
}

impl Writer {
    /// Writes any [`Wire`] value that needs no context.
    #[inline]
    pub fn write<T: Wire>(&mut self, value: &T) -> &mut Self {
        value.write(self);
        self
    }

    /// Writes each item, with no count before them.
    #[inline]
    pub fn list<T: Wire>(&mut self, items: &[T]) -> &mut Self {
        for item in items {
            item.write(self);
        }
        self
    }

    /// Writes items on a line of their own, or on one each if they have several tokens.
    pub fn block<T: Wire>(&mut self, items: &[T]) -> &mut Self {
        self.newline();
        for item in items {
            let start = self.text.len() + 1;
            if self.write(item).text.get(start..).is_some_and(|text| text.contains(&b' ')) {
                self.newline();
            }
        }
        self.newline()
    }

    #[doc(hidden)]
    pub fn opening(&mut self, keyword: &str) {
        if !keyword.is_empty() {
            self.token(keyword);
        }
    }

    /// Writes one token, which must hold no whitespace.
    #[inline]
    pub fn token(&mut self, token: impl AsRef<[u8]>) -> &mut Self {
        self.separate();
        self.text.extend_from_slice(token.as_ref());
        self
    }

    /// Writes one token from its bytes, without collecting them first.
    #[inline]
    pub fn token_from(&mut self, bytes: impl IntoIterator<Item = u8>) -> &mut Self {
        self.separate();
        self.text.extend(bytes);
        self
    }

    /// Writes an integer in decimal.
    #[inline]
    pub fn int<T: Integer>(&mut self, value: T) -> &mut Self {
        self.separate();
        if value.widen() < 0 {
            self.text.push(b'-');
        }
        let mut rest = value.widen().unsigned_abs() as u64;
        let start = self.text.len();
        loop {
            self.text.push(b'0' + (rest % 10) as u8);
            rest /= 10;
            if rest == 0 {
                self.text[start..].reverse();
                return self;
            }
        }
    }

    /// Ends the line, unless it is empty.
    #[inline]
    pub fn newline(&mut self) -> &mut Self {
        if self.in_line() {
            self.text.push(b'\n');
        }
        self
    }

    /// The text so far.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Replaces the text with one message: a mark, if there is one, then a value and a newline.
    #[inline]
    pub(crate) fn message<Context>(&mut self, mark: &str, value: &impl Wire<Context>) -> &[u8] {
        self.text.clear();
        self.text.extend_from_slice(mark.as_bytes());
        value.write(self);
        self.newline().text()
    }

    /// Appends whole lines.
    pub(crate) fn lines(&mut self, lines: &[u8]) {
        self.text.extend_from_slice(lines);
    }

    #[inline]
    fn in_line(&self) -> bool {
        self.text.last().is_some_and(|&last| last != b'\n')
    }

    #[inline]
    fn separate(&mut self) {
        if self.in_line() {
            self.text.push(b' ');
        }
    }
}
