//! Simulated annealing for the query whose reply is hardest to predict.
//!
//! Scoring an edit means reading the query from there to its end. So each pass edits only the
//! second half, from left to right, and then the query and the words are all turned around.

use fastrand::Rng;

use super::panel::{BLANK, Panel, Words};
use crate::entropy::Bench;
use crate::entropy::budget::Work;
use crate::letters::{SLOTS, slot};

/// Passes each way. A narrow window has little to find.
const PASSES: usize = 13;
const NARROW_PASSES: usize = 6;
const NARROW: usize = 26;
const EDITS_PER_LETTER: usize = 4;
/// The most bits that an edit may lose, at the start.
const TEMPERATURE: f32 = 0.016;

/// Maximise a query's worth on the words, less the prices of its letters.
pub struct Goal {
    pub words: Words,
    /// In thousandths of a bit.
    pub prices: [u16; SLOTS],
    pub longest: usize,
}

#[derive(Clone)]
struct Scored {
    query: Vec<u8>,
    worth: f32,
    score: f32,
}

pub fn search(goal: &Goal, seeds: Vec<Vec<u8>>, bench: &mut Bench) -> Vec<u8> {
    let reversed = goal.words.reversed();
    let [mut forward, mut backward] = [&goal.words, &reversed].map(|words| Direction {
        goal,
        words,
        panel: Panel::new(bench.level, words),
    });

    let mut current = Scored { query: Vec::new(), worth: f32::MIN, score: f32::MIN };
    for mut seed in seeds {
        seed.truncate(goal.longest);
        forward.consider(&mut seed, 0, &mut current, 0.0);
    }

    let mut best = current.clone();
    let passes = if goal.words.width <= NARROW { NARROW_PASSES } else { PASSES };
    for pass in 1..=passes {
        if best.worth > forward.panel.most() - 1e-3 {
            break;
        }
        let temperature = TEMPERATURE * (1.0 - pass as f32 / passes as f32);
        for direction in [&mut forward, &mut backward] {
            direction.pass(&mut current, &mut best, temperature, &mut bench.rng);
            current.query.reverse();
            best.query.reverse();
        }
    }
    bench.budget.spend(Work::Cell, forward.panel.cells() + backward.panel.cells());
    best.query
}

/// The goal, read forwards or backwards.
struct Direction<'a> {
    goal: &'a Goal,
    words: &'a Words,
    panel: Panel,
}

impl Direction<'_> {
    fn pass(&mut self, current: &mut Scored, best: &mut Scored, temperature: f32, rng: &mut Rng) {
        // Starting a little early lets letters cross the middle.
        let mut at = (current.query.len() / 2).saturating_sub(2);
        self.panel.rewind();
        self.panel.read(&current.query[..at]);
        let mut edited = Vec::new();
        while at <= current.query.len() {
            for _ in 0..EDITS_PER_LETTER {
                edited.clone_from(&current.query);
                self.edit(&mut edited, at, rng);
                if edited != current.query {
                    self.consider(&mut edited, at, current, temperature * rng.f32());
                }
                if current.score > best.score {
                    *best = current.clone();
                }
            }
            self.panel.read(current.query.get(at..=at).unwrap_or_default());
            at += 1;
        }
    }

    /// Swaps a query with the current one unless it scores more than `tolerance` lower. The panel
    /// must have read its first `at` letters.
    fn consider(&mut self, query: &mut Vec<u8>, at: usize, current: &mut Scored, tolerance: f32) {
        let price: u16 = query.iter().map(|&letter| self.goal.prices[slot(letter)]).sum();
        let worth = self.panel.worth(&query[at..]);
        let score = worth - f32::from(price) / 1000.0;
        if score >= current.score - tolerance {
            std::mem::swap(&mut current.query, query);
            (current.worth, current.score) = (worth, score);
        }
    }

    /// Makes a random change, or none, that leaves the first `at` letters alone.
    fn edit(&self, query: &mut Vec<u8>, at: usize, rng: &mut Rng) {
        let rest = query.len() - at;
        match rng.u8(..16) {
            0..3 if rest > 0 => drop(query.remove(at)),
            3..7 => {
                let Some(letter) = self.letter_near(at, query.len(), rng) else { return };
                query.insert(at, letter);
                if query.len() > self.goal.longest {
                    query.remove(rng.usize(at..query.len()));
                }
            }
            7 if rest > 0 => {
                query[at] = self.letter_near(at, query.len(), rng).unwrap_or(query[at])
            }
            8..11 if rest > 1 => query[at..][..rng.usize(2..=rest.min(8))].rotate_left(1),
            11..14 if rest > 1 => query[at..][..rng.usize(2..=rest.min(8))].rotate_right(1),
            14.. if rest > 2 => {
                let block = rng.usize(3..=rest.min(12));
                query[at..][..block].rotate_left(rng.usize(1..block));
            }
            _ => {}
        }
    }

    /// A letter that some word has about as far along as `at` is in a query of this length.
    fn letter_near(&self, at: usize, length: usize, rng: &mut Rng) -> Option<u8> {
        let Words { width, letters, .. } = self.words;
        let near = (at * width / (length + 1) + rng.usize(..13)).saturating_sub(6);
        let letter = letters[rng.usize(..self.words.count()) * width + near.min(width - 1)];
        (letter != BLANK).then_some(letter)
    }
}
