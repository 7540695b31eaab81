//! The messages, and what makes a key or a number valid.

use querent_core::prelude::*;
use querent_core::text::quote;

use crate::bijection::{self, Bijection};

pub const MAX_TESTS: usize = 10_000;
/// Over all the tests of an input.
pub const MAX_DIGITS: usize = 1_000_000;

pub struct Ternary;

/// One test: n, then the bijections from the least significant digit's up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key(pub Vec<Bijection>);

/// A key without its length, which the solver was told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer(pub Vec<Bijection>);

impl Problem for Ternary {
    type Secret = Key;
    type Public = usize;
    /// Numbers are written with their most significant digit first.
    type Query = (Word, Word);
    type Reply = Word;
    type Answer = Answer;

    const MULTI_TEST: bool = true;

    fn open(Key(key): &Key) -> Result<usize, Fault> {
        check_size(key.len())?;
        Ok(key.len())
    }

    fn check_tests(keys: &[Key]) -> Result<(), Fault> {
        let (tests, digits) = (keys.len(), keys.iter().map(|key| key.0.len()).sum::<usize>());
        ensure!(tests <= MAX_TESTS, "T must be at most {MAX_TESTS}, not {tests}");
        ensure!(digits <= MAX_DIGITS, "the sum of n must be at most {MAX_DIGITS}, not {digits}");
        Ok(())
    }

    fn longest_word(&n: &usize) -> usize {
        n
    }
}

pub fn check_size(n: usize) -> Result<(), Fault> {
    ensure!((1..=MAX_DIGITS).contains(&n), "n must be from 1 to {MAX_DIGITS}, not {n}");
    Ok(())
}

/// Checks that `number` is `length` ternary digits.
pub fn check_number(what: &str, number: &[u8], length: usize) -> Result<(), Fault> {
    let value = |digit: &u8| digit.wrapping_sub(b'0');
    // With no early exit, the compiler checks a vector of digits at a time.
    if number.iter().map(value).fold(0, u8::max) > 2 {
        let valid = number.iter().take_while(|digit| value(digit) <= 2).count();
        let (place, found) = (valid + 1, quote([number[valid]]));
        return Err(Fault::new(format!("character {place} of {what} is {found}, not 0, 1 or 2")));
    }
    ensure!(number.len() == length, "{what} must have length {length}, not {}", number.len());
    Ok(())
}

impl Wire for Key {
    fn read(input: &mut Reader, _: &()) -> Result<Self, Fault> {
        let n = input.int("n", 1..=MAX_DIGITS)?;
        bijection::read_list(input, n).map(Self)
    }

    fn write(&self, output: &mut Writer) {
        bijection::write_list(output.int(self.0.len()).newline(), &self.0);
    }
}

impl Wire<usize> for Answer {
    fn read(input: &mut Reader, &n: &usize) -> Result<Self, Fault> {
        bijection::read_list(input, n).map(Self)
    }

    fn write(&self, output: &mut Writer) {
        bijection::write_list(output, &self.0);
    }
}
