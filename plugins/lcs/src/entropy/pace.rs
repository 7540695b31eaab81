//! Which kind of query a merge needs next, by how fast its words dwindle.

/// After this many rounds in a row in which no sample fits, samples are no guide.
const PATIENCE: usize = 2;
/// A merge is clogged for good once this many rounds together leave more than this share of its words.
const CLOG: (usize, f64) = (2, 0.6);
/// The same for a stall, which two challenges answer.
const STALL: (usize, f64) = (4, 0.5);

#[derive(Default)]
pub struct Pace {
    /// The frontier's words at the start of each round since the last challenge.
    totals: Vec<f64>,
    lean_rounds: usize,
    challenges: usize,
    is_clogged: bool,
}

impl Pace {
    /// Starts a round. Gives the side to challenge in it, if any.
    pub fn challenge(&mut self, total: f64) -> Option<usize> {
        let is_slow = |(rounds, share): (usize, f64)| {
            self.totals.iter().nth_back(rounds - 1).is_some_and(|earlier| total > share * earlier)
        };
        self.is_clogged |= is_slow(CLOG);
        let challenges = is_slow(STALL) || self.challenges % 2 == 1;
        if challenges {
            self.totals.clear();
            self.challenges += 1;
        }
        self.totals.push(total);
        challenges.then_some(self.challenges % 2)
    }

    /// Whether a round with no challenge should thin the leaves, rather than learn the most.
    pub fn must_decide(&mut self, any_sample_fits: bool, is_sweep: bool) -> bool {
        self.lean_rounds = if any_sample_fits { 0 } else { self.lean_rounds + 1 };
        self.lean_rounds >= PATIENCE || (self.is_clogged && is_sweep)
    }
}
