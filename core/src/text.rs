//! Showing bytes from a solver or a file as harmless text.

use std::fmt::Write;

/// The longest text, in bytes, that [`quote`] shows whole.
const QUOTED: usize = 120;

/// Spells out bytes that are not UTF-8, and characters that can drive a terminal, reorder a line or
/// hide in it. Letters and marks of any script stay as they are.
///
/// ```
/// assert_eq!(querent_core::text::escape(b"\x1b[2J \xff \xc3\xa5"), "\\x1b[2J \\xff å");
/// ```
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                ' '..='~' => text.push(letter),
                '\t' | '\n' | '\r' => text.extend(letter.escape_default()),
                '\u{80}'..='\u{9f}'
                | '\u{61c}'
                | '\u{200b}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{feff}' => text.extend(letter.escape_unicode()),
                '\u{a0}'.. => text.push(letter),
                _ => push_byte(&mut text, letter as u8),
            }
        }
        for &byte in chunk.invalid() {
            push_byte(&mut text, byte);
        }
    }
    text
}

fn push_byte(text: &mut String, byte: u8) {
    write!(text, "\\x{byte:02x}").expect("a String accepts any write");
}

/// One line of at most about `width` bytes: whitespace collapsed, the middle left out, escaped.
pub fn excerpt(bytes: &[u8], width: usize) -> String {
    let line = |part: &[u8]| {
        let tokens = part.split(|&byte| is_space(byte));
        let tokens: Vec<_> = tokens.filter(|token| !token.is_empty()).collect();
        // Inside a token, this would pass for the space between two.
        escape(&tokens.join(&b' ')).replace('\u{a0}', "\\u{a0}")
    };
    if bytes.len() <= width {
        return line(bytes);
    }
    let (head, tail) = (&bytes[..width / 2], &bytes[bytes.len() - width / 4..]);
    let left_out = bytes.len() - head.len() - tail.len();
    format!("{}...[{left_out} more bytes]...{}", line(head), line(tail))
}

/// A short [`excerpt`] in backquotes, for a message.
pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    format!("`{}`", excerpt(bytes.as_ref(), QUOTED))
}

/// Whether a byte separates tokens: C's `isspace`, which unlike Rust's includes the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
