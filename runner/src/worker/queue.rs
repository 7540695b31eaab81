//! Jobs finish in any order, and are delivered in their own.

use std::collections::{BTreeMap, VecDeque};

use super::{Done, Job};

/// The most jobs between the oldest unfinished one and the newest, which bounds our memory.
const WINDOW: usize = 8192;

/// Lets a caller withdraw jobs that a result has made pointless, before that result's turn to be
/// delivered. A withdrawn job is never delivered; one that has already finished still is.
pub trait Sieve<Tag> {
    /// Sees each result as it arrives, in any order.
    fn finished(&self, tag: &Tag, done: &Done);

    /// Asked of a job that was taken from the source earlier, before it is dealt again.
    fn wants(&self, tag: &Tag) -> bool;
}

enum State {
    Waiting,
    Finished(Done),
    Withdrawn,
}

/// The jobs of a run, from the oldest that is not delivered to the newest that was dealt.
pub(super) struct Queue<'a, Tag> {
    source: &'a mut dyn Iterator<Item = (Tag, Job)>,
    sieve: Option<&'a dyn Sieve<Tag>>,
    /// Dealt once and not done, by place.
    returned: BTreeMap<usize, Job>,
    open: VecDeque<(Tag, State)>,
    /// The place of the first in `open`.
    first: usize,
}

impl<'a, Tag> Queue<'a, Tag> {
    pub fn new(
        source: &'a mut dyn Iterator<Item = (Tag, Job)>,
        sieve: Option<&'a dyn Sieve<Tag>>,
    ) -> Self {
        Self { source, sieve, returned: BTreeMap::new(), open: VecDeque::new(), first: 0 }
    }

    /// Keeps one worker from taking all of a short run's last jobs.
    pub fn fair_share(&self, workers: usize) -> usize {
        let left = self.source.size_hint().1.map(|left| left.saturating_add(self.returned.len()));
        left.map_or(usize::MAX, |left| left.div_ceil(workers).max(1))
    }

    pub fn take(&mut self, count: usize) -> Vec<(usize, Job)> {
        let mut batch = Vec::new();
        while batch.len() < count {
            let Some((place, job)) = self.returned.pop_first() else { break };
            let (tag, state) = &mut self.open[place - self.first];
            match self.sieve.is_none_or(|sieve| sieve.wants(tag)) {
                true => batch.push((place, job)),
                false => *state = State::Withdrawn,
            }
        }
        self.forget_withdrawn();
        while batch.len() < count && self.open.len() < WINDOW {
            let Some((tag, job)) = self.source.next() else { break };
            batch.push((self.first + self.open.len(), job));
            self.open.push_back((tag, State::Waiting));
        }
        batch
    }

    pub fn give_back(&mut self, place: usize, job: Job) {
        self.returned.insert(place, job);
    }

    pub fn finish(&mut self, place: usize, done: Done) {
        let (tag, state) = &mut self.open[place - self.first];
        self.sieve.inspect(|sieve| sieve.finished(tag, &done));
        *state = State::Finished(done);
    }

    pub fn pop_finished(&mut self) -> Option<(Tag, Done)> {
        self.forget_withdrawn();
        match self.open.pop_front()? {
            (tag, State::Finished(done)) => {
                self.first += 1;
                Some((tag, done))
            }
            waiting => {
                self.open.push_front(waiting);
                None
            }
        }
    }

    fn forget_withdrawn(&mut self) {
        while let Some((_, State::Withdrawn)) = self.open.front() {
            self.open.pop_front();
            self.first += 1;
        }
    }
}
