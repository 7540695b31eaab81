//! The messages, and what makes a word valid.

use querent_core::prelude::*;
use querent_core::text::quote;

pub const MAX_LENGTH: usize = 100;
pub const MAX_LETTERS: usize = 26;
/// The most queries that still earn the full score.
const FULL_SCORE_QUERIES: f64 = 666.0;

pub struct Lcs;

/// What the solver is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    /// N, the password's length.
    pub length: usize,
    /// K, the number of letters that it may use.
    pub letters: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Password {
    pub size: Size,
    pub word: Word,
}

impl Problem for Lcs {
    type Secret = Password;
    type Public = Size;
    type Query = Word;
    type Reply = usize;
    type Answer = Word;

    fn open(password: &Password) -> Result<Size, Fault> {
        password.size.check_password(&password.word)?;
        Ok(password.size)
    }

    fn score(_: &Size, queries: u64) -> Score {
        (FULL_SCORE_QUERIES / queries as f64).min(1.0)
    }

    fn longest_word(size: &Size) -> usize {
        size.length
    }
}

impl Size {
    /// The letters that may be used, in order.
    pub fn alphabet(self) -> std::ops::Range<u8> {
        b'a'..b'a' + self.letters as u8
    }

    #[inline]
    pub fn check_guess(self, guess: &[u8]) -> Result<(), Fault> {
        let (n, length) = (self.length, guess.len());
        ensure!((1..=n).contains(&length), "a guess must have 1 to N={n} letters, not {length}");
        self.check_letters(guess)
    }

    pub fn check_password(self, word: &[u8]) -> Result<(), Fault> {
        let (n, length) = (self.length, word.len());
        ensure!(length == n, "the password must have N={n} letters, not {length}");
        self.check_letters(word)
    }

    #[inline]
    fn check_letters(self, word: &[u8]) -> Result<(), Fault> {
        let index = |letter: &u8| letter.wrapping_sub(b'a');
        // With no early exit, the compiler checks a vector of letters at a time.
        if usize::from(word.iter().map(index).fold(0, u8::max)) < self.letters {
            return Ok(());
        }
        let valid = word.iter().take_while(|letter| self.alphabet().contains(letter)).count();
        Err(Fault::new(format!(
            "letter {} is {}, but K={} allows only a to {}",
            valid + 1,
            quote([word[valid]]),
            self.letters,
            char::from(self.alphabet().end - 1),
        )))
    }
}

impl Wire for Size {
    fn read(input: &mut Reader, _: &()) -> Result<Self, Fault> {
        Ok(Self {
            length: input.int("N", 1..=MAX_LENGTH)?,
            letters: input.int("K", 1..=MAX_LETTERS)?,
        })
    }

    fn write(&self, output: &mut Writer) {
        output.int(self.length).int(self.letters);
    }
}

impl Wire for Password {
    fn read(input: &mut Reader, _: &()) -> Result<Self, Fault> {
        let size: Size = input.read()?;
        let word = input.word("the password")?;
        // Checked here too, so that the error points at this token.
        size.check_password(word)?;
        let word = Word(word.to_vec());
        Ok(Self { size, word })
    }

    fn write(&self, output: &mut Writer) {
        output.write(&self.size).newline().token(&self.word);
    }
}
