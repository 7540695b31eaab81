//! What the next query should achieve, put as a goal for the annealer.

mod anneal;
mod challenge;
mod panel;
mod window;

use fastrand::Rng;
use querent_core::prelude::*;

use self::anneal::Goal;
pub use self::challenge::challenge;
use self::panel::{BLANK, Words};
use self::window::Window;
use super::Bench;
use super::draft::B;
use super::frontier::sample::Sample;
use super::group::Group;
use crate::letters::slot;
use crate::subsequence::Pattern;

/// A merge sweeps while its frontier stands for more words than this.
pub const SWEEP_ABOVE: f64 = 3e8;
/// The price of a letter, in thousandths of a bit.
const LETTER_PRICE: u16 = 2;
/// In a sweep, each letter of B loosens the upper bound, and so keeps dead leaves alive.
const SWEPT_B_PRICE: u16 = 16;
const SEED_SAMPLES: usize = 16;
const SEED_SHIFTS: [i32; 7] = [0, -2, 2, -4, 4, -99, 99];

/// The query whose reply tells the most. The frontier stands for `total` words.
pub fn informative(groups: &[Group; 2], samples: &[Sample], total: f64, bench: &mut Bench) -> Word {
    let window = if total > SWEEP_ABOVE { Window::sweep } else { Window::whole }(groups, samples);
    let mut letters = Vec::new();
    samples.iter().for_each(|sample| window.cut(&sample.word, window.quotas, &mut letters));
    let words = Words { width: window.width(), alphabet: window.alphabet, letters, ceilings: None };
    let query = search(&window, words, samples, bench);

    let pattern = Pattern::new(&query);
    let first_reply = pattern.lcs(&samples[0].word);
    let splits = samples.iter().any(|sample| pattern.lcs(&sample.word) != first_reply);
    // A sample tells itself from all other words, so there is always some progress.
    if splits { query } else { Word(samples[0].word.clone()) }
}

/// A query whose reply the leaves settle, whatever follows them.
///
/// Where the password is far from random, as in a long run, no random ending fits the replies, and
/// informative queries only pile up clues that rule nothing out. This one splits the leaves by their
/// lower bounds, and keeps the upper bounds close to those.
pub fn decisive(groups: &[Group; 2], leaves: &[Sample], bench: &mut Bench) -> Word {
    let window = Window::sweep(groups, leaves);
    let (mut letters, mut ceilings) = (Vec::new(), Vec::new());
    for leaf in leaves {
        window.cut(&leaf.word, window.settled_quotas(leaf), &mut letters);
        window.cut(&window.with_b_first(leaf), window.quotas, &mut ceilings);
    }
    let words = Words {
        width: window.width(),
        alphabet: window.alphabet,
        letters,
        ceilings: Some(ceilings),
    };
    search(&window, words, leaves, bench)
}

fn search(window: &Window, words: Words, samples: &[Sample], bench: &mut Bench) -> Word {
    let b_price = if window.is_sweep { SWEPT_B_PRICE } else { LETTER_PRICE };
    let goal = Goal {
        words,
        prices: window.sides.map(|side| if side == B { b_price } else { LETTER_PRICE }),
        longest: (window.width() * 3 / 2 + 4).min(bench.size.length - window.fixed_letters()),
    };
    let seeds = seeds(window, samples, &mut bench.rng);
    let query = window.query(&anneal::search(&goal, seeds, bench));
    if query.is_empty() { Word(samples[0].word.clone()) } else { query }
}

/// Where annealing may start: a few samples, with B's letters pushed early or late. The reply to
/// such a word measures how far the password leans the same way.
fn seeds(window: &Window, samples: &[Sample], rng: &mut Rng) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for _ in 0..SEED_SAMPLES.min(samples.len()) {
        let sample = &samples[rng.usize(..samples.len())];
        let mut word = Vec::new();
        let quotas = if window.is_sweep { window.settled_quotas(sample) } else { window.quotas };
        window.cut(&sample.word, quotas, &mut word);
        word.retain(|&letter| letter != BLANK);
        seeds.extend(SEED_SHIFTS.map(|shift| {
            let mut placed: Vec<_> = (0..).zip(&word).collect();
            placed.sort_by_key(|&(at, &letter)| match window.sides[slot(letter)] {
                B => 2 * (at + shift) + 1,
                _ => 2 * at,
            });
            placed.into_iter().map(|(_, &letter)| letter).collect()
        }));
    }
    seeds
}
