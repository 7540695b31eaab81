//! Jobs finish in any order, and are delivered in their own.

use std::collections::{BTreeMap, VecDeque};

use super::{Done, Job};

/// The most jobs between the oldest unfinished one and the newest, which bounds our memory.
const WINDOW: usize = 8192;

/// The jobs of a run, from the oldest that is not delivered to the newest that was dealt.
pub(super) struct Queue<'a, Tag> {
    source: &'a mut dyn Iterator<Item = (Tag, Job)>,
    /// Dealt once and not done, by place.
    returned: BTreeMap<usize, Job>,
    open: VecDeque<(Tag, Option<Done>)>,
    /// The place of the first in `open`.
    first: usize,
}

impl<'a, Tag> Queue<'a, Tag> {
    pub fn new(source: &'a mut dyn Iterator<Item = (Tag, Job)>) -> Self {
        Self { source, returned: BTreeMap::new(), open: VecDeque::new(), first: 0 }
    }

    /// Keeps one worker from taking all of a short run's last jobs.
    pub fn fair_share(&self, workers: usize) -> usize {
        let left = self.source.size_hint().1.map(|left| left.saturating_add(self.returned.len()));
        left.map_or(usize::MAX, |left| left.div_ceil(workers).max(1))
    }

    pub fn take(&mut self, count: usize) -> Vec<(usize, Job)> {
        let mut batch: Vec<_> =
            std::iter::from_fn(|| self.returned.pop_first()).take(count).collect();
        while batch.len() < count && self.open.len() < WINDOW {
            let Some((tag, job)) = self.source.next() else { break };
            batch.push((self.first + self.open.len(), job));
            self.open.push_back((tag, None));
        }
        batch
    }

    pub fn give_back(&mut self, place: usize, job: Job) {
        self.returned.insert(place, job);
    }

    pub fn finish(&mut self, place: usize, done: Done) {
        self.open[place - self.first].1 = Some(done);
    }

    pub fn pop_finished(&mut self) -> Option<(Tag, Done)> {
        let done = self.open.front_mut()?.1.take()?;
        self.first += 1;
        self.open.pop_front().map(|(tag, _)| (tag, done))
    }
}
