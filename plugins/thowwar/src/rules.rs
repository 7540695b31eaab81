//! The messages, and what makes a crowd, a room or an answer valid.

use std::iter::zip;
use std::mem;

use querent_core::prelude::*;

use crate::kinds::{Census, Kind, Kinds};

const MIN_PEOPLE: usize = 3;
const MAX_PEOPLE: usize = 400;

pub struct Thowwar;

/// An index from 0. The protocol counts from 1.
pub type Person = usize;

/// One test: n, then everyone's kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Crowd(pub Vec<Kind>);

/// The people whom a query sends in.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Room(pub Vec<Person>);

impl Problem for Thowwar {
    type Secret = Crowd;
    type Public = usize;
    type Query = Room;
    type Reply = usize;
    type Answer = Kinds;

    fn open(Crowd(kinds): &Crowd) -> Result<usize, Fault> {
        check_size(kinds.len())?;
        match Census::of(kinds.iter().copied()).missing() {
            None => Ok(kinds.len()),
            Some(kind) => {
                Err(Fault::new(format!("there is no {kind}, but each of T, F and M must occur")))
            }
        }
    }

    fn longest_word(&n: &usize) -> usize {
        n
    }
}

pub fn check_size(n: usize) -> Result<(), Fault> {
    let valid = (MIN_PEOPLE..=MAX_PEOPLE).contains(&n);
    ensure!(valid, "n must be from {MIN_PEOPLE} to {MAX_PEOPLE}, not {n}");
    Ok(())
}

fn check_length(kinds: &[Kind], n: usize) -> Result<(), Fault> {
    ensure!(kinds.len() == n, "the string of types must have n={n} letters, not {}", kinds.len());
    Ok(())
}

/// Accepts only the truth.
pub fn check_answer(truth: &[Kind], Kinds(answer): &Kinds) -> Result<Score, Fault> {
    check_length(answer, truth.len())?;
    match zip(truth, answer).position(|(right, given)| right != given) {
        None => Ok(1.0),
        Some(i) => Err(Fault::new(format!("person {} is {}, not {}", i + 1, truth[i], answer[i]))),
    }
}

impl Room {
    /// Checks that the room has at least two of the `n` people, and nobody twice.
    pub(crate) fn check(&self, n: usize) -> Result<(), Fault> {
        let k = self.0.len();
        ensure!((2..=n).contains(&k), "k must be from 2 to {n}, not {k}");
        let mut inside = [false; MAX_PEOPLE];
        for &person in &self.0 {
            let index = person.saturating_add(1);
            ensure!(person < n, "an index must be from 1 to {n}, not {index}");
            ensure!(!mem::replace(&mut inside[person], true), "index {index} is repeated");
        }
        Ok(())
    }

    pub(crate) fn census(&self, kinds: &[Kind]) -> Census {
        Census::of(self.0.iter().map(|&person| kinds[person]))
    }
}

impl Wire for Crowd {
    fn read(input: &mut Reader, _: &()) -> Result<Self, Fault> {
        let n = input.int("n", MIN_PEOPLE..=MAX_PEOPLE)?;
        let Kinds(kinds) = input.read()?;
        check_length(&kinds, n)?;
        Ok(Self(kinds))
    }

    fn write(&self, output: &mut Writer) {
        output.int(self.0.len()).newline().write(&Kinds(self.0.clone()));
    }
}

impl Wire<usize> for Room {
    /// Checks the ranges too, so that a wrong k is refused without waiting for its indices.
    fn read(input: &mut Reader, &n: &usize) -> Result<Self, Fault> {
        let k = input.int("k", 2..=n)?;
        input.list(k, |input| Ok(input.int("an index", 1..=n)? - 1)).map(Self)
    }

    fn write(&self, output: &mut Writer) {
        output.int(self.0.len());
        for person in &self.0 {
            output.int(person.saturating_add(1));
        }
    }
}
