//! The way out when replies no longer thin the frontier.
//!
//! Leaves that are already wrong can outnumber the right one and survive every annealed query, since
//! their upper bounds are loose. Their lower bounds are not: each leaf contains its own start and
//! then the whole rest of either side. The password lacks one of those two words unless it has that
//! start too. Stalls mostly come from long runs of a letter, so the leaf to try is the one with the
//! fewest runs.

use std::iter::zip;

use querent_core::prelude::*;

use crate::entropy::draft::{A, B};
use crate::entropy::frontier::sample::Sample;
use crate::entropy::group::Group;

/// About the most leaves, of a batch, that share the start that is tried.
const SHARERS: usize = 5;

/// The shortest start of that leaf that few others share, followed by the rest of one side.
pub fn challenge(leaves: &[Sample], side: &Group) -> Word {
    let runs = |Sample { word, rests, .. }: &&Sample| {
        word[..word.len() - rests[A] - rests[B]].chunk_by(u8::eq).count()
    };
    let word = &leaves.iter().min_by_key(runs).unwrap_or(&leaves[0]).word;
    let in_common = |leaf: &Sample| zip(&leaf.word, word).take_while(|(a, b)| a == b).count();
    let mut shared: Vec<_> = leaves.iter().map(in_common).collect();
    let (_, &mut common, _) = shared.select_nth_unstable(leaves.len() - 1 - SHARERS);
    let (start, rest) = word.split_at(word.len().min(common + 1));
    Word(
        start.iter().chain(rest.iter().filter(|&&letter| side.contains(letter))).copied().collect(),
    )
}
