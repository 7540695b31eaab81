//! The cipher of one digit position.

use std::fmt;

use querent_core::prelude::*;
use querent_core::text::quote;

/// A permutation of the digits 0, 1 and 2, held as their three images.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bijection([u8; 3]);

/// One value of a bijection.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mapping {
    pub plain: u8,
    pub cipher: u8,
}

impl Bijection {
    /// All six, the identity first.
    pub const ALL: [Self; 6] = [
        Self([0, 1, 2]),
        Self([0, 2, 1]),
        Self([1, 0, 2]),
        Self([1, 2, 0]),
        Self([2, 0, 1]),
        Self([2, 1, 0]),
    ];

    /// The bijection with two given values, which must differ in both of their digits.
    pub(crate) fn through(first: Mapping, second: Mapping) -> Self {
        let third = 3 - first.cipher - second.cipher;
        Self([0, 1, 2].map(|plain| {
            let other = if plain == second.plain { second.cipher } else { third };
            if plain == first.plain { first.cipher } else { other }
        }))
    }

    pub(crate) fn encrypt(&self, plain: u8) -> u8 {
        self.0[usize::from(plain)]
    }

    pub(crate) fn decrypt(&self, cipher: u8) -> u8 {
        u8::from(self.0[1] == cipher) + 2 * u8::from(self.0[2] == cipher)
    }
}

impl fmt::Display for Bijection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|image| write!(formatter, "{image}"))
    }
}

impl Wire for Bijection {
    #[inline]
    fn read(input: &mut Reader, _: &()) -> Result<Self, Fault> {
        let token = input.token("a bijection", 3)?;
        match *token {
            [x @ b'0'..=b'2', y @ b'0'..=b'2', z @ b'0'..=b'2'] if x != y && y != z && z != x => {
                Ok(Self([x, y, z].map(|digit| digit - b'0')))
            }
            _ => Err(Fault::new(format!(
                "a bijection must be 012, 021, 102, 120, 201 or 210, not {}",
                quote(token)
            ))),
        }
    }

    #[inline]
    fn write(&self, output: &mut Writer) {
        output.token(self.0.map(|image| b'0' + image));
    }
}
