//! A merge in progress, written as one word.
//!
//! A *draft* holds the letters merged so far, then the rest of side A, then the rest of side B. It
//! stands for every way to interleave those two rests.

use std::hint::select_unpredictable;

use fastrand::Rng;

use crate::rules::MAX_LENGTH;

/// The index of the side that was longer at the start.
pub const A: usize = 0;
pub const B: usize = 1;

/// The number of ways to interleave words of these lengths.
pub fn interleavings([a, b]: [usize; 2]) -> f64 {
    (1..=b).fold(1.0, |ways, step| ways * (a + step) as f64 / step as f64)
}

/// Which sides the next few letters of a draft come from.
#[derive(Clone, Copy)]
pub struct Route {
    /// The lengths of the draft's two rests.
    pub rests: [usize; 2],
    /// The letters that it takes from each.
    pub taken: [usize; 2],
    /// Bit s is the side of step s.
    sides: u32,
}

impl Route {
    pub fn empty(rests: [usize; 2]) -> Self {
        Self { rests, taken: [0; 2], sides: 0 }
    }

    /// Every route of this many steps, or fewer if it uses up a side. Neighbours start alike.
    pub fn all(rests: [usize; 2], steps: usize) -> Vec<Self> {
        let (mut routes, mut stack) = (Vec::new(), vec![Self::empty(rests)]);
        while let Some(route) = stack.pop() {
            if route.steps() == steps || route.is_final() {
                routes.push(route);
            } else {
                stack.extend([route.then(B), route.then(A)]);
            }
        }
        routes
    }

    fn then(mut self, side: usize) -> Self {
        self.sides |= (side as u32) << self.steps();
        self.taken[side] += 1;
        self
    }

    pub fn steps(&self) -> usize {
        self.taken[A] + self.taken[B]
    }

    pub fn side(&self, step: usize) -> usize {
        (self.sides >> step) as usize & 1
    }

    pub fn shared_steps(&self, other: &Self) -> usize {
        let alike = (self.sides ^ other.sides).trailing_zeros() as usize;
        alike.min(self.steps()).min(other.steps())
    }

    /// The lengths of the rests at its end.
    pub fn left(&self) -> [usize; 2] {
        [A, B].map(|side| self.rests[side] - self.taken[side])
    }

    /// Whether it uses up a side, which leaves one way to go on.
    pub fn is_final(&self) -> bool {
        self.left().contains(&0)
    }

    /// The lengths of the rests whose order is still open at its end: none, if it is final.
    pub fn open(&self) -> [usize; 2] {
        if self.is_final() { [0, 0] } else { self.left() }
    }

    /// Where each rest starts in a draft of this length.
    pub fn starts(&self, length: usize) -> [usize; 2] {
        [length - self.rests[A] - self.rests[B], length - self.rests[B]]
    }

    /// Appends the draft that this route makes of another.
    pub fn follow(&self, draft: &[u8], drafts: &mut Vec<u8>) {
        let [start, b_start] = self.starts(draft.len());
        let at = drafts.len() + start;
        drafts.extend_from_slice(draft);
        let (steps, rests) = drafts[at..].split_at_mut(self.steps());
        let mut next = [start, b_start];
        for (step, letter) in steps.iter_mut().enumerate() {
            *letter = draft[next[self.side(step)]];
            next[self.side(step)] += 1;
        }
        rests[..self.left()[A]].copy_from_slice(&draft[next[A]..b_start]);
    }
}

/// Interleaves the two rests that end `letters`, every way being equally likely.
pub fn finish_at_random(letters: &mut [u8], [a, b]: [usize; 2], rng: &mut Rng) {
    // Each draw takes under 7 bits of a random number, and passes the others on.
    const DRAWS_PER_WORD: usize = 8;
    let start = letters.len() - a - b;
    let mut rests = [0; MAX_LENGTH.next_power_of_two()];
    rests[..a + b].copy_from_slice(&letters[start..]);
    let (mut left, mut b_left) = (a + b, b);
    for letters in letters[start..].chunks_mut(DRAWS_PER_WORD) {
        let mut random = rng.u64(..);
        for letter in letters {
            let product = u128::from(random) * left as u128;
            let from_b = ((product >> 64) as usize) < b_left;
            let source = select_unpredictable(from_b, a + b - b_left, a + b_left - left);
            *letter = rests[source % rests.len()];
            (random, left, b_left) = (product as u64, left - 1, b_left - usize::from(from_b));
        }
    }
}
