//! Draws leaves of the frontier by weight.

use std::ops::Range;

use fastrand::Rng;

use super::Frontier;
use super::block::Block;
use crate::entropy::draft::Route;
use crate::entropy::kernel::bits::LANES;

pub struct Urn<'a> {
    lots: Vec<Lot<'a>>,
    /// The lanes of each lot's leaves, end to end.
    lanes: Vec<u16>,
    total: f64,
}

/// The leaves of one branch.
pub struct Lot<'a> {
    block: &'a Block,
    pub route: Route,
    lanes: Range<usize>,
    /// The weight of the lots before this one.
    start: f64,
}

impl<'a> Urn<'a> {
    /// `weight` gives a leaf's from the lengths of its rests.
    pub fn new(frontier: &'a Frontier, weight: fn([usize; 2]) -> f64) -> Self {
        let mut urn = Self { lots: Vec::new(), lanes: Vec::new(), total: 0.0 };
        for (block, branch) in frontier.branches() {
            let first = urn.lanes.len();
            branch.alive.lanes().for_each(|lane| urn.lanes.push(lane as u16));
            let lanes = first..urn.lanes.len();
            let weight = lanes.len() as f64 * weight(branch.route.left());
            urn.lots.push(Lot { block, route: branch.route, lanes, start: urn.total });
            urn.total += weight;
        }
        urn
    }

    /// Appends the draft of a random leaf of a lot.
    pub fn write_leaf(&self, lot: &Lot, drafts: &mut Vec<u8>, rng: &mut Rng) {
        let lane = self.lanes[rng.usize(lot.lanes.clone())];
        lot.route.follow(lot.block.draft(lane.into()), drafts);
    }

    /// A lot for each lane, at equal steps through the total weight. `phase` is below 1.
    pub fn spread(&self, phase: f64) -> impl Iterator<Item = &Lot<'a>> {
        let mut index = 0;
        (0..LANES).map(move |lane| {
            let target = (lane as f64 + phase) / LANES as f64 * self.total;
            index += self.lots[index + 1..].iter().take_while(|lot| lot.start <= target).count();
            &self.lots[index]
        })
    }
}
