//! The input that a climb keeps for one generator.

use std::rc::Rc;

use super::atoms::Atom;
use super::mutate::mutate;
use crate::model::Stream;

/// An island that has not gained in this many tries for each atom accepts a slightly worse input.
const PATIENCE: usize = 12;
const SETBACK: f64 = 0.98;

#[derive(Clone)]
pub struct Island {
    pub atoms: Option<Rc<[Atom]>>,
    /// What a change must cost to be kept.
    pub cost: f64,
    pub peak: f64,
    /// The tries since its last gain or setback.
    idle: usize,
}

impl Island {
    pub const EMPTY: Self = Self { atoms: None, cost: -1.0, peak: -1.0, idle: 0 };

    /// A change of its input, and the cost to match.
    pub fn change(&mut self, seed: u64) -> Option<(Vec<Atom>, f64)> {
        let atoms = mutate(self.atoms.as_ref()?, seed);
        self.idle += 1;
        if self.idle > PATIENCE * (atoms.len() + 10) {
            (self.cost, self.idle) = (self.cost * SETBACK, 0);
        }
        Some((atoms, self.cost))
    }

    pub fn gain(&mut self, cost: f64) {
        (self.cost, self.peak, self.idle) = (cost, self.peak.max(cost), 0);
    }
}

/// The highest island half of the time, the next a quarter, and so on; sometimes any.
pub fn choose(islands: &[Island], random: &mut Stream) -> Option<usize> {
    let mut ranked: Vec<_> = (0..islands.len()).filter(|&at| islands[at].atoms.is_some()).collect();
    ranked.sort_by(|&a, &b| islands[b].peak.total_cmp(&islands[a].peak));
    let last = ranked.len().checked_sub(1)?;
    let rank = match random.one_in(5) {
        true => random.index(ranked.len()),
        false => (0..last).take_while(|_| random.one_in(2)).count(),
    };
    Some(ranked[rank])
}
