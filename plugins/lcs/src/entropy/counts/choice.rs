//! Which letters to weigh next: a beam search for the set whose total varies most.

use fastrand::Rng;

use super::tallies::{Tallies, Tally};
use crate::entropy::information::Entropy;
use crate::rules::MAX_LENGTH;

const LIKELY_TALLIES: usize = 512;
const LARGEST_SET: usize = 4;
const BEAM: usize = 6;
/// Each fresh letter in a set multiplies the tallies. There should be about this many at most.
const MOST_TALLIES: usize = 4000;
/// Below 1, this gives uneven counts more weight than they have in a random password.
const PRIOR_POWER: f64 = 0.6;
/// The bits lost when a total reaches the cycle's number of rounds.
const OVERFLOW_PRICE: f32 = 8.0;

/// One letter's count in each of some likely passwords.
type Counts = [u8; LIKELY_TALLIES];

/// `None` if no set seems to tell anything.
pub fn best_set(tallies: &Tallies, rng: &mut Rng) -> Option<Vec<usize>> {
    let counts = likely_counts(tallies, rng);
    let entropy = Entropy::new(LIKELY_TALLIES);
    let worth = |set: &[usize]| worth(set, tallies.size.length / set.len(), &counts, &entropy);

    let doubtful: Vec<_> = (0..tallies.fresh.start).filter(|&at| !tallies.is_certain(at)).collect();
    let affordable = |growth: &&usize| tallies.list.len() * **growth < MOST_TALLIES;
    let most_fresh = 1 + [8, 80, 800].iter().filter(affordable).count();
    let most_fresh = most_fresh.min(tallies.fresh.len().saturating_sub(1));
    let one_larger = |set: &Vec<usize>| -> Vec<Vec<usize>> {
        let fresh = tallies.fresh_in(set);
        let next_fresh = (fresh < most_fresh).then_some(tallies.fresh.start + fresh);
        let extras = doubtful.iter().copied().chain(next_fresh).filter(|at| !set.contains(at));
        extras.map(|extra| [set.as_slice(), &[extra]].concat()).collect()
    };

    let (mut best, mut best_worth) = (None, 0.0);
    let mut beam = vec![Vec::new()];
    for _ in 0..LARGEST_SET.min(tallies.size.length) {
        let mut sets: Vec<_> = beam.iter().flat_map(one_larger).collect();
        sets.iter_mut().for_each(|set| set.sort_unstable());
        sets.sort_unstable();
        sets.dedup();
        let mut ranked: Vec<_> = sets.into_iter().map(|set| (worth(&set), set)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        if let Some((worth, set)) = ranked.first().filter(|(worth, _)| *worth > best_worth) {
            (best, best_worth) = (Some(set.clone()), *worth);
        }
        beam = ranked.into_iter().take(BEAM).map(|(_, set)| set).collect();
    }
    best
}

fn worth(set: &[usize], rounds: usize, counts: &[Counts], entropy: &Entropy) -> f32 {
    let mut totals = [0u8; LIKELY_TALLIES];
    for &letter in set {
        totals.iter_mut().zip(counts[letter]).for_each(|(total, count)| *total += count);
    }
    let mut replies = vec![0; rounds + 1];
    totals.iter().for_each(|&total| replies[rounds.min(total.into())] += 1);
    let overflows = if set.len() > 1 { replies[rounds] } else { 0 };
    entropy.of(&replies) - OVERFLOW_PRICE * f32::from(overflows) / LIKELY_TALLIES as f32
}

/// Picks tallies by the number of passwords that have them, and deals out their rests at random.
fn likely_counts(tallies: &Tallies, rng: &mut Rng) -> Vec<Counts> {
    let ln_factorials: Vec<_> = (0..=MAX_LENGTH).map(|n| libm::lgamma(n as f64 + 1.0)).collect();
    let ln_fresh = libm::log(tallies.fresh.len().max(1) as f64);
    let mut total = 0.0;
    let add_weight = |Tally { counts, rest }: &Tally| {
        let repeats = counts.iter().chain([rest]).map(|&count| ln_factorials[usize::from(count)]);
        total += libm::exp(PRIOR_POWER * (f64::from(*rest) * ln_fresh - repeats.sum::<f64>()));
        total
    };
    let running_totals: Vec<f64> = tallies.list.iter().map(add_weight).collect();

    let mut counts = vec![[0; LIKELY_TALLIES]; tallies.size.letters];
    for pick in 0..LIKELY_TALLIES {
        let target = (pick as f64 + 0.5) / LIKELY_TALLIES as f64 * total;
        let tally = &tallies.list[running_totals.partition_point(|&total| total < target)];
        for (counts, count) in counts.iter_mut().zip(tally.counts) {
            counts[pick] = count;
        }
        for _ in 0..tally.rest {
            counts[rng.usize(tallies.fresh.clone())][pick] += 1;
        }
    }
    counts
}
