//! An oracle that keeps changing the password, so that each reply tells as little as it can.
//!
//! It always holds one password that fits every reply so far. Given a query, it takes a random walk
//! from there, by small edits that still fit, and notes what each password on the way would reply.
//! It gives the reply nearest their mean, which is one that leaves many passwords open, and moves
//! to a password that gives it. The walk is seeded by the input, so a match can be repeated.

mod edit;
mod history;

use fastrand::Rng;
use querent_core::prelude::*;
use querent_core::text::quote;

use self::edit::Edit;
use self::history::History;
use crate::honest::Honest;
use crate::rules::{Lcs, Password};
use crate::subsequence::Pattern;

/// The edits tried for one query.
const WALK_STEPS: usize = 300;
/// A walk also ends after looking at this many letters of old queries, so a long match stays quick.
const WALK_WORK: usize = 150_000;
/// Of every four edits, this many are to the query's least familiar letters.
const FOCUS: usize = 3;
/// A letter is counted this much above its mean. The letters counted first, which a solver handles
/// most often, then end up the commonest.
const COUNT_FACTOR: f64 = 1.3;

pub struct Adversary {
    password: Password,
    /// Other passwords that are known to fit.
    rivals: Vec<Word>,
    history: History,
    rng: Rng,
}

impl Adversary {
    pub fn new(password: Password) -> Self {
        let mix = |seed: u64, &letter: &u8| seed.wrapping_mul(31).wrapping_add(letter.into());
        let rng = Rng::with_seed(password.word.iter().fold(0, mix));
        Self { password, rivals: Vec::new(), history: History::default(), rng }
    }

    /// Passwords that fit, each with the number of steps that the walk stayed on it.
    fn walk(&mut self, guess: &[u8]) -> Vec<(Word, usize)> {
        let Password { size, word } = &self.password;
        let (mut here, mut stay) = (word.clone(), 1);
        let mut visits = Vec::new();
        let unfamiliar = self.history.least_familiar(guess);
        let mut work = 0;
        for _ in 0..WALK_STEPS {
            let letters = if self.rng.usize(..4) < FOCUS { &unfamiliar } else { guess };
            let letter = letters[self.rng.usize(..letters.len())];
            let edit = Edit::random(letter, &here, *size, &mut self.rng);
            if let Some(next) = self.history.try_edit(&here, edit, &mut work) {
                visits.push((std::mem::replace(&mut here, next), std::mem::take(&mut stay)));
            }
            stay += 1;
            if work > WALK_WORK {
                break;
            }
        }
        visits.push((here, stay));
        visits
    }

    /// Another password that fits: one met earlier, or one that is a single edit away.
    fn rival(&mut self) -> Option<Word> {
        let Password { size, word } = &self.password;
        let remembered = self.rivals.iter().find(|&rival| rival != word).cloned();
        let nearby = |edit| self.history.try_edit(word, edit, &mut 0);
        remembered.or_else(|| Edit::all(*size).find_map(nearby))
    }
}

/// The reply to come closest to, given the walk's replies and how long it stayed on each.
fn aim(guess: &[u8], replies: &[(usize, usize)]) -> f64 {
    let steps: usize = replies.iter().map(|(_, stay)| stay).sum();
    let total: usize = replies.iter().map(|(reply, stay)| reply * stay).sum();
    let counts_a_letter = guess.iter().all(|&letter| letter == guess[0]);
    total as f64 / steps as f64 * if counts_a_letter { COUNT_FACTOR } else { 1.0 }
}

impl Oracle<Lcs> for Adversary {
    fn reply(&mut self, guess: &Word) -> Result<Turn<usize>, Fault> {
        self.password.size.check_guess(guess)?;
        let pattern = Pattern::new(guess);
        let visits = self.walk(guess);
        let replies: Vec<_> =
            visits.iter().map(|(word, stay)| (pattern.lcs(word), *stay)).collect();
        let aim = aim(guess, &replies);
        let miss = |at: &usize| (replies[*at].0 as f64 - aim).abs();
        let nearest = (0..visits.len()).min_by(|a, b| miss(a).total_cmp(&miss(b))).unwrap_or(0);
        let (reply, _) = replies[nearest];
        self.password.word.clone_from(&visits[nearest].0);

        self.rivals.extend(visits.into_iter().map(|(word, _)| word));
        self.rivals.retain(|rival| pattern.lcs(rival) == reply);
        self.rivals.drain(..self.rivals.len().saturating_sub(WALK_STEPS));
        self.history.record(guess, reply);
        Ok(Turn::Reply(reply))
    }

    fn check(&mut self, answer: &Word) -> Result<Score, Fault> {
        Honest::new(self.password.clone()).check(answer)?;
        let Some(rival) = self.rival() else { return Ok(1.0) };
        self.password.word = rival;
        let rival = quote(&self.password.word);
        Err(Fault::new(format!("the answer is a guess: {rival} fits every reply too")))
    }

    fn secret(&self) -> Option<Password> {
        Some(self.password.clone())
    }
}
