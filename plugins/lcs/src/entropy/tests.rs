//! What cannot be reached through the plugin: the kernels, each instruction set and the budget.

use fearless_simd::dispatch;
use querent_core::testing::{self, Played};

use super::draft::{A, B, Route};
use super::kernel::batch::Batch;
use super::kernel::bounds::Workspace;
use super::kernel::gap::Gap;
use super::kernel::spread::Spread;
use super::*;
use crate::letters::Letters;
use crate::subsequence::Pattern;

/// Every instruction set that this processor has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let between = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(target_arch = "x86_64"))]
    let between = [None];
    [best, Level::baseline()].into_iter().chain(between.into_iter().flatten()).collect()
}

fn play(level: Level, budget: Budget, generator: &str, n: i64, k: i64) -> Played {
    let solve = move |size: &Size, judge: &mut Judge<Lcs>| {
        solve_on(Bench::new(*size, level, budget), judge)
    };
    let plugin = crate::plugin().strategy("under test", solve);
    let input = testing::generate(&plugin, generator, &[("n", n), ("k", k)], 5);
    testing::record(&plugin, "honest", "under test", &input)
}

fn random_word(length: usize, letters: &[u8], rng: &mut Rng) -> Vec<u8> {
    (0..length).map(|_| letters[rng.usize(..letters.len())]).collect()
}

#[test]
fn a_batch_agrees_with_one_word_at_a_time() {
    let mut rng = Rng::with_seed(1);
    for level in levels() {
        for (length, count) in [(1, 1), (7, 65), (8, 512), (33, 300), (100, 512)] {
            let words = random_word(length * count, b"abcpqz", &mut rng);
            let query = random_word(rng.usize(1..=100), b"abcpqz", &mut rng);
            let batch = Batch::new(level, length, &words, Letters::of(&words));
            let columns = batch.columns(&query);

            let pattern = Pattern::new(&query);
            let replies: Vec<_> =
                words.chunks(length).map(|word| pattern.lcs(word) as u8).collect();
            let mut tally = [0; 32];
            replies.iter().for_each(|&reply| tally[usize::from(reply % 32)] += 1);
            assert_eq!(batch.replies(&query)[..count], replies);
            assert_eq!(batch.tally(&columns), tally);
            assert_eq!(batch.total(&columns), replies.iter().map(|&reply| u64::from(reply)).sum());
        }
    }
}

#[test]
fn replacing_letters_in_a_gap_agrees_with_asking_anew() {
    let mut rng = Rng::with_seed(3);
    for level in levels() {
        for (length, count) in [(1, 1), (7, 65), (32, 512), (100, 70)] {
            let words = random_word(length * count, b"abcz", &mut rng);
            let replies = |query: &[u8]| -> Vec<u8> {
                let pattern = Pattern::new(query);
                words.chunks(length).map(|word| pattern.lcs(word) as u8).collect()
            };
            let batch = Batch::new(level, length, &words, Letters::of(&words));
            let mut query = random_word(100.min(length + 5), b"abcyz", &mut rng);
            let (mut gap, mut spread) = (Gap::new(&batch, &query), Spread::new(&replies(&query)));
            for at in 0..query.len() {
                gap.open(query.len() - 1 - at);
                let old = std::mem::replace(&mut query[at], b"abcyz"[rng.usize(..5)]);
                let mut tally = Vec::new();
                dispatch!(level, simd => {
                    spread.lower(simd, gap.gains(simd, old));
                    let gains = gap.gains(simd, query[at]);
                    spread.tally_raised(simd, gains, |count| tally.push(count));
                    spread.raise(simd, gains);
                });
                gap.push(query[at]);

                let mut expected = vec![0; 101];
                replies(&query).iter().for_each(|&reply| expected[usize::from(reply)] += 1);
                tally.retain(|&count| count > 0);
                expected.retain(|&count| count > 0);
                assert_eq!(tally, expected, "{length} letters, at {at}");
            }
        }
    }
}

#[test]
fn verdicts_agree_with_trying_every_interleaving() {
    let mut rng = Rng::with_seed(2);
    let mut workspace = Workspace::new();
    for level in levels().repeat(40) {
        // Long rests test the wider counters, and few interleavings keep the model quick.
        let rests = [[3, 4], [6, 5], [14, 2], [1, 15], [28, 1]][rng.usize(..5)];
        let parts = [(rng.usize(..8), b"abxy"), (rests[A], b"abab"), (rests[B], b"xyxy")];
        let draft = parts.map(|(length, letters)| random_word(length, letters, &mut rng)).concat();
        // A query may start as the draft does.
        let head = &draft[..rng.usize(..=7)];
        let query = [head, &random_word(rng.usize(1..=60), b"abxy", &mut rng)].concat();
        let pattern = Pattern::new(&query);
        let reply = pattern.lcs(&draft) + rng.usize(..2);

        let (batch, steps) =
            (Batch::new(level, draft.len(), &draft, Letters::of(&draft)), rng.usize(..5));
        let mut examiner = workspace.examine(&batch, rests, steps, &query, reply);
        for route in Route::all(rests, steps) {
            let (mut leaf, mut words) = (Vec::new(), Vec::new());
            route.follow(&draft, &mut leaf);
            Route::all(route.left(), 32).iter().for_each(|rest| rest.follow(&leaf, &mut words));
            let replies: Vec<_> = words.chunks(draft.len()).map(|word| pattern.lcs(word)).collect();

            let verdict = examiner.verdict(route);
            let [possible, certain] =
                [verdict.possible, verdict.certain].map(|bits| bits.0[0] & 1 == 1);
            assert!(possible || !replies.contains(&reply));
            assert!(!possible || replies.iter().any(|&other| other >= reply));
            assert!(!certain || replies.iter().all(|&other| other == reply));
            assert!(!route.is_final() || possible == certain);
        }
    }
}

#[test]
fn every_instruction_set_asks_the_same_queries() {
    for (generator, n, k) in [("uniform", 44, 8), ("runs", 70, 2)] {
        let best = play(Level::new(), Budget::FULL, generator, n, k);
        best.accepted();
        for level in levels().into_iter().skip(1) {
            assert_eq!(play(level, Budget::FULL, generator, n, k), best, "{level:?}");
        }
    }
}

#[test]
fn the_fallback_finishes_whenever_the_work_runs_out() {
    let cost = |work| {
        let played = play(Level::new(), Budget { work, ..Budget::FULL }, "balanced", 100, 26);
        played.accepted().queries
    };
    let costs = [0, 500_000_000, 1_200_000_000, 1_900_000_000].map(cost);
    assert!(costs[0] <= 2 * 26 + 451 && costs.is_sorted_by(|less, more| less > more), "{costs:?}");
}

/// The count takes 1 query here, and the fallback up to 27.
#[test]
fn the_search_never_spends_the_queries_that_the_fallback_needs() {
    let cost = |queries| {
        let played = play(Level::new(), Budget { queries, ..Budget::FULL }, "balanced", 28, 2);
        played.accepted().queries as usize
    };
    for allowed in 28..34 {
        assert!((allowed - 1..=allowed).contains(&cost(allowed)), "{allowed}");
    }
    assert!(cost(60) < 20);
}
