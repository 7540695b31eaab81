//! Lindström's coin weighing: which of p coins are heavy, from far fewer than p counts.
//!
//! Rows and groups are both numbered from 1, and read as sets of bits. Group g has one coin for
//! each bit of g. That coin lies in a row when the bits that the row shares with g are odd in
//! number, and none is above the coin's own.
//!
//! Add up the counts of the rows that are subsets of g, subtracting those with an even number of
//! bits. Every coin of a lower group cancels out, and the coins of g weigh 1, 2, 4 and so on. So
//! the coins can be read off from the last to the first. 119 rows weigh 400 coins.

/// A coin's place in the design.
#[derive(Clone, Copy)]
struct Coin {
    group: usize,
    /// The bits of the group, up to the coin's own.
    low_bits: usize,
}

impl Coin {
    fn all() -> impl Iterator<Item = Self> {
        (1_usize..).flat_map(|group| {
            let bits = (0..=group.ilog2()).filter(move |bit| group >> bit & 1 == 1);
            bits.map(move |bit| Self { group, low_bits: group & ((2 << bit) - 1) })
        })
    }

    fn lies_in(self, row: usize) -> bool {
        let shared = row & self.group;
        shared & !self.low_bits == 0 && is_odd(shared)
    }

    /// What the coin adds to its group's sum, if it is heavy.
    fn weight(self) -> isize {
        1 << (self.low_bits.count_ones() - 1)
    }
}

fn is_odd(bits: usize) -> bool {
    bits.count_ones() % 2 == 1
}

/// The number of rows that weigh this many coins.
pub fn rows_for(coins: usize) -> usize {
    let (mut rows, mut weighed) = (0_usize, 0);
    while weighed < coins {
        rows += 1;
        weighed += rows.count_ones() as usize;
    }
    rows
}

/// The coins in a row, which is numbered from 1. No row up to [`rows_for`] is empty.
pub fn row<T: Copy>(coins: &[T], row: usize) -> impl Iterator<Item = T> {
    let placed = coins.iter().zip(Coin::all());
    placed.filter(move |(_, coin)| coin.lies_in(row)).map(|(&item, _)| item)
}

/// Which coins are heavy, given each row's count of heavy ones; `None` if nothing fits.
pub fn decode(coins: usize, mut counts: Vec<isize>) -> Option<Vec<bool>> {
    let design: Vec<_> = Coin::all().take(coins).collect();
    let mut heavy = vec![false; coins];
    for (index, coin) in design.into_iter().enumerate().rev() {
        let subsets = (1..).zip(&counts).filter(|(row, _)| row & !coin.group == 0);
        let sum: isize =
            subsets.map(|(row, &count)| if is_odd(row) { count } else { -count }).sum();
        if sum >= coin.weight() {
            heavy[index] = true;
            for (row, count) in (1..).zip(&mut counts) {
                *count -= isize::from(coin.lies_in(row));
            }
        }
    }
    counts.iter().all(|&count| count == 0).then_some(heavy)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weigh(heavy: &[bool]) -> Vec<isize> {
        let count = |number| row(heavy, number).filter(|&is_heavy| is_heavy).count() as isize;
        (1..=rows_for(heavy.len())).map(count).collect()
    }

    #[test]
    fn every_set_of_up_to_thirteen_coins_is_decoded() {
        for coins in 0..=13 {
            for set in 0..1 << coins {
                let heavy: Vec<_> = (0..coins).map(|coin| set >> coin & 1 == 1).collect();
                assert_eq!(decode(coins, weigh(&heavy)), Some(heavy));
            }
        }
    }

    #[test]
    fn up_to_400_coins_are_decoded_from_at_most_119_rows_of_which_none_is_empty() {
        assert_eq!(rows_for(400), 119);
        for coins in 1..=400 {
            assert!(!weigh(&vec![true; coins]).contains(&0));
            let heavy: Vec<_> = (0..coins).map(|coin| is_odd(coin * coins)).collect();
            assert_eq!(decode(coins, weigh(&heavy)), Some(heavy));
        }
    }

    #[test]
    fn counts_that_no_coins_give_are_refused() {
        assert_eq!(decode(1, vec![2]), None);
        assert_eq!(decode(2, vec![1, -1]), None);
    }
}
