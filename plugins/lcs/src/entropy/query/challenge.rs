//! The way out when replies no longer thin the frontier.
//!
//! Leaves that are already wrong can outnumber the right one and survive every annealed query, since
//! their upper bounds are loose. Their lower bounds are not: each leaf contains its own start and
//! then the whole rest of either side. The password lacks one of those two words unless it has that
//! start too.

use std::iter::zip;

use fastrand::Rng;
use querent_core::prelude::*;

use crate::entropy::frontier::sample::Sample;
use crate::entropy::group::Group;

/// The shortest start of a random leaf that at most half of the leaves share, followed by the rest
/// of one side.
pub fn challenge(leaves: &[Sample], side: &Group, rng: &mut Rng) -> Word {
    let word = &leaves[rng.usize(..leaves.len())].word;
    let in_common = |leaf: &Sample| zip(&leaf.word, word).take_while(|(a, b)| a == b).count();
    let mut shared: Vec<_> = leaves.iter().map(in_common).collect();
    let (_, &mut median, _) = shared.select_nth_unstable(leaves.len() / 2);
    let (start, rest) = word.split_at(word.len().min(median + 1));
    Word(
        start.iter().chain(rest.iter().filter(|&&letter| side.contains(letter))).copied().collect(),
    )
}
