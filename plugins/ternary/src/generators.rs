//! Keys of several shapes. Each generator takes `t`, the number of tests, and `n`, the digits of
//! the longest. Tests are shortened where their sum would pass the limit.

use querent_core::prelude::*;

use crate::bijection::Bijection;
use crate::rules::{Key, MAX_DIGITS};

/// Builds an input from a shape, which gives that many bijections. One test is the longest, and
/// each of the others has any length up to that.
fn keys(
    draw: &mut Draw,
    shape: impl Fn(&mut Draw, usize) -> Vec<Bijection>,
) -> Result<Vec<Key>, Fault> {
    let (tests, n): (usize, usize) = (draw.param("t")?, draw.param("n")?);
    // Every test has a first digit; these count the digits after it.
    let most = (n - 1).min(MAX_DIGITS - tests);
    let mut spare = MAX_DIGITS - tests - most;
    let longest = draw.index(tests);
    let key = |test| {
        let mut more = most;
        if test != longest {
            more = draw.range(0..=most.min(spare));
            spare -= more;
        }
        Key(shape(draw, 1 + more))
    };
    Ok((0..tests).map(key).collect())
}

fn any(draw: &mut Draw) -> Bijection {
    draw.pick(&Bijection::ALL)
}

fn independent(draw: &mut Draw, n: usize) -> Vec<Bijection> {
    (0..n).map(|_| any(draw)).collect()
}

pub fn uniform(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    keys(draw, independent)
}

/// Every test has the same length.
pub fn equal(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    let tests = draw.param("t")?;
    let n = draw.param::<usize>("n")?.min(MAX_DIGITS / tests);
    Ok((0..tests).map(|_| Key(independent(draw, n))).collect())
}

/// One bijection in about nine places of ten.
pub fn skewed(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    keys(draw, |draw, n| {
        let mut choices = vec![any(draw); 44];
        choices.extend(Bijection::ALL);
        (0..n).map(|_| draw.pick(&choices)).collect()
    })
}

pub fn sorted(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    keys(draw, |draw, n| {
        let mut key = independent(draw, n);
        key.sort_unstable();
        key
    })
}

pub fn periodic(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    keys(draw, |draw, n| {
        let period = draw.range(1..=n.min(6));
        independent(draw, period).into_iter().cycle().take(n).collect()
    })
}

/// The same bijection everywhere, so that a carry can run the whole length.
pub fn constant(draw: &mut Draw) -> Result<Vec<Key>, Fault> {
    keys(draw, |draw, n| vec![any(draw); n])
}
