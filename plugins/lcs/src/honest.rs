//! The oracle of the statement: the password is fixed in advance.

use querent_core::prelude::*;
use querent_core::text::quote;

use crate::rules::{Lcs, Password};
use crate::subsequence::Pattern;

pub struct Honest {
    password: Password,
    pattern: Pattern,
}

impl Honest {
    pub fn new(password: Password) -> Self {
        Self { pattern: Pattern::new(&password.word), password }
    }
}

impl Oracle<Lcs> for Honest {
    fn reply(&mut self, guess: &Word) -> Result<Turn<usize>, Fault> {
        self.password.size.check_guess(guess)?;
        Ok(Turn::Reply(self.pattern.lcs(guess)))
    }

    fn check(&mut self, answer: &Word) -> Result<Score, Fault> {
        let Password { size, word } = &self.password;
        size.check_password(answer)?;
        match word.iter().zip(answer.iter()).position(|(right, given)| right != given) {
            None => Ok(1.0),
            Some(index) => Err(Fault::new(format!(
                "letter {} differs from the password {}",
                index + 1,
                quote(word)
            ))),
        }
    }
}
