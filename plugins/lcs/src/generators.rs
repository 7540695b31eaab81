//! Passwords of several shapes. Each generator takes `n` and `k`.

use querent_core::prelude::*;

use crate::rules::{Password, Size};

/// Builds a password from a shape, which gives N letters as indices below K.
fn password(
    draw: &mut Draw,
    shape: impl FnOnce(&mut Draw, usize, usize) -> Vec<usize>,
) -> Result<Password, Fault> {
    let size = Size { length: draw.param("n")?, letters: draw.param("k")? };
    let indices = shape(draw, size.length, size.letters);
    let word = indices.iter().map(|&index| b'a' + index as u8).collect();
    Ok(Password { size, word })
}

fn independent(draw: &mut Draw, n: usize, k: usize) -> Vec<usize> {
    (0..n).map(|_| draw.index(k)).collect()
}

pub fn uniform(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, independent)
}

pub fn balanced(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| {
        let mut letters: Vec<_> = (0..n).map(|position| position % k).collect();
        draw.shuffle(&mut letters);
        letters
    })
}

/// Each letter is about two thirds as likely as the one before it, in a shuffled alphabet.
pub fn skewed(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| {
        let mut alphabet: Vec<_> = (0..k).collect();
        draw.shuffle(&mut alphabet);
        let mut rank = || (1..k).take_while(|_| draw.index(3) > 0).count();
        (0..n).map(|_| alphabet[rank()]).collect()
    })
}

/// Ascending or descending.
pub fn sorted(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| {
        let descending = draw.pick(&[false, true]);
        let mut letters = independent(draw, n, k);
        letters.sort_unstable();
        if descending {
            letters.reverse();
        }
        letters
    })
}

pub fn runs(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| {
        let mut letters = Vec::new();
        while letters.len() < n {
            let end = letters.len() + draw.range(1..=n.div_ceil(5));
            letters.resize(end.min(n), draw.index(k));
        }
        letters
    })
}

pub fn periodic(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| {
        let period = draw.range(1..=n.div_ceil(3));
        independent(draw, period, k).into_iter().cycle().take(n).collect()
    })
}

pub fn one_letter(draw: &mut Draw) -> Result<Password, Fault> {
    password(draw, |draw, n, k| vec![draw.index(k); n])
}
