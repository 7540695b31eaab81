//! How often each letter occurs, in fewer queries than there are letters.
//!
//! Repeat a few letters in a cycle, for R rounds. Any R of their copies in the password can be
//! matched, one a round, so a reply below R is exactly their total count. That makes this a coin
//! weighing puzzle: keep every tally that fits, and weigh the set whose total is least certain.
//!
//! At most K sets are weighed, and no letter is counted alone twice: 2K queries at worst.

mod choice;
mod tallies;

use querent_core::prelude::*;

use self::tallies::Tallies;
use super::Bench;
use crate::rules::Lcs;

/// All the copies of each letter that occurs.
pub fn find(judge: &mut Judge<Lcs>, bench: &mut Bench) -> Result<Vec<Word>, Stop> {
    let size = bench.size;
    let rounds = |set: &[usize]| size.length / set.len();
    let mut weigh = |set: &[usize]| {
        let cycle: Vec<u8> = set.iter().map(|&letter| b'a' + letter as u8).collect();
        bench.budget.spend_query();
        judge.ask(Word(cycle.repeat(rounds(set))))
    };
    let mut tallies = Tallies::new(size);
    let mut weighings = 0..size.letters;
    while let Some(doubtful) = (0..size.letters).find(|&letter| !tallies.is_certain(letter)) {
        let best = weighings.next().and_then(|_| choice::best_set(&tallies, &mut bench.rng));
        let set = best.unwrap_or(vec![doubtful]);
        let total = weigh(&set)?;
        if set.len() == 1 || total < rounds(&set) {
            tallies.learn(&set, total)?;
            continue;
        }
        // The cycle may have run out, so the reply is only a lower bound.
        for &letter in &set {
            if tallies.fresh.contains(&letter) {
                tallies.learn(&[letter], weigh(&[letter])?)?;
            }
        }
        tallies.learn_at_least(&set, total)?;
    }
    let counts = size.alphabet().zip(tallies.list[0].counts).filter(|&(_, count)| count > 0);
    Ok(counts.map(|(letter, count)| Word(vec![letter; count.into()])).collect())
}
