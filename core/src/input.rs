//! Input files: their tests, and where a broken rule is.

use crate::text::quote;
use crate::{Fault, Problem, Reader, Writer};

/// A valid input.
pub(crate) struct Tests<P: Problem> {
    pub secrets: Vec<P::Secret>,
    pub publics: Vec<P::Public>,
}

/// Reads and validates an input. The fault names the place.
pub(crate) fn read<P: Problem>(text: &[u8]) -> Result<Tests<P>, Fault> {
    let mut input = Reader::new(text);
    crate::ensure!(input.has_token(), "the input is empty");
    let at_token = |input: &Reader, fault: Fault| {
        let (line, column) = place(text, input.token_start());
        Fault::new(match input.starved() {
            true => format!("the input ends too early, after line {line}: {fault}"),
            false => format!("line {line}, column {column}: {fault}"),
        })
    };
    let count = read_count::<P>(&mut input).map_err(|fault| at_token(&input, fault))?;
    let (mut secrets, mut publics) = (Vec::new(), Vec::new());
    for _ in 0..count {
        input.has_token();
        let start = input.token_start();
        let secret = input.read().map_err(|fault| at_token(&input, fault))?;
        publics.push(P::open(&secret).map_err(|fault| {
            match (place(text, start).0, place(text, input.token_start()).0) {
                (first, last) if first == last => Fault::new(format!("line {first}: {fault}")),
                (first, last) => Fault::new(format!("lines {first} to {last}: {fault}")),
            }
        })?);
        secrets.push(secret);
    }
    if input.has_token() {
        let extra = quote(input.token("a token", text.len())?);
        let fault = Fault::new(format!("{extra} is left over after the last test"));
        return Err(at_token(&input, fault));
    }
    P::check_tests(&secrets).map_err(|fault| Fault::new(format!("over all its tests: {fault}")))?;
    Ok(Tests { secrets, publics })
}

/// The number of tests, which only a multi-test problem spells out.
pub(crate) fn read_count<P: Problem>(input: &mut Reader) -> Result<usize, Fault> {
    match P::MULTI_TEST {
        true => input.int("the number of tests", 1..=i32::MAX as usize),
        false => Ok(1),
    }
}

/// The start of an input with this many tests.
pub(crate) fn header<P: Problem>(count: usize) -> Writer {
    let mut output = Writer::default();
    if P::MULTI_TEST {
        output.int(count).newline();
    }
    output
}

pub(crate) fn write<P: Problem>(secrets: &[P::Secret]) -> Writer {
    let mut output = header::<P>(secrets.len());
    for secret in secrets {
        output.write(secret).newline();
    }
    output
}

/// The line and column of an offset, both from 1.
fn place(text: &[u8], offset: usize) -> (usize, usize) {
    let lines = text[..offset].split(|&byte| byte == b'\n');
    let (index, last) = lines.enumerate().last().unwrap_or_default();
    (index + 1, last.len() + 1)
}
