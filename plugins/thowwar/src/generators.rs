//! Crowds of several shapes. Each generator takes `n`.

use std::iter::repeat_n;

use querent_core::prelude::*;

use crate::kinds::{Census, Kind};
use crate::rules::Crowd;

/// Builds a crowd from a shape, which gives n kinds. A kind that it leaves out replaces the last
/// person who can be spared: drawing again would never end once the draws are shrunk to 0.
fn crowd(
    draw: &mut Draw,
    shape: impl FnOnce(&mut Draw, usize) -> Vec<Kind>,
) -> Result<Crowd, Fault> {
    let n = draw.param("n")?;
    let mut kinds = shape(draw, n);
    let mut census = Census::of(kinds.iter().copied());
    for kind in kinds.iter_mut().rev() {
        if let Some(missing) = census.missing().filter(|_| census[*kind] > 1) {
            census[*kind] -= 1;
            census[missing] += 1;
            *kind = missing;
        }
    }
    Ok(Crowd(kinds))
}

fn independent(draw: &mut Draw, n: usize) -> Vec<Kind> {
    (0..n).map(|_| draw.pick(&Kind::ALL)).collect()
}

pub fn uniform(draw: &mut Draw) -> Result<Crowd, Fault> {
    crowd(draw, independent)
}

/// Each kind has a weight of its own, a square from 1 to 144.
pub fn skewed(draw: &mut Draw) -> Result<Crowd, Fault> {
    crowd(draw, |draw, n| {
        let weighted = |kind| repeat_n(kind, draw.range(1..=12_usize).pow(2));
        let choices: Vec<_> = Kind::ALL.into_iter().flat_map(weighted).collect();
        (0..n).map(|_| draw.pick(&choices)).collect()
    })
}

/// Three blocks, in any order.
pub fn sorted(draw: &mut Draw) -> Result<Crowd, Fault> {
    crowd(draw, |draw, n| {
        let mut order = Kind::ALL;
        draw.shuffle(&mut order);
        let first = draw.range(1..=n - 2);
        let second = draw.range(1..=n - 1 - first);
        let blocks = order.into_iter().zip([first, second, n - first - second]);
        blocks.flat_map(|(kind, length)| repeat_n(kind, length)).collect()
    })
}

pub fn periodic(draw: &mut Draw) -> Result<Crowd, Fault> {
    crowd(draw, |draw, n| {
        let period = draw.range(3..=n.min(8));
        independent(draw, period).into_iter().cycle().take(n).collect()
    })
}

/// Everyone is of the common kind, except for one person of each other kind.
pub fn mostly(common: Kind, draw: &mut Draw) -> Result<Crowd, Fault> {
    crowd(draw, |draw, n| {
        let mut kinds = vec![common; n - 2];
        for rare in Kind::ALL.into_iter().filter(|&kind| kind != common) {
            kinds.insert(draw.range(0..=kinds.len()), rare);
        }
        kinds
    })
}
