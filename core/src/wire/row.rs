//! A list whose length the solver has been told.

use std::ops::Deref;

use crate::{Fault, Reader, Wire, Writer};

/// n values with no count before them, for a problem whose public part is n, a `usize`.
///
/// Only reading fixes the length. A built-in strategy can make a row of any length, so the oracle
/// should compare it with n.
///
/// ```
/// use querent_core::prelude::*;
///
/// let row = Row::<u32>::read(&mut Reader::new(b"3 1 2 9"), &3).unwrap();
/// assert_eq!(*row, [3, 1, 2]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Row<T>(pub Vec<T>);

impl<T> Deref for Row<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> FromIterator<T> for Row<T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self(Vec::from_iter(items))
    }
}

impl<T: Wire> Wire<usize> for Row<T> {
    fn read(input: &mut Reader, &n: &usize) -> Result<Self, Fault> {
        input.list(n, Reader::read).map(Self)
    }

    fn write(&self, output: &mut Writer) {
        output.list(&self.0);
    }
}
