//! The replies that the adversary has given, and must stand by.

use querent_core::prelude::*;

use super::edit::Edit;
use crate::letters::{Letters, SLOTS, slot};
use crate::subsequence::Pattern;

#[derive(Default)]
pub struct History {
    exchanges: Vec<Exchange>,
    /// For each letter, the exchanges whose query held it.
    mentions: [Vec<usize>; SLOTS],
}

struct Exchange {
    guess: Word,
    letters: Letters,
    reply: usize,
}

impl History {
    pub fn record(&mut self, guess: &Word, reply: usize) {
        let letters = Letters::of(guess);
        for letter in letters.iter() {
            self.mentions[slot(letter)].push(self.exchanges.len());
        }
        self.exchanges.push(Exchange { guess: guess.clone(), letters, reply });
    }

    /// The letters of a guess that have been asked about least, and so are freest to move.
    pub fn least_familiar(&self, guess: &[u8]) -> Vec<u8> {
        let mentions = |letter: &u8| self.mentions[slot(*letter)].len();
        let fewest = guess.iter().map(mentions).min();
        guess.iter().copied().filter(|letter| Some(mentions(letter)) == fewest).collect()
    }

    /// Edits a word that fits every reply, and returns the result if it is new and fits too.
    /// Adds the letters and replies looked at to `work`.
    pub fn try_edit(&self, word: &Word, edit: Edit, work: &mut usize) -> Option<Word> {
        let edited = Some(edit.apply(word)).filter(|edited| edited != word)?;
        let pattern = Pattern::new(&edited);
        let (touched, passed) = edit.reach(word);
        // The likeliest to object are a letter's first query, often its count, and its latest.
        let suspects = |letter: u8| {
            let mentions = &self.mentions[slot(letter)];
            mentions.iter().take(1).chain(mentions.iter().skip(1).rev())
        };
        for &index in touched.iter().flat_map(suspects) {
            let Exchange { guess, letters, reply } = &self.exchanges[index];
            *work += 1;
            if letters.meets(passed) {
                *work += guess.len();
                if pattern.lcs(guess) != *reply {
                    return None;
                }
            }
        }
        Some(edited)
    }
}
