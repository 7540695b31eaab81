//! An input as a list of numbers, in which lower and fewer is simpler.

use std::ops::Range;

use crate::model::PROGRAM_SEEDS;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Atom {
    pub value: u64,
    /// The highest value that it could have had. A change elsewhere may move that.
    pub max: u64,
    pub kind: Kind,
    /// What parts it from the atom before. Among draws, each new range starts a line.
    pub gap: Gap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A parameter's place among its allowed values. These come first, and are never removed.
    Param,
    Draw,
    Number,
    Negative,
    /// A character, counted from this one.
    Letter(u8),
    /// Any other text, by its place in a dictionary.
    Word,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    Line,
}

/// The range of the draw behind Python's `random()`, and the steps in it that seldom matter.
const REAL_MAX: u64 = (1 << 53) - 1;
const REAL_GRAIN: u64 = 1 << 43;

impl Atom {
    /// The least change that makes it simpler.
    pub fn grain(&self) -> u64 {
        match (self.kind, self.max) {
            (Kind::Draw, REAL_MAX) => REAL_GRAIN,
            // A program's seed is no simpler for being lower.
            (Kind::Param, max) if max == PROGRAM_SEEDS - 1 => PROGRAM_SEEDS,
            _ => 1,
        }
    }

    pub fn weight(&self) -> u64 {
        self.value / self.grain()
    }

    /// Whether the same value is likely to mean the same in both.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, self.max) == (other.kind, other.max)
    }
}

pub fn count_params(atoms: &[Atom]) -> usize {
    atoms.iter().take_while(|atom| atom.kind == Kind::Param).count()
}

pub fn values(atoms: &[Atom]) -> impl Iterator<Item = u64> {
    atoms.iter().map(|atom| atom.value)
}

pub fn edited(atoms: &[Atom], edit: impl FnOnce(&mut [Atom])) -> Vec<Atom> {
    let mut copy = atoms.to_vec();
    edit(&mut copy);
    copy
}

/// What follows the span keeps the line that the span started.
pub fn without(atoms: &[Atom], span: Range<usize>) -> Vec<Atom> {
    let mut rest = [&atoms[..span.start], &atoms[span.end..]].concat();
    if let Some(next) = rest.get_mut(span.start) {
        next.gap = next.gap.max(atoms[span.start].gap);
    }
    rest
}

/// Changes the value of each atom that is like `model`.
pub fn relabel(atoms: &mut [Atom], model: Atom, change: impl Fn(u64) -> u64) {
    let alike = atoms.iter_mut().filter(|atom| atom.is_like(&model) && atom.kind != Kind::Param);
    alike.for_each(|atom| atom.value = change(atom.value));
}

/// Exchanges two values wherever they stand.
pub fn exchange(one: u64, other: u64) -> impl Fn(u64) -> u64 {
    move |value| match value {
        _ if value == one => other,
        _ if value == other => one,
        _ => value,
    }
}

/// Rearranges values, and leaves each place its range and its gap.
pub fn rearrange(atoms: &mut [Atom], arrange: impl FnOnce(&mut [u64])) {
    let mut arranged: Vec<_> = values(atoms).collect();
    arrange(&mut arranged);
    atoms.iter_mut().zip(arranged).for_each(|(atom, value)| atom.value = value.min(atom.max));
}
