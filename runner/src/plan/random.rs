//! Seeds and draws. A seed must give the same input on every machine and in every release.

use std::hash::{BuildHasher, RandomState};

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// Derived seeds stay below this, so that a JSON reader with only doubles keeps them exact.
const SEED_LIMIT: u64 = 1 << 53;

/// The draws of one generator call or one strategy.
#[derive(Debug, Clone)]
pub struct Stream(Pcg64Mcg);

impl Stream {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64Mcg::seed_from_u64(seed))
    }

    /// A strategy's stream, which differs from a generator's of the same seed.
    pub fn for_strategy(seed: u64) -> Self {
        Self::new(seed ^ u64::from_be_bytes(*b"STRATEGY"))
    }

    /// For an exported strategy, which goes on from here in C.
    pub fn state(&self) -> u128 {
        self.0.state()
    }

    /// A number in `0..=max`. Its bias is below `max / 2^64`.
    pub fn draw(&mut self, max: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * (u128::from(max) + 1)) >> 64) as u64
    }
}

/// The seed of a run's case. The first is the run's own, so `--seed` alone can replay any case.
pub fn case_seed(run_seed: u64, index: u64) -> u64 {
    if index == 0 {
        return run_seed;
    }
    let base = Stream::new(run_seed).draw(u64::MAX);
    Stream::new(base.wrapping_add(index)).draw(SEED_LIMIT - 1)
}

/// The seed of a suite's case.
pub(super) fn name_seed(name: &str) -> u64 {
    name.bytes().fold(0, |seed, byte| case_seed(seed, u64::from(byte) + 1))
}

pub fn fresh_seed() -> u64 {
    RandomState::new().hash_one(()) % SEED_LIMIT
}
