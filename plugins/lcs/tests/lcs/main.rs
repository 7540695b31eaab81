//! The plugin, played in-process and held against a model that shares no code with it.

mod adversary;
mod model;
mod oracle;
mod strategies;

use querent_core::testing;

const STRATEGIES: [&str; 3] = ["entropy", "merge", "insertion"];
const GENERATORS: [&str; 7] =
    ["uniform", "balanced", "skewed", "sorted", "runs", "periodic", "one-letter"];

fn input(k: usize, password: &str) -> String {
    format!("{} {k}\n{password}\n", password.len())
}

fn generate(generator: &str, n: i64, k: i64, seed: u64) -> String {
    testing::generate(&lcs::plugin(), generator, &[("n", n), ("k", k)], seed)
}

/// The queries of a match against the honest oracle, which must be won.
#[track_caller]
fn queries(strategy: &str, input: &str) -> u64 {
    testing::play(&lcs::plugin(), strategy, input).accepted().queries
}
