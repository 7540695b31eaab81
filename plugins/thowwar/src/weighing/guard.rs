//! When to gamble, which is what bounds the worst case.
//!
//! Testing people one by one wastes no query, but each non-T adds to the backlog of rows and only a
//! T takes from it. A gamble tests two people at once. If neither is a T it saves a query; if the
//! first is, it wastes one, but weighs two rows. So it pays while there is a backlog.
//!
//! The danger is a judge that makes every gamble fail. Each failure starts the pool's weighing
//! sooner, and small weighings need more rows for each coin.

use super::scale::Backlog;

/// With this many rows left in the begun weighing, a failed gamble is far from touching the pool.
const LONG_WEIGHING: usize = 8;
/// A pool that needs this many rows gains little by growing further.
const LARGE_POOL: usize = 48;

/// Whether to gamble with `untested` people in the queue, when later queries are sure to carry
/// `free_rows` of the backlog. The constants are tuned against the test below.
pub fn should_gamble(untested: usize, backlog: Backlog, free_rows: usize) -> bool {
    let unpaid = backlog.total().saturating_sub(free_rows);
    let running_out = 2 * unpaid >= untested;
    let harmless = backlog.begun >= LONG_WEIGHING || backlog.pooled >= LARGE_POOL;
    untested >= 2 && unpaid >= 2 && (running_out || harmless)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::weighing::lindstrom::rows_for;
    use crate::weighing::{SECOND_CHANCE, SPARE_QUERIES, TRIAL_NON_TS};

    const N: usize = 400;
    const MOST_ROWS: usize = 119;

    /// The sweep in numbers alone, against a judge that may give any reply.
    struct Game {
        free_rows: usize,
        /// So many people at the back of the queue are known not to be Fs, and never become coins.
        cleared: usize,
        rows_for: Vec<usize>,
        /// One more than each state's cost, or 0 while that is unknown.
        memo: Vec<u16>,
    }

    impl Game {
        fn new(free_rows: usize, cleared: usize) -> Self {
            let rows_for = (0..=N).map(rows_for).collect();
            Self { free_rows, cleared, rows_for, memo: vec![0; N * (N + 1) * MOST_ROWS] }
        }

        /// The pool and the begun rows after a test that finds a T.
        fn weigh_row(&self, (pool, begun): (usize, usize)) -> (usize, usize) {
            match begun {
                0 => (0, self.rows_for[pool].saturating_sub(1)),
                _ => (pool, begun - 1),
            }
        }

        /// The most queries that the sweep, and then the rows that are not free, can take.
        fn cost(&mut self, untested: usize, scale @ (pool, begun): (usize, usize)) -> usize {
            let backlog = Backlog { begun, pooled: self.rows_for[pool] };
            if untested == 0 {
                return backlog.total().saturating_sub(self.free_rows);
            }
            let state = (untested * MOST_ROWS + begun) * (N + 1) + pool;
            if self.memo[state] == 0 {
                let once = self.weigh_row(scale);
                let cost = if should_gamble(untested, backlog, self.free_rows) {
                    let neither = 1 + self.cost_after_non_ts(untested, 2, 2, scale);
                    let only_second = 2 + self.cost_after_non_ts(untested, 2, 1, once);
                    let first = 2 + self.cost(untested - 1, self.weigh_row(once));
                    neither.max(only_second).max(first)
                } else {
                    let non_t = self.cost_after_non_ts(untested, 1, 1, scale);
                    1 + non_t.max(self.cost(untested - 1, once))
                };
                self.memo[state] = cost as u16 + 1;
            }
            usize::from(self.memo[state]) - 1
        }

        /// The cost once `leaving` people leave the queue, of whom the first `non_ts` may be coins.
        fn cost_after_non_ts(
            &mut self,
            untested: usize,
            leaving: usize,
            non_ts: usize,
            (pool, begun): (usize, usize),
        ) -> usize {
            let most_coins = non_ts.min(untested.saturating_sub(self.cleared));
            let cost = |coins| self.cost(untested - leaving, (pool + coins, begun));
            (0..=most_coins).map(cost).max().unwrap()
        }
    }

    /// The worst match whose sweep starts with this many pairs of non-Fs put aside.
    ///
    /// The sweep starts when the spare queries are gone. Apart from the first, each went on such a
    /// pair or on clearing two people in the opening. The pool has at most one coin from the
    /// opening, and two for each query that was saved and then spent again on a pair.
    fn worst_match(pairs: usize) -> usize {
        let mut game = Game::new(pairs, 2 * (SPARE_QUERIES - 1).saturating_sub(pairs));
        let mut worst = 0;
        for pool in 0..=(2 * pairs + 1).min(N - 2 * pairs) {
            // An opening that gives under two coins has settled an F.
            let gone = 2 * pairs + pool + usize::from(pool < 2);
            for untested in 0..=N.saturating_sub(gone) {
                worst = worst.max(N + SPARE_QUERIES - untested + game.cost(untested, (pool, 0)));
            }
        }
        worst
    }

    /// The same after a trial, which earned `extra` spare queries.
    ///
    /// An opposite pair has left the queue. The trial's non-Ts are further coins, and its Ts may
    /// have begun to weigh some of the coins. Fewer rows left are the case of a smaller batch.
    fn worst_match_after_trial(pairs: usize, extra: usize) -> usize {
        let spare = SPARE_QUERIES + extra;
        let mut game = Game::new(pairs, 2 * (spare - 1).saturating_sub(pairs));
        let others = N.saturating_sub(2 * pairs + 2);
        let mut worst = 0;
        for coins in 0..=(2 * pairs + 1 + TRIAL_NON_TS).min(others) {
            for batch in 0..=coins {
                let scale = (coins - batch, game.rows_for[batch].saturating_sub(1));
                for untested in 0..=others - coins {
                    worst = worst.max(N + spare - untested + game.cost(untested, scale));
                }
            }
        }
        worst
    }

    /// A trial follows at least one pair of non-Fs, and each extra query goes on another.
    fn worst_of_all(pairs: usize) -> usize {
        let extras = [0, SECOND_CHANCE].into_iter().filter(|&extra| pairs > extra);
        extras
            .map(|extra| worst_match_after_trial(pairs, extra))
            .fold(worst_match(pairs), usize::max)
    }

    #[test]
    fn no_judge_forces_more_than_475_queries_in_the_tightest_sweeps() {
        assert_eq!((0..=SPARE_QUERIES).map(worst_of_all).max(), Some(475));
    }

    #[test]
    #[ignore = "takes several seconds"]
    fn no_judge_forces_more_than_475_queries_in_any_other_sweep() {
        for pairs in SPARE_QUERIES + 1..=N / 2 {
            assert!(worst_of_all(pairs) <= 475, "{pairs} pairs");
        }
    }
}
