//! Random words that fit the replies so far, to try queries on.
//!
//! Pick a leaf by its number of interleavings, finish it at random, and keep the word if it meets
//! the pending clues. When too few do, the nearest misses make up the number: they are wrong, but
//! they resemble the truth well enough to choose a query by.

use fastrand::Rng;

use super::Frontier;
use super::urn::Urn;
use crate::entropy::Bench;
use crate::entropy::budget::Work;
use crate::entropy::draft::{self, interleavings};
use crate::entropy::kernel::batch::Batch;
use crate::entropy::kernel::bits::LANES;
use crate::letters::Letters;

/// The batches of words that are tried for one query, and the most if none has fitted.
const USUAL_BATCHES: usize = 12;
const MOST_BATCHES: usize = 24;
/// Near misses are kept up to this number of samples.
const FEWEST_SAMPLES: usize = 384;

pub struct Sample {
    pub word: Vec<u8>,
    /// The letters of each side that its leaf left open.
    pub rests: [usize; 2],
    /// How far its replies are from the true ones, in all.
    miss: u16,
}

impl Sample {
    pub fn fits(&self) -> bool {
        self.miss == 0
    }
}

/// From 1 to [`LANES`] words, the best fits first.
pub fn words(frontier: &Frontier, bench: &mut Bench) -> Vec<Sample> {
    if let Some(group) = frontier.candidates(LANES) {
        let exact = |word: &[u8]| Sample { word: word.to_vec(), rests: [0; 2], miss: 0 };
        return group.words().map(exact).collect();
    }
    let urn = Urn::new(frontier, interleavings);
    let mut samples: Vec<Sample> = Vec::new();
    for batches in 1..=MOST_BATCHES {
        let to_beat = samples.get(FEWEST_SAMPLES - 1).map_or(u16::MAX, |last| last.miss.max(1));
        samples.extend(try_batch(frontier, &urn, to_beat, bench));
        samples.sort_by_key(|sample| sample.miss);
        let fitting = samples.partition_point(Sample::fits);
        samples.truncate(fitting.clamp(FEWEST_SAMPLES, LANES));
        if fitting >= FEWEST_SAMPLES || (fitting > 0 && batches >= USUAL_BATCHES) {
            break;
        }
    }
    samples
}

/// The drafts of [`LANES`] leaves, all equally likely.
pub fn leaves(frontier: &Frontier, rng: &mut Rng) -> Vec<Sample> {
    let urn = Urn::new(frontier, |_| 1.0);
    let leaves = urn.spread(rng.f64()).map(|lot| {
        let mut word = Vec::new();
        urn.write_leaf(lot, &mut word, rng);
        Sample { word, rests: lot.route.open(), miss: 0 }
    });
    leaves.collect()
}

/// Tries a batch of words, and returns those that miss by less than `to_beat`, in random order.
fn try_batch(frontier: &Frontier, urn: &Urn, to_beat: u16, bench: &mut Bench) -> Vec<Sample> {
    let length = frontier.length;
    let mut words = Vec::with_capacity(LANES * length);
    let mut rests = Vec::with_capacity(LANES);
    for lot in urn.spread(bench.rng.f64()) {
        urn.write_leaf(lot, &mut words, &mut bench.rng);
        draft::finish_at_random(&mut words, lot.route.left(), &mut bench.rng);
        rests.push(lot.route.open());
    }
    bench.budget.spend(Work::Letter, words.len());

    let batch = Batch::new(bench.level, length, &words, Letters::of(&words[..length]));
    let mut misses = [0u16; LANES];
    for clue in frontier.pending_clues() {
        for (miss, reply) in misses.iter_mut().zip(batch.replies(&clue.query)) {
            *miss += u16::from(reply.abs_diff(clue.reply as u8));
        }
        bench.budget.spend(Work::Cell, length * clue.query.len());
    }

    let mut samples: Vec<_> = (words.chunks(length).zip(rests).zip(misses))
        .filter(|&(_, miss)| miss < to_beat)
        .map(|((word, rests), miss)| Sample { word: word.to_vec(), rests, miss })
        .collect();
    bench.rng.shuffle(&mut samples);
    samples
}
