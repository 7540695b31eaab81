//! The lightest and the heaviest: an adaptive adversary, and a limit that depends on the input.
//!
//! n stones have different weights, and a query compares two. The answer is the lightest stone and
//! the heaviest, after at most ceil(3n/2) - 2 queries. The adversary makes each of those necessary.

use std::cmp::Ordering::{self, Greater, Less};

use querent_core::prelude::*;

struct Extremes;

/// Two stones, numbered from 1.
type Pair = (usize, usize);

impl Problem for Extremes {
    type Secret = Vec<i64>;
    type Public = usize;
    type Query = Pair;
    type Reply = Ordering;
    type Answer = Pair;

    fn open(weights: &Vec<i64>) -> Result<usize, Fault> {
        let n = weights.len();
        ensure!((2..=1000).contains(&n), "there must be 2 to 1000 stones");
        let is_permutation = (1..=n as i64).all(|weight| weights.contains(&weight));
        ensure!(is_permutation, "the weights must be 1 to {n}, in any order");
        Ok(n)
    }

    fn query_limit(&n: &usize) -> Option<u64> {
        Some((3 * n).div_ceil(2) as u64 - 2)
    }
}

struct Honest(Vec<i64>);

impl Honest {
    fn indices(&self, &(a, b): &Pair) -> Result<Pair, Fault> {
        let n = self.0.len();
        ensure!((1..=n).contains(&a) && (1..=n).contains(&b), "the stones are 1 to {n}");
        ensure!(a != b, "the two stones must differ");
        Ok((a - 1, b - 1))
    }
}

impl Oracle<Extremes> for Honest {
    fn reply(&mut self, pair: &Pair) -> Result<Turn<Ordering>, Fault> {
        let (a, b) = self.indices(pair)?;
        Ok(Turn::Reply(self.0[a].cmp(&self.0[b])))
    }

    fn check(&mut self, pair: &Pair) -> Result<Score, Fault> {
        let (lightest, heaviest) = self.indices(pair)?;
        for (number, &weight) in (1..).zip(&self.0) {
            ensure!(weight >= self.0[lightest], "stone {number} is lighter than {}", pair.0);
            ensure!(weight <= self.0[heaviest], "stone {number} is heavier than {}", pair.1);
        }
        Ok(1.0)
    }
}

/// Changes weights as it goes, and lets the honest oracle speak for them. No reply becomes false when
/// a stone that never lost is made the heaviest, or one that never won the lightest.
struct Adversary {
    honest: Honest,
    won: Vec<bool>,
    lost: Vec<bool>,
    /// No weight is further from 0.
    bound: i64,
}

impl Adversary {
    fn new(weights: Vec<i64>) -> Self {
        let n = weights.len();
        Self { honest: Honest(weights), won: vec![false; n], lost: vec![false; n], bound: n as i64 }
    }

    fn push_out(&mut self, stone: usize, side: Ordering) {
        self.bound += 1;
        self.honest.0[stone] = side as i64 * self.bound;
    }
}

impl Oracle<Extremes> for Adversary {
    /// Winners go on winning and losers losing, so only two fresh stones rule out two candidates.
    fn reply(&mut self, pair: &Pair) -> Result<Turn<Ordering>, Fault> {
        let (a, b) = self.honest.indices(pair)?;
        let form = |i: usize| (i8::from(self.won[i]) - i8::from(self.lost[i]), self.honest.0[i]);
        let (loser, winner) = if form(a) < form(b) { (a, b) } else { (b, a) };
        if !self.lost[winner] {
            self.push_out(winner, Greater);
        } else if !self.won[loser] {
            self.push_out(loser, Less);
        }
        (self.won[winner], self.lost[loser]) = (true, true);
        self.honest.reply(pair)
    }

    /// Refutes any answer that the replies have not proved.
    fn check(&mut self, pair: &Pair) -> Result<Score, Fault> {
        let (lightest, heaviest) = self.honest.indices(pair)?;
        let mut stones = 0..self.won.len();
        if let Some(other) = stones.clone().find(|&i| i != heaviest && !self.lost[i]) {
            self.push_out(other, Greater);
        } else if let Some(other) = stones.find(|&i| i != lightest && !self.won[i]) {
            self.push_out(other, Less);
        }
        self.honest.check(pair)
    }

    fn secret(&self) -> Option<Vec<i64>> {
        let weights = &self.honest.0;
        let rank = |weight| weights.iter().filter(|&other| other <= weight).count() as i64;
        Some(weights.iter().map(rank).collect())
    }
}

/// Compares stones in pairs. Only the lighter of a pair can be the lightest, and so on.
fn pairs(&n: &usize, judge: &mut Judge<Extremes>) -> Result<Pair, Stop> {
    let mut order = |a, b| Ok::<_, Stop>(if judge.ask((a, b))? == Less { (a, b) } else { (b, a) });
    let (mut lightest, mut heaviest) = if n % 2 == 0 { order(n - 1, n)? } else { (n, n) };
    for first in (1..n - 1).step_by(2) {
        let (light, heavy) = order(first, first + 1)?;
        (lightest, heaviest) = (order(light, lightest)?.0, order(heavy, heaviest)?.1);
    }
    Ok((lightest, heaviest))
}

fn uniform(draw: &mut Draw) -> Result<Vec<i64>, Fault> {
    let n = draw.param("n")?;
    Ok(draw.permutation(1..=n))
}

export!(
    Plugin::new()
        .oracle("adversary", Adversary::new)
        .oracle("honest", Honest)
        .strategy("pairs", pairs)
        .generator("uniform", uniform)
);
