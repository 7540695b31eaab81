//! The oracle of the statement: a fixed password, and a bit-parallel LCS.
//!
//! One row of the textbook LCS table fits in a `u128`, whose bit i is 0 where the row steps up at
//! the password's letter i. Each letter of the guess then costs one addition and a few masks.

use querent_core::prelude::*;
use querent_core::text::quote;

use crate::rules::{Lcs, Password};

pub struct Honest {
    password: Password,
    /// The positions of each letter in the password, indexed by its low five bits.
    places: [u128; 32],
}

impl Honest {
    pub fn new(password: Password) -> Self {
        let mut places = [0; 32];
        for (position, letter) in password.word.iter().enumerate() {
            places[usize::from(letter % 32)] |= 1 << position;
        }
        Self { password, places }
    }

    fn lcs(&self, guess: &[u8]) -> usize {
        let row = guess.iter().fold(u128::MAX, |row, letter| {
            let places = self.places[usize::from(letter % 32)];
            row.wrapping_add(row & places) | (row & !places)
        });
        row.count_zeros() as usize
    }
}

impl Oracle<Lcs> for Honest {
    fn reply(&mut self, guess: &Word) -> Result<Turn<usize>, Fault> {
        self.password.size.check_guess(guess)?;
        Ok(Turn::Reply(self.lcs(guess)))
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
