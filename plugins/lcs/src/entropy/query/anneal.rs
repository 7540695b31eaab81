//! Simulated annealing for the query whose reply is hardest to predict.
//!
//! A pass goes through the query from left to right. In the place of each letter, and between each
//! two, it weighs every letter and none, and takes the best after adding some noise. Where a query
//! ends up depends much on its seed, so several seeds get a pass, and the best of them goes on.

use fastrand::Rng;

use super::panel::{BLANK, Panel, Words};
use crate::entropy::Bench;
use crate::entropy::budget::Work;
use crate::letters::{SLOTS, slot};

/// For each round, the queries that take part and the most bits of noise. Twice the passes, from twice
/// the seeds, would save about half a query a match and take a third more time.
const ROUNDS: [(usize, f32); 6] =
    [(8, 0.002), (5, 0.01), (3, 0.002), (2, 0.01), (2, 0.002), (1, 0.0)];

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

/// There must be at least one seed.
pub fn search(goal: &Goal, seeds: Vec<Vec<u8>>, bench: &mut Bench) -> Vec<u8> {
    let annealer = Annealer::new(goal, bench);
    let mut field: Vec<_> = seeds.into_iter().map(|seed| annealer.score(seed)).collect();
    let rank = |field: &mut Vec<Scored>| {
        field.sort_by(|a, b| b.score.total_cmp(&a.score));
        field.dedup_by(|a, b| a.query == b.query);
    };
    bench.budget.spend(Work::Cell, field.len() * goal.words.width * goal.words.width);
    rank(&mut field);
    let mut best = field[0].clone();
    for (entrants, noise) in ROUNDS {
        if best.worth > annealer.panel.most() - 1e-3 {
            break;
        }
        field.truncate(entrants);
        for entrant in &mut field {
            let trials = 2 * entrant.query.len() * annealer.choices.len();
            bench.budget.spend(Work::Trial, trials);
            *entrant = annealer.score(annealer.pass(&entrant.query, noise, &mut bench.rng));
        }
        rank(&mut field);
        if field[0].score > best.score {
            best = field[0].clone();
        }
    }
    best.query
}

struct Annealer<'a> {
    goal: &'a Goal,
    panel: Panel,
    /// What a gap may hold: a blank, or a letter that some word has.
    choices: Vec<u8>,
}

impl<'a> Annealer<'a> {
    fn new(goal: &'a Goal, bench: &Bench) -> Self {
        let in_words = |letter: &u8| goal.words.letters.contains(letter);
        let letters = goal.words.alphabet.iter().filter(in_words);
        let choices = [BLANK].into_iter().chain(letters).collect();
        Self { goal, panel: Panel::new(bench.level, &goal.words), choices }
    }

    fn price(&self, letter: u8) -> f32 {
        if letter == BLANK { 0.0 } else { f32::from(self.goal.prices[slot(letter)]) * 1e-3 }
    }

    fn score(&self, mut query: Vec<u8>) -> Scored {
        query.truncate(self.goal.longest);
        let worth = self.panel.worth(&query);
        let price: f32 = query.iter().map(|&letter| self.price(letter)).sum();
        Scored { query, worth, score: worth - price }
    }

    fn pass(&self, query: &[u8], noise: f32, rng: &mut Rng) -> Vec<u8> {
        let mut editor = self.panel.edit(query);
        let (mut edited, mut worths) = (Vec::new(), [0.0; SLOTS]);
        let mut was_filled = true;
        // Even steps are between letters, and odd steps are at them.
        for step in 0..=2 * query.len() {
            let old = if step % 2 == 1 { query[step / 2] } else { BLANK };
            let ending = query.len() - step.div_ceil(2);
            if old == BLANK && (!was_filled || edited.len() + ending == self.goal.longest) {
                continue;
            }
            editor.open(ending, old);
            editor.worths(&self.choices, &mut worths);
            let new = self.choose(&worths, noise, rng);
            was_filled = new != BLANK;
            if was_filled {
                editor.fill(new);
                edited.push(new);
            }
        }
        edited
    }

    fn choose(&self, worths: &[f32], noise: f32, rng: &mut Rng) -> u8 {
        // A blank gets the most noise, or the luckiest of many useless letters would always win.
        let mut best = (worths[0] + noise, BLANK);
        for (&letter, worth) in self.choices.iter().zip(worths).skip(1) {
            let score = worth - self.price(letter) + noise * rng.f32();
            if score > best.0 {
                best = (score, letter);
            }
        }
        best.1
    }
}
