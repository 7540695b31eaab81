//! Which person of each opposite pair is the T, from over 3 bits a query on average.
//!
//! Keep a list of the guesses that fit every reply, and ask the room that splits it most evenly.
//! A list for all the pairs would be far too long, so a pair joins only when there is space.
//!
//! Bound (proved): one query a pair. The guesses span an affine space. A pair that joins adds one
//! dimension to it, and a reply on which the guesses disagree takes at least one away.

use querent_core::prelude::*;

use crate::inquiry::{Inquiry, contradiction};
use crate::rules::Person;

/// One bit for each pair, which is set if its first person is the T.
type Guess = u64;

/// A longer list gives more bits a query, and takes more time.
const MOST_GUESSES: usize = 1 << 14;
/// A room is chosen on this many of the guesses.
const SAMPLE: usize = 128;
/// A prime above [`MOST_GUESSES`], so that the sample holds no guess twice.
const STRIDE: usize = 1_000_003;

/// At most one person of each pair. Both would add 1 whatever the guess.
#[derive(Clone, Copy, Default)]
struct Row {
    firsts: u64,
    seconds: u64,
}

impl Row {
    fn count_ts(self, guess: Guess) -> usize {
        (guess & self.firsts | !guess & self.seconds).count_ones() as usize
    }

    /// Chooses greedily, from the newest pair to the oldest.
    fn splitting(guesses: &[Guess], pairs: usize) -> Self {
        let places = (0..guesses.len().min(SAMPLE)).map(|step| step * STRIDE % guesses.len());
        let sample: Vec<_> = places.map(|place| guesses[place]).collect();
        let agreements = |row: &Self| {
            let mut tally = [0_u32; Guess::BITS as usize + 1];
            sample.iter().for_each(|&guess| tally[row.count_ts(guess)] += 1);
            tally.iter().map(|guesses| guesses * guesses).sum::<u32>()
        };
        let open = guesses.iter().fold(0, |open, guess| open | guess ^ guesses[0]);
        let bits = (0..pairs).rev().map(|pair| 1 << pair).filter(|bit| open & bit != 0);
        bits.fold(Self::default(), |row, bit| {
            let with_first = Self { firsts: row.firsts | bit, ..row };
            let with_second = Self { seconds: row.seconds | bit, ..row };
            [with_first, with_second, row].into_iter().min_by_key(agreements).unwrap_or(row)
        })
    }

    fn people(self, pairs: &[[Person; 2]]) -> impl Iterator<Item = Person> {
        let sent =
            (0..pairs.len()).filter(move |pair| (self.firsts | self.seconds) >> pair & 1 == 1);
        sent.map(move |pair| pairs[pair][usize::from(self.seconds >> pair & 1 == 1)])
    }
}

/// Settles every pair of one T and one F. The known T fills a room that would have one person.
pub fn settle(inquiry: &mut Inquiry, pairs: &[[Person; 2]], thowwar: Person) -> Result<(), Stop> {
    for pairs in pairs.chunks(Guess::BITS as usize) {
        let mut guesses: Vec<Guess> = vec![0];
        for joined in 1..=pairs.len() {
            let half = guesses.len();
            guesses.extend_from_within(..);
            guesses[half..].iter_mut().for_each(|guess| *guess |= 1 << (joined - 1));
            let most = if joined < pairs.len() { MOST_GUESSES / 2 } else { 1 };
            while guesses.len() > most {
                let row = Row::splitting(&guesses, joined);
                let reply = inquiry.ask(row.people(pairs).chain([thowwar]))?;
                guesses.retain(|&guess| row.count_ts(guess) + 1 == reply);
            }
        }
        let guess = guesses.first().ok_or_else(contradiction)?;
        for (place, &pair) in pairs.iter().enumerate() {
            inquiry.settle_opposites(pair, guess >> place & 1 == 1);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bound rests on this. The count is taken from the people, and not from the masks.
    #[test]
    fn every_list_of_guesses_about_four_pairs_is_split() {
        let pairs = [[0, 1], [2, 3], [4, 5], [6, 7]];
        for list in (0..=u16::MAX).filter(|list| list.count_ones() > 1) {
            let guesses: Vec<Guess> = (0..16).filter(|guess| list >> guess & 1 == 1).collect();
            let row = Row::splitting(&guesses, pairs.len());
            let count = |guess: Guess| {
                let is_t =
                    |person: &Person| (guess >> (person / 2) & 1 == 1) == person.is_multiple_of(2);
                row.people(&pairs).filter(is_t).count()
            };
            assert!(guesses.iter().all(|&guess| count(guess) == row.count_ts(guess)));
            assert!(guesses.iter().any(|&guess| count(guess) != count(guesses[0])), "{guesses:?}");
        }
    }
}
