//! A way to finish in a known number of queries and next to no time.
//!
//! It keeps groups that between them hold every letter once. To finish, it tries each group's
//! candidates in turn and hands the right ones to the `merge` strategy. It starts from the runs of
//! equal letters, and takes over each result of the search that makes finishing cheaper.

use querent_core::prelude::*;

use super::group::Group;
use crate::merge;
use crate::rules::Lcs;

pub struct Fallback {
    groups: Vec<Group>,
}

impl Fallback {
    pub fn new(runs: Vec<Word>) -> Self {
        Self { groups: runs.into_iter().map(Group::certain).collect() }
    }

    /// The most queries that [`finish`](Self::finish) asks. It never grows.
    pub fn most_queries(&self) -> usize {
        let tries: usize = self.groups.iter().map(|group| group.count() - 1).sum();
        tries + merge::most_queries(self.groups.iter().map(Group::length).collect())
    }

    /// Puts a merged group in the place of those that it was made from, if that saves queries.
    pub fn offer(&mut self, merged: &Group) {
        let others = self.groups.iter().filter(|group| !merged.contains(group.word(0)[0]));
        let offered = Self { groups: others.chain([merged]).cloned().collect() };
        if offered.most_queries() < self.most_queries() {
            *self = offered;
        }
    }

    pub fn finish(self, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
        let words = self.groups.iter().map(|group| right_candidate(group, judge));
        merge::merge_all(words.collect::<Result<_, _>>()?, judge)
    }
}

fn right_candidate(group: &Group, judge: &mut Judge<Lcs>) -> Result<Word, Stop> {
    for candidate in group.words().skip(1).map(|word| Word(word.to_vec())) {
        if judge.ask(&candidate)? == candidate.len() {
            return Ok(candidate);
        }
    }
    Ok(Word(group.word(0).to_vec()))
}
